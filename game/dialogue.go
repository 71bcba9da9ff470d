// Package game holds the rules and the dialogue of every game. It does no I/O
// and has no clock or randomness: lines and secrets go in, text comes out.
package game

// A Dialogue is one game's side of a conversation.
type Dialogue interface {
	Start() Step
	// Answer takes what it needs from the front of line.
	Answer(line string) Step
	// Leave ends the dialogue early.
	Leave() Step
}

// A Step is what a dialogue says next.
type Step struct {
	Text   string
	Prompt Prompt
	// Hint is set if the step answers a guess, and Left is the range left after it.
	Hint Hint
	Left Span
	// Rest is the part of the line that is still to be answered.
	Rest string
	// Result is the game that this step ended. It is stored before Text is shown.
	Result *Result
	Done   bool
}

// A Prompt asks for input. Its Text is empty while the last prompt still stands.
type Prompt struct {
	Text    string
	Numeric bool
}

// Secrets supplies the secret of each new game.
type Secrets func(Span) int

// Replay returns the given secrets in order, over and over.
func Replay(secrets []int) Secrets {
	played := 0
	return func(Span) int {
		played++
		return secrets[(played-1)%len(secrets)]
	}
}

// A Result is a game that has ended, won or not.
type Result struct {
	Mode Mode
	Hunt
	// Contradicted is set if the computer guessed, and the answers left no number.
	Contradicted bool
}

// resultOf returns nil before the first guess, when there is no game to record.
func resultOf(mode Mode, hunt Hunt) *Result {
	if len(hunt.Guesses) == 0 {
		return nil
	}
	return &Result{Mode: mode, Hunt: hunt}
}

// Charge returns the guesses and waste that the game counts for on a board.
// An unfinished game costs more than halving would have, whatever the secret.
func (r Result) Charge() (guesses int, waste Waste) {
	if r.Found {
		return len(r.Guesses), r.Waste
	}
	return len(r.Guesses) + r.Left.MostGuesses() + 1, r.Waste + r.Penalty()
}

// Penalty is the waste that leaving the game adds: 1 in a plain game. Under a
// twist halving wastes something too, and a flat 1 would reward giving up.
func (r Result) Penalty() Waste {
	if r.Found {
		return 0
	}
	return r.halvingWaste() + OneGuess
}
