package view

import (
	"io"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/results"
)

// WriteBoardCSV writes a board, a row for each player.
func WriteBoardCSV(w io.Writer, board results.Board) error {
	sheet := NewSheet(w, "rank", "name", "score", "games", "guesses", "guesses_per_game", "max_guesses", "abandoned", "waste_per_game")
	for _, row := range board.Rows {
		err := sheet.Add(Whole(row.Rank), row.Name, Exact(row.Score), Whole(row.Games), Whole(row.Guesses),
			Either(row.GuessesPerGame, Exact, ""), Whole(row.MaxGuesses), Whole(row.Abandoned), Either(row.WastePerGame, Exact, ""))
		if err != nil {
			return err
		}
	}
	return sheet.Close()
}

// WriteExportCSV writes a row for each player. A round's cell is empty if they
// made no guess in it, or if it is void.
func WriteExportCSV(w io.Writer, report tournament.Report) error {
	heading := []string{"rank", "name", "score", "ms_per_guess"}
	for _, round := range report.Rounds {
		heading = append(heading, "round_"+Whole(round.Round))
	}
	sheet := NewSheet(w, heading...)
	for _, row := range report.Standings {
		cells := []string{Either(row.Rank, Whole, ""), row.Name, Exact(row.Score), Either(row.MillisPerGuess, Exact, "")}
		for _, round := range report.Rounds {
			cells = append(cells, Either(report.RoundScore(row.Seat, round.Round), Exact, ""))
		}
		if err := sheet.Add(cells...); err != nil {
			return err
		}
	}
	return sheet.Close()
}
