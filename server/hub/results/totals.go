package results

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

const (
	// refreshInterval keeps small what the next to ask for a board has to catch up on.
	refreshInterval = 10 * time.Second
	// tallyTimeout is how long a reader waits for a backlog, such as a large room's games.
	tallyTimeout = 500 * time.Millisecond
)

// Totals reads what games add up to. It keeps the boards in memory, because a
// database can only find a rank by counting, and reads just the rows that have changed.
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
	period scores.Period
}

// StartTotals returns once the board that most ask for is loaded. The others
// follow in the background.
func StartTotals(db *store.Store, workers *worker.Group, failing func() bool) (*Totals, error) {
	t := &Totals{store: db, workers: workers, failing: failing, eager: rate.NewLimiter(10, 20), tables: map[tableKey]*table{}}
	if err := t.prepare(MainBoard(game.ModeClassic)); err != nil {
		return nil, err
	}
	workers.Every(refreshInterval, "refreshing the boards", t.refresh)
	workers.Every(time.Second, "finishing earlier writes", func() error { return db.CatchUp(workers.Context()) })
	return t, nil
}

func (t *Totals) refresh() (err error) {
	ctx := t.workers.Context()
	if !t.failing() {
		t.workers.Report("adding up totals", t.store.Tally(ctx))
	}
	for _, info := range game.Modes {
		for _, period := range periods {
			for _, by := range orders {
				if q, noSuchBoard := ParseBoardQuery(string(info.Mode), string(by), string(period), ""); noSuchBoard == nil && err == nil {
					err = cmp.Or(ctx.Err(), t.prepare(q))
				}
			}
		}
	}
	return err
}

// prepare loads and sorts a board, so that nobody has to wait for that.
func (t *Totals) prepare(q BoardQuery) error {
	table := t.table(tableKey{q.Mode, q.Period})
	table.mu.Lock()
	defer table.mu.Unlock()
	err := t.load(table)
	table.ranking(q.By)
	return err
}

func (t *Totals) load(table *table) error {
	changed, err := t.store.BoardRows(table.mode, table.period, table.slot, table.version)
	if err == nil {
		table.update(changed)
	}
	return err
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
	if t.failing() {
		return t.tallied
	}
	ctx, cancel := context.WithTimeout(t.workers.Context(), tallyTimeout)
	defer cancel()
	err := t.store.Tally(ctx)
	if err != nil {
		t.tallied = time.Now() // so that those who have waited do not each try too
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.workers.Report("adding up totals", err)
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
		if err := t.load(table); err != nil {
			return Board{}, err
		}
		table.goodAt = goodAt
	}
	return table.board(q, asker), nil
}

// table returns the table of a period's current slot. It drops that of a past
// slot, and one that was read before the database went back.
func (t *Totals) table(key tableKey) *table {
	slot, generation := key.period.Slot(t.store.Now()), t.store.Generation()
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.tables[key]; old == nil || old.slot != slot || old.generation != generation {
		t.tables[key] = newTable(key, slot, generation)
	}
	return t.tables[key]
}
