package view

import (
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/scores"
)

// WasteHelp explains the score, in lines of under 80 columns.
const WasteHelp = `How many guesses you need is mostly luck, so games are scored by waste: the
guesses that your choices are expected to cost, beyond perfect play. Less is
better, and 0.00 is perfect. A lucky guess earns nothing, and an unlucky one
costs nothing.

In a plain game, a guess near the middle of what is left is free. On 1 to 100,
any opening from 37 to 64 wastes 0.00, and opening with 1 wastes 0.93. A guess
that the hints have already ruled out wastes 1.00.

A twist moves the best guess away from the middle. Aim lower when a guess that
is too high costs extra, and aim at the likely numbers when there are odds.

Leaving a game after its first guess adds at least 1.00.
`

// A Review is a game, guess by guess.
type Review struct {
	Game
	Moves []Move `json:"moves"`

	// Par is the mean cost of perfect play, and Cost what this game's guesses cost.
	Par  float64 `json:"-"`
	Cost int     `json:"-"`
	// Penalty is the part of Waste that was charged for leaving.
	Penalty float64 `json:"-"`
}

// A Move is one guess of a review.
type Move struct {
	Guess int       `json:"guess"`
	Hint  game.Hint `json:"hint"`
	// Left is the range before the guess.
	Left  game.Span `json:"left"`
	Waste float64   `json:"waste"`
	// FreeRanges are the guesses that would have wasted nothing. Free is the widest.
	Free       game.Span   `json:"free"`
	FreeRanges []game.Span `json:"free_ranges"`
	// Cost is 1, or the toll.
	Cost int `json:"cost"`
}

// ReviewOf reviews a stored game.
func ReviewOf(g scores.Game) Review {
	result := g.Result()
	review := Review{Game: GameOf(g), Moves: []Move{}, Par: result.Par().Guesses(), Cost: result.Cost}
	if review.Charged {
		review.Penalty = result.Penalty().Guesses()
	}
	for _, move := range result.Moves() {
		review.Moves = append(review.Moves, Move{
			Guess: move.Guess, Hint: move.Hint, Left: move.Left, Waste: move.Waste.Guesses(),
			Free: move.Free(), FreeRanges: move.FreeRanges(), Cost: move.Cost,
		})
	}
	return review
}

// Ending says how the game ended, as in "won after 6 guesses".
func (g Game) Ending() string {
	outcome := g.Outcome
	if g.Contradicted {
		outcome = "ended by a contradiction"
	}
	return outcome + " after " + Count(g.Guesses, "guess")
}

// Conclusion sums the game up, in a sentence or two.
func (r Review) Conclusion() []string {
	switch {
	case r.Contradicted:
		return []string{"Your next answer contradicted these, and left no number that fits."}
	case !r.Mode.Info().HasWaste:
		return nil
	}
	waste := "Waste: " + TwoPlaces(r.Waste)
	if r.Charged {
		waste += ", with " + TwoPlaces(r.Penalty) + " for leaving"
	}
	par := "Perfect play wastes 0, and averages " + TwoPlaces(r.Par) + " guesses."
	if r.Twist != nil && r.Twist.Toll > 0 {
		par = "Your guesses cost " + Whole(r.Cost) + ". Perfect play wastes 0, and costs " + TwoPlaces(r.Par) + " on average."
	}
	return []string{waste + ".", par}
}

// shareMark draws a guess by its waste, as ShareLegend says.
func shareMark(move Move) string {
	switch {
	case move.Waste == 0:
		return "+"
	case move.Waste < 0.1:
		return "~"
	default:
		return "x"
	}
}

// ShareLine sums up a daily for others to read. It has a mark for how good each
// guess was, and gives away no guess, hint or secret. Day is as in 2006-01-02.
func ShareLine(day string, review Review, streak int) string {
	const mostMarks = 16
	var marks strings.Builder
	for _, move := range review.Moves[:min(len(review.Moves), mostMarks)] {
		marks.WriteString(shareMark(move))
	}
	if len(review.Moves) > mostMarks {
		marks.WriteString("...")
	}
	line := fmt.Sprintf("Guess daily %s [%s] waste %s", day, marks.String(), TwoPlaces(review.Waste))
	if streak > 1 {
		line += ", streak " + Whole(streak)
	}
	return line
}

// ShareLegend explains the marks of a ShareLine.
const ShareLegend = "+ is a free guess, ~ a close one and x a costly one"

// Streak says on how many days in a row a player has solved the daily.
func Streak(days int) string {
	if days == 0 {
		return "Solve the daily to start a streak."
	}
	return "Your daily streak: " + Count(days, "day") + "."
}
