package game

import (
	"math"
	"sync"
)

// A solution holds the cost of perfect play from every position of a twisted
// puzzle. A cost is the sum over the candidates, each counted by its weight, so
// it is a whole number. A solution never changes, and takes at most 60 KB.
type solution struct {
	span  Span
	twist Twist
	// costs has a row for each count of lives and lowest candidate, and a column
	// for each count of candidates. With even odds it does not matter where the
	// candidates lie, so lows is 1 and one row serves them all.
	costs []int32
	lows  int
}

func solve(span Span, twist Twist) *solution {
	s := &solution{span: span, twist: twist, lows: 1}
	if twist.Kind == Odds {
		s.lows = span.Size() + 1
	}
	s.costs = make([]int32, (twist.Lives+1)*s.lows*(span.Size()+1))
	for lives := range twist.Lives + 1 {
		for low := span.Low + s.lows - 1; low >= span.Low; low-- {
			for high := low; high <= span.High; high++ {
				left := Span{low, high}
				least := math.MaxInt
				for guess := low; guess <= high; guess++ {
					least = min(least, s.afterGuess(left, lives, guess))
				}
				s.costs[s.index(left, lives)] = int32(twist.weight(left) + least)
			}
		}
	}
	return s
}

func (s *solution) index(left Span, lives int) int {
	row := lives*s.lows + min(left.Low-s.span.Low, s.lows-1)
	return row*(s.span.Size()+1) + left.Size()
}

// cost is the cost of perfect play.
func (s *solution) cost(left Span, lives int) int { return int(s.costs[s.index(left, lives)]) }

// afterGuess is the cost of any toll on a guess, and of perfect play after it.
func (s *solution) afterGuess(left Span, lives, guess int) int {
	below, above := Span{left.Low, guess - 1}, Span{guess + 1, left.High}
	cost, livesLeft := s.twist.tooHigh(lives)
	total := s.cost(below, livesLeft) + s.cost(above, lives)
	if cost > 1 {
		total += (cost - 1) * s.twist.weight(below)
	}
	return total
}

// waste is how much more than perfect play a candidate is expected to cost.
func (s *solution) waste(left Span, lives, guess int) Waste {
	weight := s.twist.weight(left)
	return share(weight+s.afterGuess(left, lives, guess)-s.cost(left, lives), weight)
}

// maxSolutions bounds the cache. It need only hold the puzzles being played now.
const maxSolutions = 128

type puzzleKey struct {
	span  Span
	twist Twist
}

var solutions = struct {
	sync.Mutex
	byPuzzle map[puzzleKey]func() *solution
}{byPuzzle: map[puzzleKey]func() *solution{}}

// solutionOf solves a puzzle once for all who play it, and outside the lock.
func solutionOf(p Puzzle) *solution {
	key := puzzleKey{p.Span, *p.Twist}
	solutions.Lock()
	solved := solutions.byPuzzle[key]
	if solved == nil {
		if len(solutions.byPuzzle) >= maxSolutions {
			clear(solutions.byPuzzle)
		}
		solved = sync.OnceValue(func() *solution { return solve(key.span, key.twist) })
		solutions.byPuzzle[key] = solved
	}
	solutions.Unlock()
	return solved()
}
