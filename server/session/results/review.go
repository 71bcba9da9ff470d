package results

import (
	"fmt"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/view"
)

func showReview(env *command.Env, args cmdline.Args) error {
	last, err := lastGame(env)
	if err != nil {
		return err
	}
	review := view.ReviewOf(last)
	if args.Has(cmdline.JSON) {
		return view.WriteJSON(env.Term, review)
	}
	t := terminal.NewTable("rllrl", "guess", "hint", "what was left", "waste", "would have been free")
	for _, move := range review.Moves {
		t.Add(view.Whole(move.Guess), string(move.Hint), view.Span(move.Left), view.TwoPlaces(move.Waste), view.Span(move.Free))
	}
	env.Term.Print(env.Term.Bold(fmt.Sprintf("Your last game: %s, %s after %s", last.Mode, review.Outcome, view.Count(review.Guesses, "guess"))) + "\n\n" + env.Term.Render(t))
	env.Term.Print("\nWaste: " + view.TwoPlaces(review.Waste))
	if review.Charged {
		env.Term.Print(", with 1 for leaving")
	}
	env.Term.Print(".\nPerfect play wastes 0, and averages " + view.TwoPlaces(last.Span.Par().Guesses()) + " guesses.\n")
	return nil
}

func lastGame(env *command.Env) (store.Game, error) {
	if env.LastGame != nil {
		last := *env.LastGame
		last.OwnerName = env.Visitor.Name()
		return last, nil
	}
	games, err := env.Visitor.LatestGames(1)
	if err != nil {
		return store.Game{}, err
	}
	if len(games) == 0 {
		return store.Game{}, errNoGames
	}
	return games[0], nil
}
