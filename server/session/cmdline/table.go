package cmdline

import (
	"slices"
	"strings"

	"guess.example.org/guess/game"
)

// A Table is a set of commands.
type Table[F any] []Command[F]

// Knows reports whether any command begins with a name.
func (t Table[F]) Knows(name string) bool {
	return slices.ContainsFunc(t, func(c Command[F]) bool { return c.Name == name })
}

// Lookup returns the command of a full name, or nil.
func (t Table[F]) Lookup(fullName string) *Command[F] {
	name, verb, _ := strings.Cut(fullName, " ")
	for i := range t {
		if t[i].Name == name && t[i].Verb == verb {
			return &t[i]
		}
	}
	return nil
}

// Parse finds a line's command and reads its arguments. Any error is a UsageError.
func (t Table[F]) Parse(line string) (*Command[F], Args, error) {
	word, rest := game.NextWord(line)
	name := game.Fold(word)
	if !t.Knows(name) {
		return nil, Args{}, Errorf("Unknown command%s. For the list, type: help", mention(word))
	}
	c, subject, rest := t.find(name, rest)
	if c == nil {
		return nil, Args{}, Errorf("That is no %s command. For the list, type: help %[1]s", name)
	}
	if game.Fold(rest) == "--help" {
		return c, Args{Help: true}, nil
	}
	args, err := parseArgs(c.Words, c.Options, rest)
	if err != nil {
		return nil, Args{}, Errorf("%s\n%s", err, c.Usage("Usage: "))
	}
	args.Line, args.Subject = line, subject
	return c, args, nil
}

// find picks among the commands of one name by what follows the name. It returns
// the subject, if one was given, and the rest of the line after the verb.
func (t Table[F]) find(name, line string) (c *Command[F], subject, rest string) {
	first, afterFirst := game.NextWord(line)
	second, afterSecond := game.NextWord(afterFirst)
	if c := t.Lookup(name + " " + game.Fold(first)); c != nil && c.Verb != "" && !c.needsSubject() {
		return c, "", afterFirst
	}
	if c := t.Lookup(name + " " + game.Fold(second)); c != nil && c.Verb != "" && c.Subject.Name != "" {
		return c, first, afterSecond
	}
	c = t.Lookup(name)
	switch {
	case c == nil:
		return nil, "", ""
	case c.Subject.Name != "" && first != "" && !strings.HasPrefix(first, "-"):
		return c, first, afterFirst
	case c.needsSubject():
		return nil, "", ""
	}
	return c, "", line
}

func (c *Command[F]) needsSubject() bool { return c.Subject.Name != "" && !c.Subject.Optional }
