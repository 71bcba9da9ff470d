package results

import (
	"fmt"
	"slices"
	"time"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

const errNoGames command.Refusal = "You have not played a game yet."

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
		env.Term.Print(string(errNoGames) + "\n")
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
		env.Term.Print(fmt.Sprintf("These are your last %d games. For all of them, type: history --csv\n", latest))
	}
	return nil
}
