package session

import (
	"slices"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/room"
)

// help explains a command or a family of them, or with no name lists the topics.
func help(env *command.Env, name string) error {
	family := slices.DeleteFunc(slices.Clone(commands), func(c cmdline.Command[command.Handler]) bool { return c.Name != name })
	switch {
	case name == "":
		listTopics(env)
	case name == "room":
		env.Term.Print(room.Help())
	case len(family) > 1:
		env.Term.Print(command.List(family, 32))
	case commands.Lookup(name) != nil:
		env.Term.Print(command.Describe(commands.Lookup(name)))
	default:
		return cmdline.Errorf("There is no such command. For the list, type: help")
	}
	return nil
}

func listTopics(env *command.Env) {
	for _, t := range topics {
		offered := slices.DeleteFunc(slices.Clone(t.commands), func(c cmdline.Command[command.Handler]) bool { return env.Local && !c.Offline })
		if len(offered) > 0 {
			env.Term.Print(env.Term.Bold(t.title) + "\n" + command.List(offered, 26))
		}
	}
	if !env.Local {
		env.Term.Print("\nFor running a room, type: help room\n")
	}
	if env.Visitor.IsAdmin() {
		env.Term.Print("For running the server, type: help admin\n")
	}
}
