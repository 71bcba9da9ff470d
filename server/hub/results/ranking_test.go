package results

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/scores"
)

func TestUpdatingARankingEqualsSortingAfresh(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	board := newTable(tableKey{mode: game.ModeClassic}, 0, 0)
	for range 300 {
		var changed []*scores.BoardRow
		for _, player := range random.Perm(60)[:random.IntN(20)] {
			games := random.Int64N(9) // few values, so that many tie
			changed = append(changed, &scores.BoardRow{Player: int64(player), Name: "p", Totals: scores.Totals{
				Games: games, ScoredGames: games, ScoredGuesses: games * random.Int64N(3), Waste: games * random.Int64N(3),
			}})
		}
		board.update(changed)
		for _, by := range []Order{BySkill, ByGuesses, ByGames} {
			if want := board.sorted(by, slices.Collect(maps.Values(board.rows))); !slices.Equal(board.ranking(by), want) {
				t.Fatalf("the ranking by %s has drifted", by)
			}
		}
	}
}

func TestOnlyTheDailySharesRanks(t *testing.T) {
	for mode, want := range map[game.Mode][]int{game.ModeDaily: {2, 2, 4}, game.ModeClassic: {2, 3, 4}} {
		board, games := newTable(tableKey{mode: mode}, 0, 0), int64(mode.Info().RankedFrom)
		for player, waste := range []int64{0, 7, 7, 9} {
			board.update([]*scores.BoardRow{{Player: int64(player), Name: "p", Totals: scores.Totals{Games: games, ScoredGames: games, Waste: waste}}})
		}
		board.update([]*scores.BoardRow{{Player: 9, Totals: scores.Totals{Games: games, ScoredGames: games}}}) // who is no player
		page := board.board(BoardQuery{By: BySkill, Offset: 1, Limit: 10}, 2)
		var ranks []int
		for _, row := range page.Rows {
			ranks = append(ranks, row.Rank)
		}
		if !slices.Equal(ranks, want) || page.Own.Rank != want[1] || page.Ranked != 4 {
			t.Errorf("%s: got the ranks %v, and %d of %d", mode, ranks, page.Own.Rank, page.Ranked)
		}
		if past := board.board(BoardQuery{By: BySkill, Offset: 99, Limit: 10}, 2); len(past.Rows) != 0 {
			t.Errorf("%s: got %v past the end", mode, past.Rows)
		}
	}
}

func TestTheDailyHasOneBoard(t *testing.T) {
	if q, err := ParseBoardQuery("Daily", "", "", ""); err != nil || q.Period != scores.Day || q.By != BySkill {
		t.Errorf("got %+v, %v", q, err)
	}
	if _, err := ParseBoardQuery("daily", "", "week", ""); err == nil {
		t.Error("it has a week's board")
	}
}
