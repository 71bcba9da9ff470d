package results

import (
	"fmt"
	"slices"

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
	env.Term.Print(env.Term.Bold(fmt.Sprintf("The top of %s by %s, %s", query.Mode, query.By, view.PeriodLabels[string(query.Period)])) + "\n\n")
	if board.Ranked > 0 {
		env.Term.Print(env.Term.Render(boardTable(board, query.By)) + "\n")
	}
	switch {
	case board.Ranked == 0 && query.By == results.ByGames:
		env.Term.Print("No named player has finished a game yet.\n")
	case board.Ranked == 0:
		env.Term.Print(fmt.Sprintf("Nobody is ranked yet. It takes a name and %d finished games.\n", query.Mode.Info().RankedFrom))
	case query.By == results.BySkill:
		env.Term.Print("Waste is the guesses a game that your choices cost beyond perfect play.\n")
	}
	if board.Ranked > 0 && board.Own == nil && query.By != results.ByGames {
		env.Term.Print(fmt.Sprintf("To get on this board, finish %d games under a name.\n", query.Mode.Info().RankedFrom))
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
