// Package results has the commands that show totals, boards and past games.
package results

import (
	"cmp"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

var (
	globalOption = cmdline.Option{Name: "global"}
	byOption     = cmdline.Option{Name: "by", Value: "skill|guesses|games"}
	periodOption = cmdline.Option{Name: "period", Value: "day|week|all"}
	limitOption  = cmdline.Option{Name: "limit", Value: "N"}
)

// Commands show results.
var Commands = command.Table{
	{Name: "stats", Words: []cmdline.Word{{Name: "NAME", Optional: true, Several: true}}, Options: []cmdline.Option{globalOption, cmdline.JSON},
		Offline: true, Costly: true, Run: showStats, Summary: "your totals, a player's or everyone's"},
	{Name: "top", Words: []cmdline.Word{{Name: "classic|nine|daily", Optional: true}},
		Options: []cmdline.Option{byOption, periodOption, limitOption, cmdline.JSON, cmdline.CSV}, Costly: true, Run: top, Summary: "the best players"},
	{Name: "review", Options: []cmdline.Option{cmdline.JSON}, Offline: true, Costly: true, Run: showReview, Summary: "your last game, guess by guess"},
	{Name: "history", Options: []cmdline.Option{cmdline.JSON, cmdline.CSV}, Offline: true, Costly: true, Run: history, Summary: "your games"},
	{Name: "who", Costly: true, Run: who, Summary: "who is online"},
}

func who(env *command.Env, _ cmdline.Args) error {
	const longest = 100
	sessions, err := env.Hub.Who()
	if err != nil {
		return err
	}
	t := terminal.NewTable("lll", "name", "playing", "over")
	for _, other := range sessions[:min(len(sessions), longest)] {
		add := t.Add
		if other.ID == env.Visitor.ID {
			add = t.AddOwn
		}
		add(cmp.Or(other.Name, "guest"), other.Activity, other.Transport)
	}
	env.Term.Print(env.Term.Render(t))
	if len(sessions) > longest {
		env.Term.Printf("  and %d more\n", len(sessions)-longest)
	}
	env.Term.Print(view.Whole(len(sessions)) + " online\n")
	return nil
}
