package command

import (
	"strings"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/terminal"
)

// Describe is the help on one command.
func Describe[F any](c *cmdline.Command[F]) string { return c.Usage("") + "\n    " + c.Summary + "\n" }

// List is the help on several commands, a line for each, with the summaries
// from a given column on.
func List[F any](commands cmdline.Table[F], column int) string {
	var text strings.Builder
	for _, c := range commands {
		text.WriteString(terminal.Pad("  "+c.Brief()+" ", column) + c.Summary + "\n")
	}
	return text.String()
}
