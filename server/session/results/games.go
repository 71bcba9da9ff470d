package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store/scores"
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
	PrintReview(env.Term, review)
	return nil
}

// PrintReview shows a game guess by guess.
func PrintReview(term *terminal.Terminal, review view.Review) {
	PrintReviewAs(term, "Your last game", review)
}

// PrintReviewAs is PrintReview under another heading.
func PrintReviewAs(term *terminal.Terminal, heading string, review view.Review) {
	term.Print(term.Bold(fmt.Sprintf("%s: %s, %s", heading, review.Mode, review.Ending())) + "\n")
	if review.Twist != nil {
		term.Print(review.Twist.Rule() + "\n")
	}
	term.Print("\n" + term.Render(reviewTable(review)))
	if conclusion := review.Conclusion(); conclusion != nil {
		term.Print("\n" + strings.Join(conclusion, "\n") + "\n")
	}
}

func reviewTable(review view.Review) *terminal.Table {
	if !review.Mode.Info().HasWaste {
		t := terminal.NewTable("rll", "I guessed", "you said", "what was left")
		for _, move := range review.Moves {
			t.Add(view.Whole(move.Guess), string(move.Hint), view.Span(move.Left))
		}
		return t
	}
	t := terminal.NewTable("rllrl", "guess", "hint", "what was left", "waste", "would have been free")
	for _, move := range review.Moves {
		hint := string(move.Hint)
		if move.Cost > 1 {
			hint += ", cost " + view.Whole(move.Cost)
		}
		t.Add(view.Whole(move.Guess), hint, view.Span(move.Left), view.TwoPlaces(move.Waste), view.Spans(move.FreeRanges))
	}
	return t
}

func lastGame(env *command.Env) (scores.Game, error) {
	if env.LastGame != nil {
		last := *env.LastGame
		last.OwnerName = env.Visitor.Name()
		return last, nil
	}
	games, err := env.Visitor.LatestGames(1)
	if len(games) == 0 {
		return scores.Game{}, cmp.Or[error](err, command.Refusal(noGames+"\nA daily has no review until it is over."))
	}
	return games[0], nil
}

const noGames = "You have not played a game yet."

func history(env *command.Env, args cmdline.Args) error {
	const latest = 20
	switch {
	case args.Has(cmdline.JSON):
		return view.WriteGamesJSON(env.Term, env.Visitor.History())
	case args.Has(cmdline.CSV):
		return view.WriteGamesCSV(env.Term, env.Visitor.History())
	}
	games, err := env.Visitor.LatestGames(latest + 1)
	if err != nil {
		return err
	}
	if len(games) == 0 {
		env.Term.Println(noGames)
		return nil
	}
	t := terminal.NewTable("lllrr", "when", "mode", "outcome", "guesses", "waste")
	for _, g := range slices.Backward(games[:min(len(games), latest)]) {
		waste := "-"
		if g.Mode.Info().HasWaste {
			waste = view.Millionths(g.Waste)
		}
		t.Add(time.UnixMilli(g.EndedAt).Format("2006-01-02 15:04"), string(g.Mode), view.Outcome(g), view.Whole(len(g.Guesses)), waste)
	}
	env.Term.Print(env.Term.Render(t))
	if len(games) > latest {
		env.Term.Printf("These are your last %d games. For all of them, type: history --csv\n", latest)
	}
	return nil
}
