package store

import (
	"slices"
	"strings"
)

// A player or a guest's visit that has ended is a merged player: the heirs table
// says who stands for it from then on. Its games change owner piece by piece, and
// until they all have, it is also in pending_merges, which reads of games consult.
const (
	// currentID follows an id, given twice, to whoever stands for it today.
	currentID = `COALESCE((SELECT heir FROM heirs WHERE id = ?), ?)`
	// currentOwner is who a row of games belongs to.
	currentOwner = `COALESCE((SELECT target FROM pending_merges WHERE source = owner), owner)`
)

// Merge ends a player or a guest's visit. Its games, keys and rooms go to target,
// as do games that are stored for it later. If target is Nobody, the keys are
// deleted and the games count for everyone's totals only.
func (tx Tx) Merge(source, target int64) error {
	if target == Nobody {
		tx.statements.Erased()
	}
	if err := tx.moveTotals(source, target); err != nil {
		return err
	}
	err := tx.script(
		query(`UPDATE rooms SET host = ? WHERE host = ?`, target, source),
		query(`UPDATE player_keys SET player = ? WHERE player = ?`, target, source),
		query(`DELETE FROM player_keys WHERE player = ?`, Nobody),
		query(`UPDATE heirs SET heir = ? WHERE heir = ?`, target, source),
		query(`INSERT INTO heirs VALUES (?, ?) ON CONFLICT (id) DO NOTHING`, source, target),
		query(`UPDATE pending_merges SET target = ? WHERE target = ?`, target, source),
		query(`INSERT INTO pending_merges VALUES (?, ?) ON CONFLICT (source) DO NOTHING`, source, target),
		query(`DELETE FROM tickets WHERE player = ?`, source),
		query(`DELETE FROM bans WHERE player = ?`, source),
		query(`DELETE FROM players WHERE id = ?`, source),
	)
	if err != nil {
		return err
	}
	return tx.mergePiece(source) // which is all that most players have
}

func (tx Tx) continueMerge() error {
	var source int64
	if err := tx.row(query(`SELECT COALESCE(MIN(source), 0) FROM pending_merges`), &source); err != nil || source == Nobody {
		return err
	}
	return tx.mergePiece(source)
}

func (tx Tx) mergePiece(source int64) error {
	var target, count, last int64
	err := tx.row(query(`SELECT (SELECT target FROM pending_merges WHERE source = ?), COUNT(*), COALESCE(MAX(seq), 0)
		FROM (SELECT seq FROM games WHERE owner = ? ORDER BY owner, seq LIMIT ?) AS piece`, source, source, Piece), &target, &count, &last)
	if err != nil {
		return err
	}
	if source < Nobody { // a guest has no totals for Merge to move
		gained := sums{}
		err := tx.eachGame(query(`owner = ? AND seq <= ? AND seq <= `+lastTallied, source, last), func(g gameTotals) bool {
			gained.credit(target, g)
			return true
		})
		if err != nil {
			return err
		}
		if err := tx.addSums(gained); err != nil {
			return err
		}
	}
	if err := tx.script(query(`UPDATE games SET owner = ? WHERE owner = ? AND seq <= ?`, target, source, last)); err != nil || count == Piece {
		return err
	}
	return tx.script(query(`DELETE FROM pending_merges WHERE source = ?`, source))
}

// ownerIDs lists the ids under which an owner's games are stored.
func (r Reader) ownerIDs(owner int64) ([]int64, error) {
	merged, err := collect(r, query(`SELECT source FROM pending_merges WHERE target = ?`, owner), itself[int64])
	return append(merged, owner), err
}

// moveTotals adds a player's totals to target's. The player's rows stay, empty,
// for the nodes' boards to notice.
func (tx Tx) moveTotals(player, target int64) error {
	if player < Nobody {
		return nil
	}
	if target != Nobody {
		gained, err := tx.totalsOf(player, target)
		if err != nil {
			return err
		}
		if err := tx.addSums(gained); err != nil {
			return err
		}
	}
	if err := tx.script(query(`UPDATE totals SET (`+totalsColumns+`) = (0, 0, 0, 0, 0, 0, 0) WHERE owner = ?`, player)); err != nil {
		return err
	}
	return tx.touchTotals(player)
}

// totalsOf reads a player's rows of totals, as those of another.
func (tx Tx) totalsOf(player, as int64) (sums, error) {
	rows, key := sums{}, totalsKey{owner: as}
	var t Totals
	return rows, tx.each(query(`SELECT cut, mode, slot, `+totalsColumns+` FROM totals WHERE owner = ?`, player),
		func() { rows[key] = t }, t.fields(&key.cut, &key.mode, &key.slot)...)
}

// MoveGames gives to one player those of some games that another owns, and
// counts them. It is for about a Piece of games.
func (tx Tx) MoveGames(ids []string, from, to int64) (moved int, err error) {
	var tallied int64
	if err := tx.row(query(`SELECT `+lastTallied), &tallied); err != nil {
		return 0, err
	}
	gained, lost := sums{}, sums{}
	for chunk := range slices.Chunk(ids, 32) {
		args := []any{from}
		for _, id := range chunk {
			args = append(args, id)
		}
		where := currentOwner + ` = ? AND seq IN (SELECT seq FROM games WHERE id IN (?` + strings.Repeat(", ?", len(chunk)-1) + `))`
		err := tx.eachGame(query(where, args...), func(g gameTotals) bool {
			if g.seq <= tallied {
				gained.credit(to, g)
				lost.credit(g.owner, g)
			}
			moved++
			return true
		})
		if err != nil {
			return 0, err
		}
		if err := tx.script(query(`UPDATE games SET owner = ? WHERE `+where, append([]any{to}, args...)...)); err != nil {
			return 0, err
		}
	}
	if err := tx.addSums(gained); err != nil {
		return 0, err
	}
	return moved, tx.subtractSums(from, lost)
}

// subtractSums takes games that a player no longer owns out of their totals.
func (tx Tx) subtractSums(player int64, lost sums) error {
	before, err := tx.totalsOf(player, player)
	if err != nil {
		return err
	}
	// A maximum cannot be subtracted. Where the longest game has gone, the
	// player's games are read, newest first, until the longest that is left is known.
	after, unread := sums{}, map[totalsKey]int64{}
	for key, gone := range lost {
		t, kept := before[key] // unless its period has been pruned
		if !kept {
			continue
		}
		t = t.minus(gone)
		if gone.MaxGuesses == t.MaxGuesses {
			t.MaxGuesses = 0
			if t.Games > 0 {
				unread[key] = t.Games
			}
		}
		after[key] = t
	}
	owners, err := tx.ownerIDs(player)
	for _, owner := range slices.Backward(owners) {
		if err != nil || len(unread) == 0 {
			break
		}
		err = tx.eachGame(query(`owner = ? AND owner > 0 AND games = 1 AND seq <= `+lastTallied+` ORDER BY seq DESC`, owner), func(g gameTotals) bool {
			for _, key := range g.keys(player) {
				if unread[key] == 0 {
					continue
				}
				after.add(key, Totals{MaxGuesses: g.MaxGuesses})
				unread[key]--
				if unread[key] == 0 || g.MaxGuesses == before[key].MaxGuesses {
					delete(unread, key)
				}
			}
			return len(unread) > 0
		})
	}
	if err != nil {
		return err
	}
	for key := range after {
		err := tx.script(query(`DELETE FROM totals WHERE owner = ? AND cut = ? AND mode = ? AND slot = ?`, player, key.cut, key.mode, key.slot))
		if err != nil {
			return err
		}
	}
	return tx.addSums(after)
}
