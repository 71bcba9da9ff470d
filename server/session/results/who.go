package results

import (
	"cmp"
	"fmt"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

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
		env.Term.Print(fmt.Sprintf("  and %d more\n", len(sessions)-longest))
	}
	env.Term.Print(view.Whole(len(sessions)) + " online\n")
	return nil
}
