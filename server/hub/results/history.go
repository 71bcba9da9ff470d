package results

import (
	"iter"

	"guess.example.org/guess/server/store/scores"
)

// Games yields stored games, oldest first, or an error and then no more.
type Games = iter.Seq2[scores.Game, error]

// History yields all of an owner's games.
func (t *Totals) History(owner int64) Games {
	return pages(func(after int64) ([]scores.Game, error) { return t.store.GamesOfAfter(owner, after) })
}

// AllGames yields every stored game.
func (t *Totals) AllGames() Games { return pages(t.store.GamesAfter) }

func pages(next func(after int64) ([]scores.Game, error)) Games {
	return func(yield func(scores.Game, error) bool) {
		for after := int64(0); ; {
			page, err := next(after)
			if err != nil {
				yield(scores.Game{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, g := range page {
				if !yield(g, nil) {
					return
				}
				after = g.Seq
			}
		}
	}
}
