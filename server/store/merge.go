package store

import "math"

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
	if err := tx.mergeResumables(source, target); err != nil {
		return err
	}
	if err := tx.moveTotals(source, target); err != nil {
		return err
	}
	if err := tx.mergeGroups(source, target); err != nil {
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
	var target, count, first, last int64
	piece := seqsOf(source, 0, math.MaxInt64, `ASC`, Piece)
	err := tx.row(query(`SELECT COUNT(*), COALESCE(MIN(seq), 0), COALESCE(MAX(seq), 0), (SELECT target FROM pending_merges WHERE source = ?)
		FROM (`+piece.text+`) AS piece`, append([]any{source}, piece.args...)...), &count, &first, &last, &target)
	if err != nil {
		return err
	}
	if source < Nobody { // a guest has no totals for Merge to move
		gained := sums{}
		err := tx.eachGame(query(`owner = ? AND seq BETWEEN ? AND ? AND seq <= `+lastTallied, source, first, last), func(g gameTotals) bool {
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
	err = tx.script(query(`UPDATE games SET owner = ? WHERE owner = ? AND seq BETWEEN ? AND ?`, target, source, first, last))
	if err != nil || count == Piece {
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
