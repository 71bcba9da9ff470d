// Package terminal is the input and output that all of a session's screens
// share: prompts, questions, the rate limit, tables and style.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/time/rate"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/throttle"
)

// A Terminal is a console as the screens use it.
type Terminal struct {
	*console.Console
	Metrics *metrics.Metrics
	// Limiter is the connection's rate limit, or nil for none.
	Limiter *rate.Limiter
	// Job is the costly query that is being answered, if any.
	Job *throttle.Job
	// BeforePrompt, if set, is told what kind of line is about to be asked for.
	BeforePrompt func(numeric, secret bool)

	standing console.Prompt // to show again after a line that is too long
	slowed   bool
}

// Write is Print for encoders. It rests between the parts of a costly answer.
func (t *Terminal) Write(p []byte) (int, error) {
	if t.Job == nil {
		return t.Console.Write(p)
	}
	return t.Job.Write(t.Console, p)
}

// Println prints a line.
func (t *Terminal) Println(text string) { t.Print(text + "\n") }

// Printf prints as fmt.Printf does.
func (t *Terminal) Printf(format string, args ...any) { t.Print(fmt.Sprintf(format, args...)) }

// Prompt asks for a line of text.
func (t *Terminal) Prompt(prompt console.Prompt) { t.PromptFor(prompt, false) }

// PromptFor asks for a line, and says whether a number is expected.
func (t *Terminal) PromptFor(prompt console.Prompt, numeric bool) {
	// In a game, a prompt without text goes on with the question before it.
	if prompt.Text != "" || prompt.Open {
		t.standing = prompt
	}
	if t.BeforePrompt != nil {
		t.BeforePrompt(numeric, prompt.Secret)
	}
	t.Console.Prompt(prompt)
}

// ReadLine returns the next line. It asks again after a line that is too long.
func (t *Terminal) ReadLine(wake console.Wake) (string, error) {
	for {
		line, err := t.Console.ReadLine(wake)
		if !errors.Is(err, console.ErrTooLong) {
			return line, err
		}
		t.RefuseLongLine()
		t.Console.Prompt(t.standing)
		t.Pace()
	}
}

// RefuseLongLine says that a line was dropped for its length.
func (t *Terminal) RefuseLongLine() {
	t.Metrics.Refused("long_line")
	t.Error(fmt.Sprintf("That line is too long (over %d bytes), so it was dropped.", console.MaxLine))
}

// Pace counts a word or a command, and waits if the client is over its rate.
func (t *Terminal) Pace() {
	if t.Limiter == nil || t.Limiter.Allow() {
		return
	}
	if !t.slowed {
		t.slowed = true
		t.Metrics.Refused("rate")
	}
	t.Flush()
	_ = t.Limiter.Wait(t.Context()) // the next read meets any ending
}

// Ending returns why the session must end, or nil if it need not.
func (t *Terminal) Ending() *console.Ending {
	ending, _ := errors.AsType[*console.Ending](context.Cause(t.Context()))
	return ending
}

// IsQuit reports whether a line begins with the word quit.
func IsQuit(line string) bool {
	word, _ := game.NextWord(line)
	return game.Fold(word) == "quit"
}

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
