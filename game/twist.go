package game

import "fmt"

// TwistKind names the rule that a twist changes.
type TwistKind string

// The kinds of twist.
const (
	Toll  TwistKind = "toll"
	Lives TwistKind = "lives"
	Odds  TwistKind = "odds"
)

// TwistKinds lists the kinds in the order in which they are drawn.
var TwistKinds = []TwistKind{Toll, Lives, Odds}

// A Twist changes one rule, so that the best guess is no longer the middle.
// The fields that its kind does not use are zero.
type Twist struct {
	Kind TwistKind `json:"kind"`
	// The first Lives guesses that are too high cost 1, and later ones cost Toll.
	Lives int `json:"lives,omitempty"`
	Toll  int `json:"toll,omitempty"`
	// Each number from Low to High is Times as likely to be the secret as any other.
	Low   int `json:"low,omitempty"`
	High  int `json:"high,omitempty"`
	Times int `json:"times,omitempty"`
}

// Rule explains the twist in one sentence. It is empty for no twist.
func (t *Twist) Rule() string {
	switch {
	case t == nil:
		return ""
	case t.Kind == Toll:
		return fmt.Sprintf("Toll: a guess that is too high costs %d guesses, and any other costs 1.", t.Toll)
	case t.Kind == Odds:
		return fmt.Sprintf("Odds: each number from %d to %d is %d times as likely as any other.", t.Low, t.High, t.Times)
	case t.Lives == 1:
		return fmt.Sprintf("Lives: your first guess that is too high costs 1, and later ones cost %d.", t.Toll)
	default:
		return fmt.Sprintf("Lives: your first %d guesses that are too high cost 1, and later ones cost %d.", t.Lives, t.Toll)
	}
}

// weight is how likely the secret is to be in the span, in units of one ordinary number.
func (t *Twist) weight(span Span) int {
	if t == nil || t.Kind != Odds {
		return span.Size()
	}
	likely := Span{max(span.Low, t.Low), min(span.High, t.High)}
	return span.Size() + max(likely.Size(), 0)*(t.Times-1)
}

// tooHigh is the cost of a candidate that is too high, and the lives left after it.
func (t *Twist) tooHigh(lives int) (cost, livesLeft int) {
	if lives > 0 {
		return 1, lives - 1
	}
	return max(t.Toll, 1), 0
}

// A Puzzle is a range and its twist: what all who play it share.
type Puzzle struct {
	Span  Span
	Twist *Twist // nil in a plain game
}

// Intro is the line that gives the range, and then the line with the twist's rule.
func (p Puzzle) Intro() string {
	intro := fmt.Sprintf("I'm thinking of a number between %d and %d.\n", p.Span.Low, p.Span.High)
	if p.Twist != nil {
		intro += p.Twist.Rule() + "\n"
	}
	return intro
}

// Par is the mean cost of perfect play.
func (p Puzzle) Par() Waste { return p.start().par() }

// FreeOpenings returns the first guesses that waste nothing, in rising order.
func (p Puzzle) FreeOpenings() []Span { return p.start().FreeRanges() }

func (p Puzzle) start() Position {
	if p.Twist == nil {
		return Position{Left: p.Span}
	}
	return Position{Left: p.Span, Lives: p.Twist.Lives, solution: solutionOf(p)}
}
