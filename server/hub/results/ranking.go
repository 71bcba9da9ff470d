package results

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/scores"
)

// A table is the players' totals in one mode and period, and their rankings.
type table struct {
	tableKey
	slot, generation int64

	mu       sync.Mutex
	version  int64 // of the newest row
	goodAt   time.Time
	rows     map[int64]*scores.BoardRow
	rankings map[Order][]*scores.BoardRow
}

func newTable(key tableKey, slot, generation int64) *table {
	return &table{tableKey: key, slot: slot, generation: generation, rows: map[int64]*scores.BoardRow{}, rankings: map[Order][]*scores.BoardRow{}}
}

func (t *table) board(q BoardQuery, asker int64) Board {
	ranking := t.ranking(q.By)
	wanted := ranking[min(max(q.Offset, 0), len(ranking)):]
	board := Board{Rows: make([]BoardRow, min(q.Limit, len(wanted))), Ranked: len(ranking)}
	for i := range board.Rows {
		place := len(ranking) - len(wanted) + i
		if t.mode == game.ModeDaily {
			place = t.place(q.By, wanted[i])
		}
		board.Rows[i] = q.By.publish(wanted[i], place)
	}
	if own := t.rows[asker]; own != nil && t.ranks(q.By, own) {
		board.Own = new(q.By.publish(own, t.place(q.By, own)))
	}
	return board
}

// place counts those who are ahead of a row. In the daily, equal scores share a place.
func (t *table) place(by Order, row *scores.BoardRow) int {
	compare := by.compare
	if t.mode == game.ModeDaily {
		compare = by.compareScores
	}
	ahead, _ := slices.BinarySearchFunc(t.ranking(by), row, compare)
	return ahead
}

func (t *table) ranking(by Order) []*scores.BoardRow {
	ranking, ok := t.rankings[by]
	if !ok {
		ranking = t.sorted(by, slices.Collect(maps.Values(t.rows)))
		t.rankings[by] = ranking
	}
	return ranking
}

// update replaces rows. Each ranking takes one pass, however many have changed.
func (t *table) update(changed []*scores.BoardRow) {
	if len(changed) == 0 {
		return
	}
	var replaced []*scores.BoardRow
	for _, row := range changed {
		if old := t.rows[row.Player]; old != nil {
			replaced = append(replaced, old)
		}
		t.rows[row.Player], t.version = row, max(t.version, row.Version)
	}
	for by, ranking := range t.rankings {
		t.rankings[by] = by.with(by.without(ranking, t.sorted(by, replaced)), t.sorted(by, changed))
	}
}

// without removes sorted rows from a ranking, in place.
func (by Order) without(ranking, rows []*scores.BoardRow) []*scores.BoardRow {
	kept, rest := ranking[:0], ranking
	for _, row := range rows {
		i, _ := slices.BinarySearchFunc(rest, row, by.compare)
		kept, rest = append(kept, rest[:i]...), rest[i+1:]
	}
	return append(kept, rest...)
}

// with merges sorted rows into a ranking, in place and from the back.
func (by Order) with(ranking, rows []*scores.BoardRow) []*scores.BoardRow {
	unmoved := len(ranking)
	ranking = append(ranking, rows...)
	for before, row := range slices.Backward(rows) {
		i, _ := slices.BinarySearchFunc(ranking[:unmoved], row, by.compare)
		copy(ranking[i+before+1:], ranking[i:unmoved])
		ranking[i+before], unmoved = row, i
	}
	return ranking
}

// sorted returns those of the rows that rank, in order.
func (t *table) sorted(by Order, rows []*scores.BoardRow) []*scores.BoardRow {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *scores.BoardRow) bool { return !t.ranks(by, row) })
	slices.SortFunc(rows, by.compare)
	return rows
}

func (t *table) ranks(by Order, row *scores.BoardRow) bool {
	least := int64(t.mode.Info().RankedFrom)
	if by == ByGames {
		least = 1
	}
	// A game that waited through a restore may have an owner who is no player.
	return row.Games >= least && row.Name != ""
}

// compare puts the better first. Ties go to more games, then to the earlier player.
func (by Order) compare(a, b *scores.BoardRow) int {
	return cmp.Or(by.compareScores(a, b), cmp.Compare(b.Games, a.Games), cmp.Compare(a.Player, b.Player))
}

func (by Order) compareScores(a, b *scores.BoardRow) int {
	return cmp.Compare(by.average(a), by.average(b))
}

// average counts charged games too. Equal fractions divide to the same float.
func (by Order) average(row *scores.BoardRow) float64 {
	switch by {
	case BySkill:
		return float64(row.Waste) / float64(row.ScoredGames)
	case ByGuesses:
		return float64(row.ScoredGuesses) / float64(row.ScoredGames)
	default:
		return 0
	}
}

func (by Order) publish(row *scores.BoardRow, place int) BoardRow {
	published := BoardRow{Rank: place + 1, Name: row.Name, Figures: FiguresOf(row.Totals)}
	switch by {
	case BySkill:
		published.Score = *published.WastePerGame
	case ByGuesses:
		published.Score = by.average(row)
	case ByGames:
		published.Score = float64(row.Games)
	}
	return published
}
