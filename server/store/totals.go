package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"guess.example.org/guess/game"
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
		untallied = games + `seq > (SELECT value FROM counters WHERE name = 'tallied')`
	)
	q := step(tallied+untallied+` AND owner = ?`, owner, owner)
	if owner == Everyone {
		q = step(tallied+untallied+` AND seq <= (SELECT MAX(seq) FROM games)`, owner)
	} else if owner < 0 {
		q = step(games+`owner = ?`, owner)
	}
	histograms := map[game.Mode]Histogram{}
	var mode string
	var bucket int64
	var t Totals
	return histograms, r.each(q, func() {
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
	err := r.each(step(`SELECT owner, COALESCE(name, ''), version, `+totalsColumns+` FROM totals LEFT JOIN players ON id = owner
		WHERE cut <> 'bucket' AND cut = ? AND mode = ? AND slot = ? AND version > ?`, period, mode, slot, since),
		func() { rows = append(rows, new(row)) }, row.fields(&row.Player, &row.Name, &row.Version)...)
	return rows, err
}

// Untallied reports whether Tally has work to do.
func (r Reader) Untallied() (bool, error) {
	tallied, last, err := r.tallyRange()
	return tallied < last, err
}

func (r Reader) tallyRange() (tallied, last int64, err error) {
	err = r.row(step(`SELECT value, (SELECT COALESCE(MAX(seq), 0) FROM games) FROM counters WHERE name = 'tallied'`), &tallied, &last)
	return tallied, last, err
}

// Tally adds the games stored since the last Tally to the totals. Doing that in
// bulk leaves a game's own commit with one row to write.
func (tx Tx) Tally() error {
	tallied, last, err := tx.tallyRange()
	if err != nil || tallied == last {
		return err
	}
	sums := sums{}
	err = tx.eachGame(step(`seq > ? AND seq <= ?`, tallied, last), func(g gameTotals) {
		sums.add(totalsKey{Everyone, bucketCut, g.mode, g.bucket}, g.Totals)
		sums.credit(g.owner, g)
	})
	if err != nil {
		return err
	}
	if err := tx.addSums(sums); err != nil {
		return err
	}
	return tx.script(step(`UPDATE counters SET value = ? WHERE name = 'tallied'`, last))
}

// moveTotals credits an owner's games to heir instead. The owner's rows stay,
// empty, for the nodes' boards to notice.
func (tx Tx) moveTotals(owner, heir int64) error {
	if err := tx.Tally(); err != nil {
		return err
	}
	sums := sums{}
	if err := tx.eachGame(step(`owner = ?`, owner), func(g gameTotals) { sums.credit(heir, g) }); err != nil {
		return err
	}
	if err := tx.addSums(sums); err != nil {
		return err
	}
	err := tx.script(step(`UPDATE totals SET (`+totalsColumns+`) = (0, 0, 0, 0, 0, 0, 0) WHERE owner = ?`, owner))
	if err != nil {
		return err
	}
	return tx.touchTotals(owner)
}

// touchTotals has the nodes' boards read a player's rows again.
func (tx Tx) touchTotals(player int64) error {
	version, err := tx.increment("version")
	if err != nil {
		return err
	}
	return tx.script(step(`UPDATE totals SET version = ? WHERE owner = ?`, version, player))
}

type gameTotals struct {
	owner, day, bucket int64
	mode               string
	Totals
}

func (tx Tx) eachGame(where query, visit func(gameTotals)) error {
	var g gameTotals
	return tx.each(step(`SELECT owner, day, bucket, mode, `+totalsColumns+` FROM game_totals WHERE `+where.text, where.args...),
		func() { visit(g) }, g.fields(&g.owner, &g.day, &g.bucket, &g.mode)...)
}

const bucketCut = "bucket"

type totalsKey struct {
	owner     int64
	cut, mode string
	slot      int64
}

// sums are what is to be added to rows of totals.
type sums map[totalsKey]Totals

func (s sums) add(key totalsKey, t Totals) { s[key] = s[key].Plus(t) }

// credit counts a game for an owner. Only players have totals.
func (s sums) credit(owner int64, g gameTotals) {
	if owner <= Nobody {
		return
	}
	s.add(totalsKey{owner, bucketCut, g.mode, g.bucket}, g.Totals)
	for _, period := range [...]Period{AllTime, Week, Day} {
		s.add(totalsKey{owner, string(period), g.mode, period.slotOfDay(g.day)}, g.Totals)
	}
}

func (tx Tx) addSums(s sums) error {
	version, err := tx.increment("version")
	if err != nil {
		return err
	}
	args := make([]any, 0, 12*len(s))
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b totalsKey) int { return cmp.Compare(a.owner, b.owner) }) {
		t := s[key]
		args = append(args, key.owner, key.cut, key.mode, key.slot,
			t.Games, t.Guesses, t.MaxGuesses, t.Abandoned, t.ScoredGames, t.ScoredGuesses, t.Waste, version)
	}
	return tx.insert(`INSERT INTO totals`, `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, `ON CONFLICT (owner, cut, mode, slot) DO UPDATE SET
		games = totals.games + excluded.games,
		guesses = totals.guesses + excluded.guesses,
		max_guesses = CASE WHEN totals.max_guesses > excluded.max_guesses THEN totals.max_guesses ELSE excluded.max_guesses END,
		abandoned = totals.abandoned + excluded.abandoned,
		scored_games = totals.scored_games + excluded.scored_games,
		scored_guesses = totals.scored_guesses + excluded.scored_guesses,
		waste = totals.waste + excluded.waste,
		version = excluded.version`, args)
}
