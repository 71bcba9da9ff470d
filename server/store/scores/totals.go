package scores

import (
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/query"
)

// Everyone owns the global totals.
const Everyone int64 = 0

// Buckets is the length of a histogram. Bucket 0 holds abandoned games, and the
// last one games of that many guesses or more. The game_totals view agrees.
const Buckets = 16

// Totals sum up games.
type Totals struct {
	// These three cover won games.
	Games, Guesses, MaxGuesses int64
	Abandoned                  int64
	// These three cover won and charged games. Waste is in millionths.
	ScoredGames, ScoredGuesses, Waste int64
}

const totalsColumns = `games, guesses, max_guesses, abandoned, scored_games, scored_guesses, waste`

func (t *Totals) fields(before ...any) []any {
	return append(before, &t.Games, &t.Guesses, &t.MaxGuesses, &t.Abandoned, &t.ScoredGames, &t.ScoredGuesses, &t.Waste)
}

// Plus returns the totals of both sets of games.
func (t Totals) Plus(u Totals) Totals {
	return Totals{
		t.Games + u.Games, t.Guesses + u.Guesses, max(t.MaxGuesses, u.MaxGuesses), t.Abandoned + u.Abandoned,
		t.ScoredGames + u.ScoredGames, t.ScoredGuesses + u.ScoredGuesses, t.Waste + u.Waste,
	}
}

// minus leaves MaxGuesses as it is.
func (t Totals) minus(u Totals) Totals {
	return t.Plus(Totals{-u.Games, -u.Guesses, 0, -u.Abandoned, -u.ScoredGames, -u.ScoredGuesses, -u.Waste})
}

// A Period is a stretch of the server's calendar that has boards.
type Period string

// The periods. Weeks begin on Monday.
const (
	AllTime Period = "all"
	Week    Period = "week"
	Day     Period = "day"
)

// Slot numbers the period that holds t.
func (p Period) Slot(t time.Time) int64 {
	_, offset := t.Zone()
	return p.slotOfDay((t.Unix() + int64(offset)) / (24 * 60 * 60))
}

func (p Period) slotOfDay(day int64) int64 {
	switch p {
	case Day:
		return day
	case Week:
		return day - (day+3)%7 // day 0 was a Thursday
	default:
		return 0
	}
}

// A Histogram is one mode's totals, by bucket.
type Histogram [Buckets]Totals

// Histograms returns the totals of a player, a guest's visit or Everyone, by
// mode. It adds the games that Tally has not reached, so it is never stale.
func (r Reader) Histograms(owner int64) (map[game.Mode]Histogram, error) {
	const (
		tallied   = `SELECT mode, slot, ` + totalsColumns + ` FROM totals WHERE owner = ? AND cut = 'bucket' UNION ALL `
		games     = `SELECT mode, bucket, ` + totalsColumns + ` FROM game_totals WHERE `
		untallied = games + `seq > ` + lastTallied
		merged    = `SELECT source FROM pending_merges WHERE target = ?`
	)
	var q query.Statement
	switch {
	case owner == Everyone:
		q = query.New(tallied+untallied+` AND seq <= (SELECT MAX(seq) FROM games)`, owner)
	case owner < Nobody:
		q = query.New(games+`owner = ?`, owner)
	default: // a merged guest's games reach the totals as they change owner
		q = query.New(tallied+untallied+` AND owner IN (`+merged+` AND source > 0 UNION ALL SELECT ?)
			UNION ALL `+games+`owner IN (`+merged+` AND source < 0)`, owner, owner, owner, owner)
	}
	histograms := map[game.Mode]Histogram{}
	var mode string
	var bucket int64
	var t Totals
	return histograms, r.db.Each(q, func() {
		histogram := histograms[game.Mode(mode)]
		histogram[bucket] = histogram[bucket].Plus(t)
		histograms[game.Mode(mode)] = histogram
	}, t.fields(&mode, &bucket)...)
}

// A BoardRow is a player's totals in one mode and period. A player who is no
// more has an empty one.
type BoardRow struct {
	Player  int64
	Name    string
	Version int64
	Totals
}

// BoardRows returns the rows of a board that have changed since a version.
func (r Reader) BoardRows(mode game.Mode, period Period, slot, since int64) ([]*BoardRow, error) {
	var rows []*BoardRow
	var row BoardRow
	err := r.db.Each(query.New(`SELECT owner, COALESCE(name, ''), version, `+totalsColumns+` FROM totals LEFT JOIN players ON id = owner
		WHERE cut <> 'bucket' AND cut = ? AND mode = ? AND slot = ? AND version > ?`, period, mode, slot, since),
		func() { rows = append(rows, new(row)) }, row.fields(&row.Player, &row.Name, &row.Version)...)
	return rows, err
}
