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
func WriteExportCSV(w io.Writer, export tournament.Export) error {
	heading := []string{"rank", "name", "score", "ms_per_guess"}
	scores := make([]map[int]string, len(export.Rounds))
	for i, round := range export.Rounds {
		heading = append(heading, "round_"+Whole(round.Round))
		scores[i] = map[int]string{}
		for _, play := range round.Plays {
			if !round.Void {
				scores[i][play.Seat] = Exact(play.Score)
			}
		}
	}
	sheet := NewSheet(w, heading...)
	for _, row := range export.Standings {
		cells := []string{Either(row.Rank, Whole, ""), row.Name, Exact(row.Score), Either(row.MillisPerGuess, Exact, "")}
		for _, round := range scores {
			cells = append(cells, round[row.Seat])
		}
		if err := sheet.Add(cells...); err != nil {
			return err
		}
	}
	return sheet.Close()
}
