package phone

import (
	"html/template"

	"guess.example.org/guess/game"
)

// What fits on a screen. A game can have thousands of guesses.
const (
	mostChips    = 12
	mostReviewed = 30
)

// A huntView is a search under way, for the templates "hunt" and "pad".
type huntView struct {
	Span, Left game.Span
	Rule       string
	Bar        template.HTML
	// Recent are the latest guesses, and Last the very latest.
	Recent []game.Move
	Last   *game.Move
	// Turn is the number of the next guess.
	Turn int
}

func newHuntView(hunt game.Hunt) *huntView {
	moves := hunt.Moves()
	v := &huntView{
		Rule: hunt.Twist.Rule(), Span: hunt.Span, Left: hunt.Left, Bar: rangeBar(hunt),
		Recent: moves[max(len(moves)-mostChips, 0):], Turn: len(moves) + 1,
	}
	if len(moves) > 0 {
		v.Last = &moves[len(moves)-1]
	}
	return v
}

// A review is a search that is over, for the template "review".
type review struct {
	Moves []reviewedMove
	More  int
}

type reviewedMove struct {
	game.Move
	Line template.HTML
	Free []game.Span
}

func newReview(hunt game.Hunt) *review {
	moves := hunt.Moves()
	r := &review{More: max(len(moves)-mostReviewed, 0)}
	for _, move := range moves[:len(moves)-r.More] {
		free := move.FreeRanges()
		r.Moves = append(r.Moves, reviewedMove{move, moveLine(hunt.Span, move, free), free})
	}
	return r
}
