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

// A Hunt is the search for one secret: the part that all games share.
type Hunt struct {
	Span    Span
	Secret  int
	Guesses []int
	Left    Span // the candidates that the hints still allow
	Waste   Waste
	Found   bool
}

// NewHunt starts a search for secret in span.
func NewHunt(span Span, secret int) Hunt {
	return Hunt{Span: span, Secret: secret, Left: span, Guesses: make([]int, 0, 8)}
}

// Guess counts a guess and answers it.
func (h *Hunt) Guess(n int) Hint {
	hint := h.Hint(n)
	h.note(n, hint)
	return hint
}

// Hint is the answer that guessing n gets.
func (h *Hunt) Hint(n int) Hint {
	switch {
	case h.Secret > n:
		return Higher
	case h.Secret < n:
		return Lower
	default:
		return Correct
	}
}

// Over reports whether the hunt takes no more guesses.
func (h *Hunt) Over() bool { return h.Found || len(h.Guesses) >= MaxGuesses }

func (h *Hunt) note(guess int, hint Hint) {
	h.Guesses = append(h.Guesses, guess)
	h.Waste += h.Left.Waste(guess)
	h.Left = h.Left.After(guess, hint)
	h.Found = hint == Correct
}

// A Move is one guess, judged.
type Move struct {
	Guess int
	Hint  Hint
	Left  Span // the candidates before the guess
	Waste Waste
}

// Moves judges each guess of the hunt.
func (h *Hunt) Moves() []Move {
	moves := make([]Move, len(h.Guesses))
	left := h.Span
	for i, guess := range h.Guesses {
		moves[i] = Move{Guess: guess, Hint: h.Hint(guess), Left: left, Waste: left.Waste(guess)}
		left = left.After(guess, moves[i].Hint)
	}
	return moves
}
