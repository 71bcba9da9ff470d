package results

import (
	"fmt"
	"slices"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func top(env *command.Env, args cmdline.Args) error {
	query, err := results.ParseBoardQuery(args.Word(0), args.Value(byOption), args.Value(periodOption), args.Value(limitOption))
	if err != nil {
		return cmdline.UsageError(err.Error())
	}
	board, err := env.Visitor.Board(query)
	switch {
	case err != nil:
		return err
	case args.Has(cmdline.JSON):
		return view.WriteJSON(env.Term, board.Rows)
	case args.Has(cmdline.CSV):
		return view.WriteBoardCSV(env.Term, board)
	}
	env.Term.Printf("%s\n\n", env.Term.Bold(fmt.Sprintf("The top of %s by %s, %s", query.Mode, query.By, view.PeriodLabels[string(query.Period)])))
	needed := query.Mode.Info().RankedFrom
	if query.By == results.ByGames {
		needed = 1
	}
	switch {
	case board.Ranked == 0:
		env.Term.Println("Nobody is ranked yet.")
	case query.By == results.BySkill:
		env.Term.Println(env.Term.Render(boardTable(board, query.By)) + "\nWaste is the guesses a game that your choices cost beyond perfect play.")
	default:
		env.Term.Println(env.Term.Render(boardTable(board, query.By)))
	}
	if board.Own == nil {
		env.Term.Printf("To get on this board, finish %s under a name.\n", view.Count(needed, "game"))
	}
	return nil
}

func boardTable(board results.Board, by results.Order) *terminal.Table {
	t := terminal.NewTable("rlrrr", "rank", "name", "waste", "guesses", "games")
	rows := board.Rows
	if own := board.Own; own != nil && !slices.ContainsFunc(rows, func(row results.BoardRow) bool { return row.Name == own.Name }) {
		rows = append(rows, *own)
	}
	for _, row := range rows {
		guesses := *row.GuessesPerGame
		if by == results.ByGuesses {
			guesses = row.Score // which counts abandoned games too
		}
		add := t.Add
		if board.Own != nil && row.Name == board.Own.Name {
			add = t.AddOwn
		}
		add(view.Whole(row.Rank), row.Name, view.TwoPlaces(*row.WastePerGame), view.TwoPlaces(guesses), view.Whole(row.Games))
	}
	return t
}

// Place is a sentence, after a space, on the player's place in a mode. It is empty for a guest.
func Place(env *command.Env, mode game.Mode) string {
	if env.Visitor.Guest() {
		return ""
	}
	board, err := env.Visitor.Place(mode)
	switch {
	case err != nil:
		return ""
	case board.Own == nil:
		return fmt.Sprintf(" You get a place after %s of %s.", view.Count(mode.Info().RankedFrom, "game"), mode)
	default:
		return fmt.Sprintf(" Your place in %s: %d of %d.", mode, board.Own.Rank, board.Ranked)
	}
}

// Standing is a line on a returning player's streak and place. It is empty for anyone else.
func Standing(env *command.Env) string {
	if env.Visitor.Name() == "" {
		return ""
	}
	streak, err := env.Visitor.Streak()
	if err != nil {
		return ""
	}
	return view.Streak(streak) + Place(env, game.ModeClassic) + "\n"
}
