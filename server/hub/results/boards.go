// Package results stores games, and reads them back as totals, boards and history.
package results

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

const (
	// RankedFrom is the finished games that it takes for an average to rank.
	RankedFrom = 5
	// maxBoardRows is the longest board that can be asked for.
	maxBoardRows = 10_000
)

// Order is what a board ranks by.
type Order string

// The orders.
const (
	BySkill   Order = "skill"
	ByGuesses Order = "guesses"
	ByGames   Order = "games"
)

// HasBoard reports whether a mode is ranked.
func HasBoard(mode game.Mode) bool { return mode == game.ModeClassic || mode == game.ModeNine }

// A BoardQuery picks a board, and how many of its rows.
type BoardQuery struct {
	Mode   game.Mode
	By     Order
	Period store.Period
	Limit  int
}

// ParseBoardQuery reads a query as typed. An empty part takes its default.
func ParseBoardQuery(mode, by, period, limit string) (BoardQuery, error) {
	q := BoardQuery{
		Mode:   cmp.Or(game.Mode(game.Fold(mode)), game.ModeClassic),
		By:     cmp.Or(Order(game.Fold(by)), BySkill),
		Period: cmp.Or(store.Period(game.Fold(period)), store.AllTime),
	}
	var whole bool
	q.Limit, whole = game.ParseNumber(cmp.Or(limit, "10"))
	switch {
	case !HasBoard(q.Mode):
		return q, refusal.New(refusal.Invalid, "There are boards for classic and nine.")
	case q.By != BySkill && q.By != ByGuesses && q.By != ByGames:
		return q, refusal.New(refusal.Invalid, "A board is by skill, guesses or games.")
	case q.Period != store.Day && q.Period != store.Week && q.Period != store.AllTime:
		return q, refusal.New(refusal.Invalid, "The period is day, week or all.")
	case !whole || q.Limit < 1 || q.Limit > maxBoardRows:
		return q, refusal.New(refusal.Invalid, "The limit is a number from 1 to %d.", maxBoardRows)
	}
	return q, nil
}

// A Board is the leading rows of a ranking.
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

// Totals reads what games add up to. It keeps each board that was asked for in
// memory, because a database can only find a rank by counting, and reads just the
// rows that have changed.
type Totals struct {
	store   *store.Store
	workers *worker.Group
	// failing reports that storage does not take writes just now.
	failing func() bool
	eager   *rate.Limiter

	tallying sync.Mutex
	tallied  time.Time

	mu     sync.Mutex
	tables map[tableKey]*table
}

type tableKey struct {
	mode   game.Mode
	period store.Period
}

// NewTotals returns the totals of a store.
func NewTotals(db *store.Store, workers *worker.Group, failing func() bool) *Totals {
	return &Totals{store: db, workers: workers, failing: failing, eager: rate.NewLimiter(10, 20), tables: map[tableKey]*table{}}
}

// freshness is the time that a board should be newer than. Unless the server is
// busy, that takes in a game which the asker has just saved.
func (t *Totals) freshness(savedAt time.Time) time.Time {
	recently := time.Now().Add(-time.Second)
	if savedAt.Before(recently) || !t.eager.Allow() {
		return recently
	}
	return savedAt
}

// tally brings the stored totals up to a time, and returns the time that they
// are good for. If storage fails, readers make do with what there is.
func (t *Totals) tally(fresh time.Time) time.Time {
	t.tallying.Lock()
	defer t.tallying.Unlock()
	if t.tallied.After(fresh) {
		return t.tallied
	}
	t.tallied = time.Now()
	due, err := t.store.Untallied()
	if due && !t.failing() {
		err = t.store.Tally(t.workers.Context())
	}
	if err != nil {
		t.workers.Report("adding up totals", err)
		t.tallied = time.Now()
	}
	return t.tallied
}

// Board returns a board that is at most two seconds old, with the asker's own row.
// SavedAt is when their last game was stored.
func (t *Totals) Board(q BoardQuery, asker int64, savedAt time.Time) (Board, error) {
	fresh := t.freshness(savedAt)
	table := t.table(tableKey{q.Mode, q.Period})
	table.mu.Lock()
	defer table.mu.Unlock()
	if !table.goodAt.After(fresh) {
		goodAt := t.tally(fresh)
		changed, err := t.store.BoardRows(q.Mode, q.Period, table.slot, table.version)
		if err != nil {
			return Board{}, err
		}
		table.update(changed)
		table.goodAt = goodAt
	}
	ranking := table.ranking(q.By)
	board := Board{Rows: make([]BoardRow, min(q.Limit, len(ranking))), Ranked: len(ranking)}
	for i := range board.Rows {
		board.Rows[i] = q.By.publish(ranking[i], i)
	}
	if own := table.rows[asker]; own != nil && q.By.ranks(own) {
		place, _ := slices.BinarySearchFunc(ranking, own, q.By.compare)
		board.Own = new(q.By.publish(own, place))
	}
	return board, nil
}

// table returns the table of a period's current slot. It drops that of a past
// slot, and one that was read before the database went back.
func (t *Totals) table(key tableKey) *table {
	slot, generation := key.period.Slot(t.store.Now()), t.store.Generation()
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.tables[key]; old == nil || old.slot != slot || old.generation != generation {
		t.tables[key] = &table{slot: slot, generation: generation, rows: map[int64]*store.BoardRow{}, rankings: map[Order][]*store.BoardRow{}}
	}
	return t.tables[key]
}
