package scores

import (
	"math"
	"slices"
	"strings"

	"guess.example.org/guess/server/store/query"
)

// MoveGames gives to one player those of some games that another owns, and
// counts them. It is for about a Piece of games.
func (w Writer) MoveGames(ids []string, from, to int64) (moved int, err error) {
	if err := w.db.Script(Recount(from), Recount(to)); err != nil {
		return 0, err
	}
	gained, lost := sums{}, sums{}
	for chunk := range slices.Chunk(ids, 32) {
		args := []any{from}
		for _, id := range chunk {
			args = append(args, id)
		}
		where := currentOwner + ` = ? AND seq IN (SELECT seq FROM games WHERE id IN (?` + strings.Repeat(", ?", len(chunk)-1) + `))`
		err := w.eachGame(query.New(where, args...), func(g gameTotals) bool {
			if g.tallied {
				gained.credit(to, g)
				lost.credit(g.owner, g)
			}
			moved++
			return true
		})
		if err != nil {
			return 0, err
		}
		if err := w.db.Script(query.New(`UPDATE games SET owner = ? WHERE `+where, append([]any{to}, args...)...)); err != nil {
			return 0, err
		}
	}
	if err := w.addSums(gained); err != nil {
		return 0, err
	}
	return moved, w.subtractSums(from, lost)
}

// subtractSums takes games that a player no longer owns out of their totals.
func (w Writer) subtractSums(player int64, lost sums) error {
	rows, err := w.totalsOf(player, player)
	if err != nil {
		return err
	}
	changed := sums{}
	for key, gone := range lost {
		if t, kept := rows[key]; kept { // unless its period has been pruned
			rows[key] = t.minus(gone)
			changed[key] = rows[key]
		}
	}
	// A maximum cannot be subtracted. Where the longest game has gone, the
	// histogram gives a ceiling, and the games themselves the rest.
	searches := map[totalsKey]*search{}
	for key, t := range changed {
		if lost[key].MaxGuesses == t.MaxGuesses {
			ceiling := min(t.MaxGuesses, rows.ceiling(player, key.mode))
			t.MaxGuesses = 0
			switch {
			case t.Games == 0:
			case key.cut == bucketCut && key.slot < Buckets-1, key.cut == string(AllTime) && ceiling < Buckets-1:
				t.MaxGuesses = ceiling
			default:
				searches[key] = &search{unread: t.Games, ceiling: ceiling}
			}
			changed[key] = t
		}
		err := w.db.Script(query.New(`DELETE FROM totals WHERE owner = ? AND cut = ? AND mode = ? AND slot = ?`, player, key.cut, key.mode, key.slot))
		if err != nil {
			return err
		}
	}
	if err := w.findLongest(player, searches, changed); err != nil {
		return err
	}
	return w.addSums(changed)
}

// ceiling is the most guesses that a won game can have, by a player's histogram.
func (s sums) ceiling(player int64, mode string) int64 {
	for bucket := int64(Buckets - 1); bucket > 0; bucket-- {
		if t := s[totalsKey{player, bucketCut, mode, bucket}]; t.Games > 0 {
			return t.MaxGuesses
		}
	}
	return 0
}

// A search for the longest game of a row of totals ends when none is unread, or
// one has reached the ceiling.
type search struct{ unread, ceiling int64 }

// findLongest reads a player's games, newest first, until each search has ended.
func (w Writer) findLongest(player int64, searches map[totalsKey]*search, found sums) error {
	owners, err := w.read.ownerIDs(player)
	for _, owner := range owners {
		for before, more := int64(math.MaxInt64), owner > Nobody; more && len(searches) > 0 && err == nil; {
			page := seqsOf(owner, 0, before, `DESC`, query.Piece)
			more = false
			err = w.eachGame(query.New(`seq IN (`+page.Text+`)`, page.Args...), func(g gameTotals) bool {
				before, more = min(before, g.seq), true
				for _, key := range g.keys(player) {
					s := searches[key]
					if s == nil || !g.tallied || g.Games == 0 {
						continue
					}
					found.add(key, Totals{MaxGuesses: g.MaxGuesses})
					s.unread--
					if s.unread == 0 || g.MaxGuesses == s.ceiling {
						delete(searches, key)
					}
				}
				return true
			})
		}
	}
	return err
}
