package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
)

func (s *session) stats(a arguments) (err error) {
	var stats hub.Stats
	title := "Your games on this connection"
	switch {
	case a.has("global") && a.text() != "":
		return badUsage("Choose a name or --global, not both.")
	case a.has("global"):
		title = "Everyone's games"
		stats, err = s.Hub.GlobalStats()
	case a.text() != "":
		stats, err = s.Hub.PlayerStats(a.text())
	default:
		stats, err = s.visitor.Stats()
	}
	if err != nil {
		return err
	}
	if a.has("json") {
		return printJSON(s.con, stats)
	}
	if stats.Name != nil {
		title = "The games of " + *stats.Name
	}
	t := newTable("lrrrrrrr", "mode", "games", "guesses", "mean", "most", "abandoned", "waste", "rank")
	for _, mode := range hub.Modes {
		m := stats.Modes[mode]
		t.add(string(mode), whole(m.Games), whole(m.Guesses), either(m.GuessesPerGame, twoPlaces, "-"), whole(m.MaxGuesses),
			whole(m.Abandoned), either(m.WastePerGame, twoPlaces, "-"), either(m.Rank, whole, "-"))
	}
	s.con.Print(s.bold(title) + "\n\n" + s.render(t))
	// One histogram, of the mode played most, keeps it all on one screen.
	most := slices.MaxFunc(hub.Modes, func(a, b game.Mode) int { return cmp.Compare(stats.Modes[a].Games, stats.Modes[b].Games) })
	if stats.Modes[most].Games > 0 {
		s.con.Print(fmt.Sprintf("\nGuesses a game in %s\n%s", most, s.histogram(stats.Histograms[most])))
	}
	return nil
}

func (s *session) histogram(counts []int64) string {
	const longestBar = 50
	var lines []string
	tallest, last := slices.Max(counts), 0
	for i, games := range counts {
		if games == 0 && lines == nil {
			continue
		}
		label := whole(i+1) + " "
		if i == len(counts)-1 {
			label = whole(i+1) + "+"
		}
		line := fmt.Sprintf("%5s|", label)
		if games > 0 {
			line += s.accent(strings.Repeat("#", int((games*longestBar+tallest-1)/tallest))) + " " + whole(games)
			last = len(lines)
		}
		lines = append(lines, line+"\n")
	}
	return strings.Join(lines[:last+1], "")
}

// PeriodLabels put the boards' periods in words.
var PeriodLabels = map[string]string{"day": "today", "week": "this week", "all": "all time"}

func (s *session) top(a arguments) error {
	query, err := hub.ParseBoardQuery(a.word(0), a.options["by"], a.options["period"], a.options["limit"])
	if err != nil {
		return usageError(err.Error())
	}
	board, err := s.visitor.Board(query)
	switch {
	case err != nil:
		return err
	case a.has("json"):
		return printJSON(s.con, board.Rows)
	case a.has("csv"):
		return s.printBoardCSV(board)
	}
	s.con.Print(s.bold(fmt.Sprintf("The top of %s by %s, %s", query.Mode, query.By, PeriodLabels[string(query.Period)])) + "\n\n")
	if board.Ranked > 0 {
		s.con.Print(s.render(boardTable(board, query.By)) + "\n")
	}
	switch {
	case board.Ranked == 0 && query.By == hub.ByGames:
		s.con.Print("No named player has finished a game yet.\n")
	case board.Ranked == 0:
		s.con.Print(fmt.Sprintf("Nobody is ranked yet. It takes a name and %d finished games.\n", hub.RankedFrom))
	case query.By == hub.BySkill:
		s.con.Print("Waste is the guesses a game that your choices cost beyond perfect play.\n")
	}
	if board.Ranked > 0 && board.Own == nil && query.By != hub.ByGames {
		s.con.Print(fmt.Sprintf("To get on this board, finish %d games under a name.\n", hub.RankedFrom))
	}
	return nil
}

func boardTable(board hub.Board, by hub.Order) *table {
	t := newTable("rlrrr", "rank", "name", "waste", "guesses", "games")
	rows := board.Rows
	if own := board.Own; own != nil && own.Rank > len(rows) {
		rows = append(rows, *own)
	}
	for _, row := range rows {
		guesses := *row.GuessesPerGame
		if by == hub.ByGuesses {
			guesses = row.Score // which counts abandoned games too
		}
		add := t.add
		if board.Own != nil && row.Rank == board.Own.Rank {
			add = t.addOwn
		}
		add(whole(row.Rank), row.Name, twoPlaces(*row.WastePerGame), twoPlaces(guesses), whole(row.Games))
	}
	return t
}

func (s *session) printBoardCSV(board hub.Board) error {
	sheet := newSheet(s.con, "rank", "name", "score", "games", "guesses", "guesses_per_game", "max_guesses", "abandoned", "waste_per_game")
	for _, row := range board.Rows {
		err := sheet.add(whole(row.Rank), row.Name, exact(row.Score), whole(row.Games), whole(row.Guesses),
			either(row.GuessesPerGame, exact, ""), whole(row.MaxGuesses), whole(row.Abandoned), either(row.WastePerGame, exact, ""))
		if err != nil {
			return err
		}
	}
	return sheet.close()
}

func (s *session) who(arguments) error {
	const longest = 100
	sessions, err := s.Hub.Who()
	if err != nil {
		return err
	}
	t := newTable("lll", "name", "playing", "over")
	for _, other := range sessions[:min(len(sessions), longest)] {
		add := t.add
		if other.ID == s.visitor.ID {
			add = t.addOwn
		}
		add(cmp.Or(other.Name, "guest"), other.Activity, other.Transport)
	}
	s.con.Print(s.render(t))
	if len(sessions) > longest {
		s.con.Print(fmt.Sprintf("  and %d more\n", len(sessions)-longest))
	}
	s.con.Print(whole(len(sessions)) + " online\n")
	return nil
}
