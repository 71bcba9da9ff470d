package hub

import (
	"iter"

	"guess.example.org/guess/server/store"
)

// Games yields stored games, oldest first, or an error and then no more.
type Games = iter.Seq2[store.Game, error]

// History yields all of the visitor's games.
func (v *Visitor) History() Games {
	owner := v.owner()
	return pages(func(after int64) ([]store.Game, error) { return v.hub.store.GamesOfAfter(owner, after) })
}

// LatestGames returns the visitor's last games, newest first.
func (v *Visitor) LatestGames(count int) ([]store.Game, error) {
	return v.hub.store.LatestGames(v.owner(), count)
}

func pages(next func(after int64) ([]store.Game, error)) Games {
	return func(yield func(store.Game, error) bool) {
		for after := int64(0); ; {
			page, err := next(after)
			if err != nil {
				yield(store.Game{}, err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, g := range page {
				if after = g.Seq; !yield(g, nil) {
					return
				}
			}
		}
	}
}
