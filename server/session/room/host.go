package room

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/view"
)

func host(env *command.Env, args cmdline.Args) error {
	settings := tournament.Defaults
	settings.Title = cmp.Or(strings.TrimSpace(args.Value(titleOption)), settings.Title)
	settings.Scoring = cmp.Or(tournament.Scoring(game.Fold(args.Value(scoringOption))), settings.Scoring)
	settings.Twists = tournament.Twists(game.Fold(args.Value(twistsOption)))
	settings = settings.ForNewRoom()
	err := cmp.Or(args.Number(roundsOption, &settings.Rounds), args.Number(secondsOption, &settings.Seconds), args.Number(breakOption, &settings.Break))
	err = cmp.Or(err, settings.Check())
	if err != nil {
		return cmdline.UsageError(err.Error())
	}
	code, err := env.Visitor.Host(settings, args.Value(groupOption))
	if err != nil {
		return err
	}
	env.LastRoom = code
	env.Event(env.Log.Info()).Str("room", code).Str("title", settings.Title).Msg("room made")
	if args.Has(cmdline.JSON) {
		return view.WriteJSON(env.Term, map[string]string{"code": code})
	}
	env.Term.Print("Your room's code is " + env.Term.Bold(code) + ". " + view.Rules(settings) + "\n\n" + joiningText(env.Invitation, code))
	if env.Invitation.Web != "" {
		env.Term.Print("For the projector:\n  " + env.Invitation.Web + "/rooms/" + code + "\n")
	}
	env.Term.Print(fmt.Sprintf("\nTo run it, type watch %s (or join %[1]s to play too), and then: start\n", code))
	return nil
}

// withRoom opens a room for a command. Without a code it is the session's last
// room, or else the newest that the player hosts.
func withRoom(env *command.Env, code string, use func(*hub.Room) error) error {
	code = cmp.Or(code, env.LastRoom)
	if code == "" {
		var err error
		if code, err = env.Visitor.HostedRoom(); err != nil {
			return err
		}
		if code == "" {
			return cmdline.Errorf("Which room? Give its code, as in: join KXPTR")
		}
	}
	room, err := env.Visitor.OpenRoom(code)
	if err != nil {
		return err
	}
	defer room.Close()
	env.LastRoom = room.Code
	return use(room)
}

// stayInRoom is withRoom for a screen that stays open. If the database goes back
// after a failover, the screen starts again from what the database has.
func stayInRoom(env *command.Env, code string, use func(*hub.Room) error) error {
	for {
		err := withRoom(env, code, use)
		if !errors.Is(err, rooms.ErrRolledBack) {
			return err
		}
		env.Term.Notice("The server's database has gone back a little. This is where the room stands now.")
	}
}

// control makes the command with which a host does one kind of thing.
func control(kind tournament.Kind) func(*call) error {
	return func(c *call) error {
		env, args := c.env, c.args
		order := rooms.Command{Kind: kind, Name: args.Text()}
		if kind == tournament.Extend || kind == tournament.Void {
			number, ok := game.ParseNumber(args.Text())
			if !ok {
				return cmdline.Errorf("%s takes a whole number.", kind)
			}
			order = rooms.Command{Kind: kind, Number: number}
		}
		return withRoom(env, args.Subject, func(room *hub.Room) error {
			code, err := room.Control(order)
			switch {
			case err != nil:
				return err
			case code != "":
				c.reply = oneTimeCode
				env.Term.Print(fmt.Sprintf("This opens that seat, once. Its player types: join %s %s\n", room.Code, code))
			case c.inside == room.Code:
				c.reply = noReply
			default:
				env.Term.Print(fmt.Sprintf("Done: %s in room %s.\n", strings.TrimSpace(string(kind)+" "+args.Text()), room.Code))
			}
			return nil
		})
	}
}

func standings(c *call) error {
	env, args := c.env, c.args
	return withRoom(env, args.Subject, func(room *hub.Room) error {
		if args.Has(cmdline.JSON) {
			return view.WriteJSON(env.Term, room.Standings())
		}
		status := room.Status()
		table := room.Live()
		env.Term.Println(env.Term.Bold(status.Settings.Title))
		env.Term.Println(wrap(env.Term, "Room "+status.Code+". "+view.Headline(status)+"\n"))
		env.Term.Println(strings.Join(standingsLines(env.Term, table, len(table.Rows), nil), "\n"))
		env.Term.Print(wrap(env.Term, sentences(view.Dropped(table, nil), view.WaitingFor(table))))
		return nil
	})
}

func export(c *call) error {
	env, args := c.env, c.args
	return withRoom(env, args.Subject, func(room *hub.Room) error {
		export, err := room.Export()
		switch {
		case err != nil:
			return err
		case args.Has(cmdline.CSV):
			return view.WriteExportCSV(env.Term, export)
		}
		return export.WriteJSON(env.Term)
	})
}
