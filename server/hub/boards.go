package hub

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"guess.example.org/guess/game"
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
		return q, Refusal("There are boards for classic and nine.")
	case q.By != BySkill && q.By != ByGuesses && q.By != ByGames:
		return q, Refusal("A board is by skill, guesses or games.")
	case q.Period != store.Day && q.Period != store.Week && q.Period != store.AllTime:
		return q, Refusal("The period is day, week or all.")
	case !whole || q.Limit < 1 || q.Limit > maxBoardRows:
		return q, refuse("The limit is a number from 1 to %d.", maxBoardRows)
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

// Board returns a board that is at most two seconds old.
func (h *Hub) Board(q BoardQuery) (Board, error) { return h.board(q, store.Nobody, recently()) }

// Board returns a board with the visitor's own row.
func (v *Visitor) Board(q BoardQuery) (Board, error) { return v.hub.board(q, v.owner(), v.freshness()) }

// Place is Board without rows, for a player who should not be kept waiting.
func (v *Visitor) Place(mode game.Mode) (Board, error) {
	owner, fresh := v.owner(), v.freshness()
	return within(func() (Board, error) {
		return v.hub.board(BoardQuery{Mode: mode, By: BySkill, Period: store.AllTime}, owner, fresh)
	})
}

func recently() time.Time { return time.Now().Add(-time.Second) }

// freshness is the time that a board should be newer than. Unless the server is
// busy, that takes in the game that the visitor has just played.
func (v *Visitor) freshness() time.Time {
	if fresh := recently(); v.savedAt.Before(fresh) || !v.hub.boards.eager.Allow() {
		return fresh
	}
	return v.savedAt
}

// boards keeps each ranking that was asked for in memory, because a database
// can only find a rank by counting. It reads just the rows that have changed.
type boards struct {
	eager *rate.Limiter

	tallying sync.Mutex
	tallied  time.Time

	mu     sync.Mutex
	tables map[tableKey]*table
}

type tableKey struct {
	mode   game.Mode
	period store.Period
}

func newBoards() boards { return boards{eager: rate.NewLimiter(10, 20), tables: map[tableKey]*table{}} }

// tally brings the stored totals up to a time, and returns the time that they
// are good for. If storage fails, readers make do with what there is.
func (h *Hub) tally(fresh time.Time) time.Time {
	b := &h.boards
	b.tallying.Lock()
	defer b.tallying.Unlock()
	if b.tallied.After(fresh) {
		return b.tallied
	}
	b.tallied = time.Now()
	due, err := h.store.Untallied()
	if due && !h.recorder.failing.Load() {
		err = h.store.Append(store.Tx.Tally)
	}
	if h.report("adding up totals", err); err != nil {
		b.tallied = time.Now()
	}
	return b.tallied
}

func (h *Hub) board(q BoardQuery, asker int64, fresh time.Time) (Board, error) {
	t := h.boards.table(tableKey{q.Mode, q.Period}, q.Period.Slot(h.store.Now()))
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.goodAt.After(fresh) {
		goodAt := h.tally(fresh)
		changed, err := h.store.BoardRows(q.Mode, q.Period, t.slot, t.version)
		if err != nil {
			return Board{}, err
		}
		t.update(changed)
		t.goodAt = goodAt
	}
	ranking := t.ranking(q.By)
	board := Board{Rows: make([]BoardRow, min(q.Limit, len(ranking))), Ranked: len(ranking)}
	for i := range board.Rows {
		board.Rows[i] = q.By.publish(ranking[i], i)
	}
	if own := t.rows[asker]; own != nil && q.By.ranks(own) {
		place, _ := slices.BinarySearchFunc(ranking, own, q.By.compare)
		board.Own = new(q.By.publish(own, place))
	}
	return board, nil
}

// table returns the table of a period's current slot, dropping that of a past one.
func (b *boards) table(key tableKey, slot int64) *table {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.tables[key]; t == nil || t.slot != slot {
		b.tables[key] = &table{slot: slot, rows: map[int64]*store.BoardRow{}, rankings: map[Order][]*store.BoardRow{}}
	}
	return b.tables[key]
}
