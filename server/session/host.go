package session

import (
	"cmp"
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub"
)

func (s *session) host(a arguments) error {
	settings := tournament.Defaults
	settings.Title = cmp.Or(strings.TrimSpace(a.options["title"]), settings.Title)
	settings.Scoring = cmp.Or(tournament.Scoring(game.Fold(a.options["scoring"])), settings.Scoring)
	err := cmp.Or(a.number("rounds", &settings.Rounds), a.number("seconds", &settings.Seconds), a.number("break", &settings.Break))
	if err = cmp.Or(err, settings.Check()); err != nil {
		return usageError(err.Error())
	}
	code, err := s.visitor.Host(settings)
	if err != nil {
		return err
	}
	s.lastRoom = code
	s.event(s.Log.Info()).Str("room", code).Str("title", settings.Title).Msg("room made")
	if a.has("json") {
		return printJSON(s.con, map[string]string{"code": code})
	}
	s.con.Print("Your room's code is " + s.bold(code) + ". " + RulesText(settings) + "\n\n" + s.joiningText(code))
	if s.Invitation.Web != "" {
		s.con.Print("For the projector:\n  " + s.Invitation.Web + "/rooms/" + code + "\n")
	}
	s.con.Print(fmt.Sprintf("\nTo run it, type watch %s (or join %[1]s to play too), and then: start\n", code))
	return nil
}

// withRoom opens a room for a command. Without a code it is the session's last
// room, or else the newest that the player hosts.
func (s *session) withRoom(code string, use func(*hub.Room) error) error {
	if code = cmp.Or(code, s.lastRoom); code == "" {
		var err error
		if code, err = s.visitor.HostedRoom(); err != nil {
			return err
		}
		if code == "" {
			return badUsage("Which room? Give its code, as in: join KXPTR")
		}
	}
	room, err := s.visitor.OpenRoom(code)
	if err != nil {
		return err
	}
	defer room.Close()
	s.lastRoom = room.Code
	return use(room)
}

// control makes the command with which a host does one kind of thing.
func control(kind tournament.Kind) func(*session, arguments) error {
	return func(s *session, a arguments) error {
		command := hub.Command{Kind: kind, Name: a.text()}
		if kind == tournament.Extend || kind == tournament.Void {
			number, ok := game.ParseNumber(a.text())
			if !ok {
				return badUsage("%s takes a whole number.", kind)
			}
			command = hub.Command{Kind: kind, Number: number}
		}
		return s.withRoom(a.room, func(room *hub.Room) error {
			code, err := room.Control(s.visitor, command)
			switch {
			case err != nil:
				return err
			case code != "":
				s.con.Print(fmt.Sprintf("This opens that seat, once. Its player types: join %s %s\n", room.Code, code))
			case s.inside == room.Code:
				s.announced = true
			default:
				s.con.Print(fmt.Sprintf("Done: %s in room %s.\n", strings.TrimSpace(string(kind)+" "+a.text()), room.Code))
			}
			return nil
		})
	}
}

func (s *session) standings(a arguments) error {
	return s.withRoom(a.room, func(room *hub.Room) error {
		if a.has("json") {
			return printJSON(s.con, room.Standings())
		}
		status := room.Status()
		table := room.Table(status.Round)
		s.con.Print(s.bold(status.Settings.Title) + "\nRoom " + status.Code + ". " + headline(status) + "\n\n" + s.render(standingsTable(table.Rows, nil)))
		return nil
	})
}

func (s *session) export(a arguments) error {
	return s.withRoom(a.room, func(room *hub.Room) error {
		export, err := room.Export()
		switch {
		case err != nil:
			return err
		case a.has("csv"):
			return s.printExportCSV(export.Export)
		}
		_, err = s.con.Write(export.JSON)
		return err
	})
}

// printExportCSV has a row a player. A round's cell is empty if they made no
// guess in it, or if it is void.
func (s *session) printExportCSV(export tournament.Export) error {
	heading := []string{"rank", "name", "score", "ms_per_guess"}
	scores := make([]map[int]string, len(export.Rounds))
	for i, round := range export.Rounds {
		heading, scores[i] = append(heading, "round_"+whole(round.Round)), map[int]string{}
		for _, play := range round.Plays {
			if !round.Void {
				scores[i][play.Seat] = exact(play.Score)
			}
		}
	}
	sheet := newSheet(s.con, heading...)
	for _, row := range export.Standings {
		cells := []string{either(row.Rank, whole, ""), row.Name, exact(row.Score), either(row.MillisPerGuess, exact, "")}
		for _, round := range scores {
			cells = append(cells, round[row.Seat])
		}
		if err := sheet.add(cells...); err != nil {
			return err
		}
	}
	return sheet.close()
}
