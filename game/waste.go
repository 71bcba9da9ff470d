package game

import (
	"math/bits"
	"sort"
)

// Waste is the guesses that choices are expected to cost beyond perfect play,
// in trillionths of a guess. Whole numbers add up the same in any order.
type Waste int64

// OneGuess is the waste of a guess that is no candidate.
const OneGuess Waste = 1e12

// Millionths rounds the waste for storing and comparing. The six digits that
// go absorb the rounding of each guess, so equal fractions tie.
func (w Waste) Millionths() int64 { return int64(w+5e5) / 1e6 }

// Guesses is the waste in guesses, to six places.
func (w Waste) Guesses() float64 { return float64(w.Millionths()) / 1e6 }

// Waste is the cost of guessing n while the span holds the candidates.
func (s Span) Waste(n int) Waste {
	if !s.Holds(n) {
		return OneGuess
	}
	size := s.Size()
	return share(size+totalGuesses(n-s.Low)+totalGuesses(s.High-n)-totalGuesses(size), size)
}

// Par is the mean number of guesses that perfect play needs in the span.
func (s Span) Par() Waste { return share(totalGuesses(s.Size()), s.Size()) }

// Free returns the guesses that waste nothing. They surround the median.
func (s Span) Free() Span {
	margin := sort.Search(s.Median()-s.Low, func(i int) bool { return s.Waste(s.Low+i) == 0 })
	return Span{s.Low + margin, s.High - margin}
}

// totalGuesses is the sum of the bit lengths of 1..n: the guesses that perfect
// play spends on finding each of n candidates once.
func totalGuesses(n int) int {
	length := bits.Len(uint(n))
	return length*(n+1) - 1<<length + 1
}

// share is guesses/n, rounded down. The product needs 128 bits.
func share(guesses, n int) Waste {
	high, low := bits.Mul64(uint64(guesses), uint64(OneGuess))
	quotient, _ := bits.Div64(high, low, uint64(n))
	return Waste(quotient)
}
