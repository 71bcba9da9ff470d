// Package results stores games, and reads them back as totals, boards and history.
package results

import (
	"cmp"
	"slices"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store/scores"
)

// maxBoardRows is the longest board that can be asked for.
const maxBoardRows = 10_000

// Order is what a board ranks by.
type Order string

// The orders.
const (
	BySkill   Order = "skill"
	ByGuesses Order = "guesses"
	ByGames   Order = "games"
)

var (
	orders  = []Order{BySkill, ByGuesses, ByGames}
	periods = []scores.Period{scores.AllTime, scores.Week, scores.Day}
)

// A BoardQuery picks a board, and which of its rows.
type BoardQuery struct {
	Mode   game.Mode
	By     Order
	Period scores.Period
	// Limit rows are wanted, after the first Offset.
	Limit, Offset int
}

// MainBoard is the board that gives a player's place in a mode. It asks for no rows.
func MainBoard(mode game.Mode) BoardQuery {
	if mode == game.ModeDaily {
		return BoardQuery{Mode: mode, By: BySkill, Period: scores.Day}
	}
	return BoardQuery{Mode: mode, By: BySkill, Period: scores.AllTime}
}

// ParseBoardQuery reads a query as typed. An empty part takes its default.
func ParseBoardQuery(mode, by, period, limit string) (BoardQuery, error) {
	usual := MainBoard(cmp.Or(game.Mode(game.Fold(mode)), game.ModeClassic))
	q := usual
	q.By = cmp.Or(Order(game.Fold(by)), usual.By)
	q.Period = cmp.Or(scores.Period(game.Fold(period)), usual.Period)
	rows, whole := game.ParseNumber(cmp.Or(limit, "10"))
	switch {
	case !q.Mode.Info().HasBoard:
		return q, refusal.New(refusal.Invalid, "There are boards for classic, nine and daily.")
	case q.Mode == game.ModeDaily && q != usual:
		return q, refusal.New(refusal.Invalid, "The daily has one board: today's, by skill.")
	case !slices.Contains(orders, q.By):
		return q, refusal.New(refusal.Invalid, "A board is by skill, guesses or games.")
	case !slices.Contains(periods, q.Period):
		return q, refusal.New(refusal.Invalid, "The period is day, week or all.")
	case !whole || rows < 1 || rows > maxBoardRows:
		return q, refusal.New(refusal.Invalid, "The limit is a number from 1 to %d.", maxBoardRows)
	}
	q.Limit = rows
	return q, nil
}

// A Board is some rows of a ranking.
type Board struct {
	Rows []BoardRow
	// Own is the asker's row, if they are ranked.
	Own *BoardRow
	// Ranked counts all who are.
	Ranked int
}

// A BoardRow is one player's place.
type BoardRow struct {
	Rank  int     `json:"rank"`
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Figures
}
