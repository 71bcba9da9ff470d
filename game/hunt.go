package game

import "math/bits"

// MaxGuesses is the most guesses that one game takes before it is abandoned.
const MaxGuesses = 10_000

// A Span is the whole numbers from Low to High, both included.
type Span struct {
	Low  int `json:"low"`
	High int `json:"high"`
}

// Size is the count of numbers in the span.
func (s Span) Size() int { return s.High - s.Low + 1 }

// Holds reports whether n is in the span.
func (s Span) Holds(n int) bool { return s.Low <= n && n <= s.High }

// Median is the lower median.
func (s Span) Median() int { return s.Low + (s.High-s.Low)/2 }

// MostGuesses is the most that perfect play needs to find a number in the span.
func (s Span) MostGuesses() int { return bits.Len(uint(s.Size())) }

// After returns the candidates that remain once guess has drawn hint.
func (s Span) After(guess int, hint Hint) Span {
	switch hint {
	case Higher:
		return Span{max(s.Low, guess+1), s.High}
	case Lower:
		return Span{s.Low, min(s.High, guess-1)}
	default:
		return Span{guess, guess}
	}
}

// A Hint says where the secret lies, seen from a guess.
type Hint string

// The three answers to a guess.
const (
	Higher  Hint = "higher"
	Lower   Hint = "lower"
	Correct Hint = "correct"
)

// HintFor is the answer to a guess.
func HintFor(guess, secret int) Hint {
	switch {
	case secret > guess:
		return Higher
	case secret < guess:
		return Lower
	default:
		return Correct
	}
}

// A Hunt is the search for one secret: the part that all games share.
type Hunt struct {
	Puzzle
	Position
	Secret  int
	Guesses []int
	Waste   Waste
	Cost    int // the guesses, with their tolls
	Found   bool
}

// NewHunt starts a plain search for secret in span.
func NewHunt(span Span, secret int) Hunt { return Puzzle{Span: span}.NewHunt(secret) }

// NewHunt starts a search for secret, and plays any guesses that were made already.
func (p Puzzle) NewHunt(secret int, guesses ...int) Hunt {
	hunt := Hunt{Puzzle: p, Position: p.start(), Secret: secret, Guesses: make([]int, 0, 8)}
	for _, guess := range guesses {
		hunt.Play(guess)
	}
	return hunt
}

// Play counts a guess and judges it.
func (h *Hunt) Play(guess int) Move { return h.note(guess, h.Hint(guess)) }

// Guess counts a guess and answers it.
func (h *Hunt) Guess(n int) Hint { return h.Play(n).Hint }

// Hint is the answer that guessing n gets.
func (h *Hunt) Hint(n int) Hint { return HintFor(n, h.Secret) }

// Over reports whether the hunt takes no more guesses.
func (h *Hunt) Over() bool { return h.Found || len(h.Guesses) >= MaxGuesses }

func (h *Hunt) note(guess int, hint Hint) Move {
	move := h.judge(guess, hint)
	h.Position = move.After
	h.Guesses = append(h.Guesses, guess)
	h.Waste += move.Waste
	h.Cost += move.Cost
	h.Found = hint == Correct
	return move
}

// Moves judges each guess of the hunt.
func (h *Hunt) Moves() []Move {
	again := h.NewHunt(h.Secret)
	moves := make([]Move, len(h.Guesses))
	for i, guess := range h.Guesses {
		moves[i] = again.Play(guess)
	}
	return moves
}
