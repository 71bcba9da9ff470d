// Package cmdline reads command lines. A command declares its words and options
// as data, from which both the parser and the usage text follow.
package cmdline

import (
	"fmt"
	"regexp"
	"strings"
)

// A Command is one row of a command table. F is the type of its handler.
//
// A command line is Name, Subject, Verb, Words and Options, in that order. Only
// Name is needed: "top" has no more, "admin bans" has a Verb, and
// "room CODE kick NAME" has a Subject, a Verb and one of Words.
type Command[F any] struct {
	Name    string
	Subject Word
	Verb    string
	Words   []Word
	Options []Option
	Summary string
	// Offline is set if the command works without a server.
	Offline bool
	// Costly is set for a query that may take much work, and so is throttled.
	Costly bool
	// Check, if set, finds fault with the arguments' values without running anything.
	Check func(Args) error
	Run   F
}

// A Word is an argument that is known by its position.
type Word struct {
	// Name stands for it in the usage text.
	Name     string
	Optional bool
	// Several lets the last word be more than one, such as a name with spaces.
	Several bool
	// Verbatim makes the only word the rest of the line, options and all.
	Verbatim bool
}

// An Option is an argument that is known by its name, as --name or --name VALUE.
type Option struct {
	Name string
	// Value stands for its value in the usage text. A flag has none.
	Value string
	// Several lets the value run to the next option, because ssh loses the quotes
	// of the command that it is given.
	Several bool
}

// The options that choose a format. A line may have only one of them.
var (
	JSON = Option{Name: "json"}
	CSV  = Option{Name: "csv"}
)

// FullName is the name and the verb, by which help knows the command.
func (c *Command[F]) FullName() string { return strings.TrimSpace(c.Name + " " + c.Verb) }

// Brief is the usage text without the options.
func (c *Command[F]) Brief() string {
	parts := []string{c.Name, c.Subject.usage(), c.Verb}
	for _, word := range c.Words {
		parts = append(parts, word.usage())
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// Usage is the whole usage text after lead, in lines of under 80 columns.
func (c *Command[F]) Usage(lead string) string {
	text, line := "", lead+c.Brief()
	for _, option := range c.Options {
		part := " [" + strings.TrimSpace("--"+option.Name+" "+option.Value) + "]"
		if len(line)+len(part) >= 80 {
			text += line + "\n"
			line = strings.Repeat(" ", len(lead)+len(c.Name))
		}
		line += part
	}
	return text + line
}

func (w Word) usage() string {
	if w.Optional {
		return "[" + w.Name + "]"
	}
	return w.Name
}

// A UsageError says that a command line is malformed.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Errorf formats a UsageError.
func Errorf(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

var plainWord = regexp.MustCompile(`^\pL{1,11}$`)

// mention quotes a typed word after a space. Anything but a few letters might be
// a passcode in the wrong place, and is left out.
func mention(word string) string {
	if !plainWord.MatchString(word) {
		return ""
	}
	return ` "` + word + `"`
}
