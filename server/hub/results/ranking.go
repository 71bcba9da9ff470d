package results

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"guess.example.org/guess/server/store"
)

// A table is the players' totals in one mode and period, and their rankings.
type table struct {
	slot, generation int64

	mu       sync.Mutex
	version  int64 // of the newest row
	goodAt   time.Time
	rows     map[int64]*store.BoardRow
	rankings map[Order][]*store.BoardRow
}

func (t *table) ranking(by Order) []*store.BoardRow {
	ranking, ok := t.rankings[by]
	if !ok {
		ranking = by.sorted(slices.Collect(maps.Values(t.rows)))
		t.rankings[by] = ranking
	}
	return ranking
}

// update replaces rows. Each ranking takes one pass, however many have changed.
func (t *table) update(changed []*store.BoardRow) {
	if len(changed) == 0 {
		return
	}
	var replaced []*store.BoardRow
	for _, row := range changed {
		if old := t.rows[row.Player]; old != nil {
			replaced = append(replaced, old)
		}
		t.rows[row.Player], t.version = row, max(t.version, row.Version)
	}
	for by, ranking := range t.rankings {
		t.rankings[by] = by.with(by.without(ranking, by.sorted(replaced)), by.sorted(changed))
	}
}

// without removes sorted rows from a ranking, in place.
func (by Order) without(ranking, rows []*store.BoardRow) []*store.BoardRow {
	kept, rest := ranking[:0], ranking
	for _, row := range rows {
		i, _ := slices.BinarySearchFunc(rest, row, by.compare)
		kept, rest = append(kept, rest[:i]...), rest[i+1:]
	}
	return append(kept, rest...)
}

// with merges sorted rows into a ranking, in place and from the back.
func (by Order) with(ranking, rows []*store.BoardRow) []*store.BoardRow {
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
func (by Order) sorted(rows []*store.BoardRow) []*store.BoardRow {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row *store.BoardRow) bool { return !by.ranks(row) })
	slices.SortFunc(rows, by.compare)
	return rows
}

func (by Order) ranks(row *store.BoardRow) bool {
	return row.Games >= RankedFrom || (by == ByGames && row.Games > 0)
}

// compare puts the better first. Ties go to more games, then to the earlier player.
func (by Order) compare(a, b *store.BoardRow) int {
	return cmp.Or(cmp.Compare(by.average(a), by.average(b)), cmp.Compare(b.Games, a.Games), cmp.Compare(a.Player, b.Player))
}

// average counts charged games too. Equal fractions divide to the same float.
func (by Order) average(row *store.BoardRow) float64 {
	switch by {
	case BySkill:
		return float64(row.Waste) / float64(row.ScoredGames)
	case ByGuesses:
		return float64(row.ScoredGuesses) / float64(row.ScoredGames)
	default:
		return 0
	}
}

func (by Order) publish(row *store.BoardRow, place int) BoardRow {
	published := BoardRow{Rank: place + 1, Name: row.Name, Figures: figuresOf(row.Totals)}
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
