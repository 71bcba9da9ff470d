package results

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"guess.example.org/guess/server/store"
)

func TestUpdatingARankingEqualsSortingAfresh(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	board := &table{rows: map[int64]*store.BoardRow{}, rankings: map[Order][]*store.BoardRow{}}
	for range 300 {
		var changed []*store.BoardRow
		for _, player := range random.Perm(60)[:random.IntN(20)] {
			games := random.Int64N(9) // few values, so that many tie
			changed = append(changed, &store.BoardRow{Player: int64(player), Totals: store.Totals{
				Games: games, ScoredGames: games, ScoredGuesses: games * random.Int64N(3), Waste: games * random.Int64N(3),
			}})
		}
		board.update(changed)
		for _, by := range []Order{BySkill, ByGuesses, ByGames} {
			if want := by.sorted(slices.Collect(maps.Values(board.rows))); !slices.Equal(board.ranking(by), want) {
				t.Fatalf("the ranking by %s has drifted", by)
			}
		}
	}
}
