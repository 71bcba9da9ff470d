package game

import (
	"fmt"
	"strings"
)

// Twisted is a single game on a puzzle, for practice or as the daily.
type Twisted struct {
	mode Mode
	hunt Hunt
}

// NewTwisted returns a game that goes on from wherever the hunt stands.
func NewTwisted(mode Mode, hunt Hunt) *Twisted { return &Twisted{mode, hunt} }

// Hunt returns the game so far.
func (t *Twisted) Hunt() Hunt { return t.hunt }

// Start implements Dialogue.
func (t *Twisted) Start() Step {
	step := Step{Text: t.hunt.Intro() + t.hunt.Recap(), Left: t.hunt.Left, Done: t.hunt.Over()}
	if !step.Done {
		step.Prompt = GuessPrompt
	}
	return step
}

// Answer implements Dialogue.
func (t *Twisted) Answer(line string) Step { return withNumber(line, GuessPrompt, t.guess) }

// Leave implements Dialogue.
func (t *Twisted) Leave() Step { return Step{Result: resultOf(t.mode, t.hunt), Done: true} }

func (t *Twisted) guess(n int) Step {
	move := t.hunt.Play(n)
	step := Step{Prompt: GuessPrompt}
	if t.hunt.Over() {
		step = t.Leave()
	}
	step.Text = move.Reply(len(t.hunt.Guesses))
	step.Hint, step.Left = move.Hint, t.hunt.Left
	return step
}

// Reply is the classic answer to the count-th guess, and then any line of cost.
func (m Move) Reply(count int) string {
	return ClassicReply(m.Hint, count) + m.costText()
}

func (m Move) costText() string {
	if m.solution == nil || m.Hint == Correct {
		return ""
	}
	return m.CostLine() + "\n"
}

// Recap lists the guesses so far, for a player who comes back.
func (h *Hunt) Recap() string {
	var recap strings.Builder
	for _, move := range h.Moves() {
		fmt.Fprintf(&recap, "You guessed %d: %s\n%s", move.Guess, move.Hint, move.costText())
	}
	return recap.String()
}
