package session

import (
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/room"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

// help explains a command, a family of them, a topic or the score. With no name
// it sums up all topics.
func help(env *command.Env, name string) error {
	family := slices.DeleteFunc(slices.Clone(commands), func(c cmdline.Command[command.Handler]) bool { return c.Name != name })
	index := slices.IndexFunc(topics, func(t topic) bool { return game.Fold(t.title) == name })
	switch {
	case name == "":
		listTopics(env)
	case name == "waste":
		env.Term.Print(view.WasteHelp)
	case name == "room":
		env.Term.Print(room.Help())
	case len(family) > 1:
		env.Term.Print(command.List(family, 32))
	case commands.Lookup(name) != nil:
		env.Term.Print(command.Describe(commands.Lookup(name)))
	case index >= 0:
		env.Term.Print(command.List(topics[index].commands, 32))
	default:
		return cmdline.Errorf("There is no such command. For the list, type: help")
	}
	return nil
}

func listTopics(env *command.Env) {
	const titleWidth = 9
	for _, t := range topics {
		title := t.title
		for _, line := range t.summary(env.Local) {
			env.Term.Print(env.Term.Bold(terminal.Pad(title, titleWidth)) + line + "\n")
			title = ""
		}
	}
	more := "help COMMAND, help games, help waste"
	if !env.Local {
		more += ", help you, help room"
	}
	if env.Visitor.IsAdmin() {
		more += ", help admin"
	}
	env.Term.Print("\nMore: " + more + "\nTo leave a game or the lobby, type quit or press Ctrl-C.\n")
}

// summary has a line for each featured command, and one that names the others.
func (t topic) summary(offlineOnly bool) (lines []string) {
	var others []string
	for i, c := range t.commands {
		switch {
		case offlineOnly && !c.Offline:
		case i < t.featured:
			lines = append(lines, terminal.Pad(c.Brief()+" ", 26)+c.Summary)
		case t.commands[max(i-1, 0)].Name != c.Name: // a family is named once
			others = append(others, c.Name)
		}
	}
	if others != nil {
		lines = append(lines, "also: "+strings.Join(others, " "))
	}
	return lines
}
