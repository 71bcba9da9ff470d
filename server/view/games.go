package view

import (
	"fmt"
	"io"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/store/scores"
)

// A Game is a game in JSON and CSV. Waste includes any charge for leaving.
type Game struct {
	ID      string    `json:"id,omitempty"`
	Time    time.Time `json:"time"`
	Name    *string   `json:"name"`
	Mode    game.Mode `json:"mode"`
	Outcome string    `json:"outcome"`
	Charged bool      `json:"charged"`
	// Contradicted is set if the computer guessed, and the answers left no number.
	Contradicted bool `json:"contradicted,omitempty"`
	game.Span
	Twist   *game.Twist `json:"twist,omitempty"`
	Secret  *int        `json:"secret"`
	Guesses int         `json:"guesses"`
	Waste   float64     `json:"waste"`
	Numbers []int       `json:"numbers"`
}

// GameOf returns the record of a stored game.
func GameOf(g scores.Game) Game {
	record := Game{
		ID: g.ID, Time: time.UnixMilli(g.EndedAt).UTC(), Mode: g.Mode, Outcome: Outcome(g), Charged: g.Outcome == scores.Left,
		Span: g.Span, Twist: g.Twist, Guesses: len(g.Guesses), Waste: float64(g.Waste) / 1e6, Numbers: g.Guesses,
		Contradicted: g.Contradicted,
	}
	if g.OwnerName != "" {
		record.Name = &g.OwnerName
	}
	// Where the computer guesses, it learns the number only by finding it.
	if g.Outcome == scores.Won || !g.Mode.Info().ComputerGuesses {
		record.Secret = &g.Secret
	}
	return record
}

// Outcome is won or abandoned.
func Outcome(g scores.Game) string {
	if g.Outcome == scores.Won {
		return "won"
	}
	return "abandoned"
}

// WriteGamesJSON streams games as a JSON array, in flat memory.
func WriteGamesJSON(w io.Writer, games results.Games) error {
	separator := "["
	for g, err := range games {
		if err != nil {
			return err
		}
		fmt.Fprint(w, separator)
		if err := WriteJSON(w, GameOf(g)); err != nil {
			return err
		}
		separator = ","
	}
	if separator == "[" {
		fmt.Fprint(w, "[")
	}
	_, err := fmt.Fprint(w, "]\n")
	return err
}

// WriteGamesCSV streams games as CSV, in flat memory.
func WriteGamesCSV(w io.Writer, games results.Games) error {
	sheet := NewSheet(w, "id", "time", "name", "mode", "outcome", "charged", "low", "high", "secret", "guesses", "waste", "numbers")
	for g, err := range games {
		if err != nil {
			return err
		}
		r := GameOf(g)
		err := sheet.Add(r.ID, r.Time.Format(time.RFC3339), g.OwnerName, string(r.Mode), r.Outcome, fmt.Sprint(r.Charged),
			Whole(r.Low), Whole(r.High), Either(r.Secret, Whole, ""), Whole(r.Guesses), Exact(r.Waste), g.Guesses.String())
		if err != nil {
			return err
		}
	}
	return sheet.Close()
}
