package terminal

import (
	"errors"
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
)

// ErrCancelled says that the player left a question unanswered, or said no.
var ErrCancelled = errors.New("Cancelled.")

// Ask puts a question whose answer is a whole line. Quit, Ctrl-C and the end of
// input cancel it.
func (t *Terminal) Ask(prompt console.Prompt) (string, error) {
	t.Prompt(prompt)
	line, err := t.ReadLine(console.Wake{})
	t.Pace()
	t.EndLine()
	line = strings.TrimSpace(line)
	if err != nil || game.Fold(line) == "quit" {
		return "", ErrCancelled
	}
	return line, nil
}

// Confirm fails with ErrCancelled unless the answer is yes.
func (t *Terminal) Confirm(question string) error {
	answer, err := t.Ask(console.Prompt{Text: question + " [y/N] "})
	answer = game.Fold(answer)
	if err != nil || (answer != "y" && answer != "yes") {
		return ErrCancelled
	}
	return nil
}

// Choose asks for one of two things, by number or by the start of its word, and
// reports whether it is the first. That is also what Enter means.
func (t *Terminal) Choose(first, second string) (bool, error) {
	for {
		answer, err := t.Ask(console.Prompt{Text: fmt.Sprintf("Type %s or %s [%[1]s]: ", first, second)})
		answer = game.Fold(answer)
		switch {
		case err != nil:
			return false, err
		case answer == "1" || strings.HasPrefix(first, answer):
			return true, nil
		case answer == "2" || strings.HasPrefix(second, answer):
			return false, nil
		}
	}
}
