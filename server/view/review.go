package view

import (
	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store"
)

// A Review is a game, guess by guess.
type Review struct {
	Game
	Moves []Move `json:"moves"`
}

// A Move is one guess of a review. Left is the range before it, and Free the
// guesses that would have wasted nothing.
type Move struct {
	Guess int       `json:"guess"`
	Hint  game.Hint `json:"hint"`
	Left  game.Span `json:"left"`
	Waste float64   `json:"waste"`
	Free  game.Span `json:"free"`
}

// ReviewOf reviews a stored game.
func ReviewOf(g store.Game) Review {
	review := Review{Game: GameOf(g)}
	result := g.Result()
	for _, move := range result.Moves() {
		review.Moves = append(review.Moves, Move{move.Guess, move.Hint, move.Left, move.Waste.Guesses(), move.Left.Free()})
	}
	return review
}
