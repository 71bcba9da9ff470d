package game

import (
	"fmt"
	"slices"
)

// A Position is all that the best guess depends on.
type Position struct {
	Left  Span // the candidates that the hints still allow
	Lives int  // left, under that twist

	solution *solution // nil in a plain game, which has a closed formula
}

// WasteOf is the expected cost of the guess and of perfect play after it, less
// the expected cost of perfect play.
func (p Position) WasteOf(guess int) Waste {
	if p.solution == nil || !p.Left.Holds(guess) {
		return p.Left.Waste(guess)
	}
	return p.solution.waste(p.Left, p.Lives, guess)
}

// FreeRanges returns all guesses that waste nothing, in rising order.
func (p Position) FreeRanges() []Span {
	if p.solution == nil {
		return []Span{p.Left.Free()}
	}
	var free []Span
	for guess := p.Left.Low; guess <= p.Left.High; guess++ {
		last := len(free) - 1
		switch {
		case p.WasteOf(guess) > 0:
		case last >= 0 && free[last].High == guess-1:
			free[last].High = guess
		default:
			free = append(free, Span{guess, guess})
		}
	}
	return free
}

// Free returns the widest of the FreeRanges.
func (p Position) Free() Span {
	return slices.MaxFunc(p.FreeRanges(), func(a, b Span) int { return a.Size() - b.Size() })
}

func (p Position) par() Waste {
	if p.solution == nil {
		return p.Left.Par()
	}
	return share(p.solution.cost(p.Left, p.Lives), p.solution.twist.weight(p.Left))
}

// judge works out what a guess costs and leaves, given its hint.
func (p Position) judge(guess int, hint Hint) Move {
	move := Move{Position: p, Guess: guess, Hint: hint, Waste: p.WasteOf(guess), Cost: 1, After: p}
	move.After.Left = p.Left.After(guess, hint)
	if p.solution != nil && hint == Lower && p.Left.Holds(guess) {
		move.Cost, move.After.Lives = p.solution.twist.tooHigh(p.Lives)
	}
	return move
}

// halvingWaste is the most that halving can waste from here, whatever the secret.
func (p Position) halvingWaste() Waste {
	if p.solution == nil || p.Left.Size() == 0 {
		return 0
	}
	higher, lower := p.judge(p.Left.Median(), Higher), p.judge(p.Left.Median(), Lower)
	return higher.Waste + max(higher.After.halvingWaste(), lower.After.halvingWaste())
}

// A Move is one guess, judged.
type Move struct {
	Position // before the guess
	Guess    int
	Hint     Hint
	Waste    Waste
	Cost     int // in guesses: 1, or the toll
	After    Position
}

// CostLine says what the guess cost and how many lives are left, without a line
// end. It is empty in a plain game.
func (m Move) CostLine() string {
	switch {
	case m.solution == nil:
		return ""
	case m.solution.twist.Kind == Lives:
		return fmt.Sprintf("That cost %d. Lives left: %d.", m.Cost, m.After.Lives)
	default:
		return fmt.Sprintf("That cost %d.", m.Cost)
	}
}
