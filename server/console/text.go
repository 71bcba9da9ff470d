package console

import (
	"strings"

	"github.com/rivo/uniseg"

	"guess.example.org/guess/server/console/editor"
)

// Plain keeps only what is safe to show: no controls, direction overrides or
// byte-order marks. Every kind of space becomes a plain one, and an invalid byte
// becomes U+FFFD. Lines from ReadLine are plain already.
func Plain(text string) string { return strings.Map(editor.PlainRune, text) }

// Width is the columns that text takes on a terminal.
func Width(text string) int {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return uniseg.StringWidth(text)
		}
	}
	return len(text) // as for the prompt of every guess
}

// Clip cuts text to fit a number of columns.
func Clip(text string, columns int) string {
	for rest, state := text, -1; rest != ""; {
		before := len(text) - len(rest)
		var width int
		_, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
		columns -= width
		if columns < 0 {
			return text[:before]
		}
	}
	return text
}
