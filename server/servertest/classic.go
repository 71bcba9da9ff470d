package servertest

import (
	_ "embed" // for the log
	"regexp"
	"strings"
)

// ClassicCommand replays ClassicLog.
const ClassicCommand = "classic --secrets 86,93,56"

// ClassicLog is the assignment's log of execution: the screen, typing included.
//
//go:embed classic.log
var ClassicLog string

var typed = regexp.MustCompile(`\? (\w+\n)`)

// ClassicInput is what the log's player types.
func ClassicInput() string {
	var input strings.Builder
	for _, match := range typed.FindAllStringSubmatch(ClassicLog, -1) {
		input.WriteString(match[1])
	}
	return input.String()
}

// ClassicOutput is the log less the typing, as a pipe gets it.
func ClassicOutput() string { return typed.ReplaceAllString(ClassicLog, "? ") }

// CRLF gives text the line ends of a terminal.
func CRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
