package results

import (
	"math"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/scores"
)

// Modes are the modes that have totals, in the order in which they are shown.
var Modes = func() (modes []game.Mode) {
	for _, info := range game.Modes {
		if info.HasTotals {
			modes = append(modes, info.Mode)
		}
	}
	return modes
}()

// Figures are totals as players see them. An average over no games is nil.
type Figures struct {
	Games          int64    `json:"games"`
	Guesses        int64    `json:"guesses"`
	GuessesPerGame *float64 `json:"guesses_per_game"`
	MaxGuesses     int64    `json:"max_guesses"`
	Abandoned      int64    `json:"abandoned"`
	WastePerGame   *float64 `json:"waste_per_game"`
}

// FiguresOf works out the averages of totals.
func FiguresOf(t scores.Totals) Figures {
	f := Figures{Games: t.Games, Guesses: t.Guesses, MaxGuesses: t.MaxGuesses, Abandoned: t.Abandoned}
	if t.Games > 0 {
		f.GuessesPerGame = new(float64(t.Guesses) / float64(t.Games))
	}
	if t.ScoredGames > 0 {
		f.WastePerGame = new(math.Round(float64(t.Waste)/float64(t.ScoredGames)/1e3) / 1e3)
	}
	return f
}

// ModeStats are the figures of one mode. Rank is on its MainBoard, and nil for
// who is not on it.
type ModeStats struct {
	Figures
	Rank *int `json:"rank"`
}

// Stats are the totals of a player, or else of a guest or of everyone, whose
// Name is nil.
type Stats struct {
	Name  *string                 `json:"name"`
	Modes map[game.Mode]ModeStats `json:"modes"`
	// Histograms count each mode's finished games by guesses, from 1. The last
	// entry takes in all longer games.
	Histograms map[game.Mode][]int64 `json:"histograms"`
}

// GlobalStats are everyone's totals, guests included.
func (t *Totals) GlobalStats() (Stats, error) {
	t.tally(t.freshness(time.Time{}))
	return t.Stats(scores.Everyone, "", time.Time{})
}

// Count is how many games an owner has, finished or not, in all modes but the excepted.
func (t *Totals) Count(owner int64, except ...game.Mode) (count int, err error) {
	histograms, err := t.store.Histograms(owner)
	for _, mode := range except {
		delete(histograms, mode)
	}
	for _, histogram := range histograms {
		for _, bucket := range histogram {
			count += int(bucket.Games + bucket.Abandoned)
		}
	}
	return count, err
}

// Stats are an owner's totals. Only one with a name has ranks. SavedAt is as for Board.
func (t *Totals) Stats(owner int64, name string, savedAt time.Time) (Stats, error) {
	histograms, err := t.store.Histograms(owner)
	if err != nil {
		return Stats{}, err
	}
	stats := Stats{Modes: map[game.Mode]ModeStats{}, Histograms: map[game.Mode][]int64{}}
	if name != "" {
		stats.Name = &name
	}
	for _, mode := range Modes {
		var totals scores.Totals
		counts := make([]int64, scores.Buckets)
		for i, bucket := range histograms[mode] {
			totals, counts[i] = totals.Plus(bucket), bucket.Games
		}
		figures := ModeStats{Figures: FiguresOf(totals)}
		if info := mode.Info(); name != "" && info.HasBoard && totals.Games >= int64(info.RankedFrom) {
			board, err := t.Board(MainBoard(mode), owner, savedAt)
			if err != nil {
				return Stats{}, err
			}
			if board.Own != nil {
				figures.Rank = &board.Own.Rank
			}
		}
		stats.Modes[mode], stats.Histograms[mode] = figures, counts[1:]
	}
	return stats, nil
}
