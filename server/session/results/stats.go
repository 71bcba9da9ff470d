package results

import (
	"fmt"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func showStats(env *command.Env, args cmdline.Args) (err error) {
	var stats results.Stats
	title := "Your games on this connection"
	switch {
	case args.Has(globalOption) && args.Text() != "":
		return cmdline.Errorf("Choose a name or --global, not both.")
	case args.Has(globalOption):
		title = "Everyone's games"
		stats, err = env.Hub.GlobalStats()
	case args.Text() != "":
		stats, err = env.Hub.PlayerStats(args.Text())
	default:
		stats, err = env.Visitor.Stats()
	}
	if err != nil {
		return err
	}
	if args.Has(cmdline.JSON) {
		return view.WriteJSON(env.Term, stats)
	}
	if stats.Name != nil {
		title = "The games of " + *stats.Name
	}
	env.Term.Print(env.Term.Bold(title) + "\n\n")
	t := terminal.NewTable("lrrrrrrr", "mode", "games", "guesses", "mean", "most", "abandoned", "waste", "rank")
	var mostPlayed game.Mode
	for _, info := range game.Modes {
		m := stats.Modes[info.Mode]
		if m.Games+m.Abandoned == 0 {
			continue
		}
		if mostPlayed == "" || m.Games > stats.Modes[mostPlayed].Games {
			mostPlayed = info.Mode
		}
		waste := "-"
		if info.HasWaste {
			waste = view.Either(m.WastePerGame, view.TwoPlaces, "-")
		}
		t.Add(string(info.Mode), view.Whole(m.Games), view.Whole(m.Guesses), view.Either(m.GuessesPerGame, view.TwoPlaces, "-"),
			view.Whole(m.MaxGuesses), view.Whole(m.Abandoned), waste, view.Either(m.Rank, view.Whole, "-"))
	}
	if mostPlayed == "" {
		env.Term.Print("No games yet.\n")
		return nil
	}
	env.Term.Print(env.Term.Render(t))
	// One histogram, of the mode played most, keeps it all on one screen.
	if stats.Modes[mostPlayed].Games > 0 {
		env.Term.Printf("\nGuesses a game in %s\n%s", mostPlayed, histogram(env.Term, stats.Histograms[mostPlayed]))
	}
	return nil
}

// histogram draws the counts from the first that has games to the last.
func histogram(term *terminal.Terminal, counts []int64) (text string) {
	const longestBar = 30
	tallest := slices.Max(counts)
	for i, games := range counts {
		if slices.Max(counts[:i+1]) == 0 || slices.Max(counts[i:]) == 0 {
			continue
		}
		label, bar := view.Whole(i+1)+" ", ""
		if i == len(counts)-1 {
			label = view.Whole(i+1) + "+"
		}
		if games > 0 {
			bar = term.Accent(strings.Repeat("#", int((games*longestBar+tallest-1)/tallest))) + " " + view.Whole(games)
		}
		text += fmt.Sprintf("%5s|%s\n", label, bar)
	}
	return text
}
