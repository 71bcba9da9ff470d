package scores

import (
	"math"

	"guess.example.org/guess/server/store/query"
)

// A player or a guest's visit that has ended is a merged player: the heirs table
// says who stands for it from then on. Its games change owner piece by piece, and
// until they all have, it is also in pending_merges, which reads of games consult.
const (
	// CurrentID follows an id, given twice, to whoever stands for it today.
	CurrentID = `COALESCE((SELECT heir FROM heirs WHERE id = ?), ?)`
	// currentOwner is who a row of games belongs to.
	currentOwner = `COALESCE((SELECT target FROM pending_merges WHERE source = owner), owner)`
)

// MergeScores gives all of source's games and totals to target, as part of a merge.
func (w Writer) MergeScores(source, target int64) error {
	if err := w.mergeResumables(source, target); err != nil {
		return err
	}
	if err := w.moveTotals(source, target); err != nil {
		return err
	}
	err := w.db.Script(
		query.New(`UPDATE pending_merges SET target = ? WHERE target = ?`, target, source),
		query.New(`INSERT INTO pending_merges VALUES (?, ?) ON CONFLICT (source) DO NOTHING`, source, target),
	)
	if err != nil {
		return err
	}
	return w.mergePiece(source) // which is all that most players have
}

// ContinueMerge changes the owner of the next piece of a merged player's games.
func (w Writer) ContinueMerge() error {
	var source int64
	if err := w.db.Row(query.New(`SELECT COALESCE(MIN(source), 0) FROM pending_merges`), &source); err != nil || source == Nobody {
		return err
	}
	return w.mergePiece(source)
}

func (w Writer) mergePiece(source int64) error {
	var target, count, first, last int64
	piece := seqsOf(source, 0, math.MaxInt64, `ASC`, query.Piece)
	err := w.db.Row(query.New(`SELECT COUNT(*), COALESCE(MIN(seq), 0), COALESCE(MAX(seq), 0), (SELECT target FROM pending_merges WHERE source = ?)
		FROM (`+piece.Text+`) AS piece`, append([]any{source}, piece.Args...)...), &count, &first, &last, &target)
	if err != nil {
		return err
	}
	if source < Nobody { // a guest has no totals for Merge to move
		gained := sums{}
		err := w.eachGame(query.New(`owner = ? AND seq BETWEEN ? AND ? AND seq <= `+lastTallied, source, first, last), func(g gameTotals) bool {
			gained.credit(target, g)
			return true
		})
		if err != nil {
			return err
		}
		if err := w.addSums(gained); err != nil {
			return err
		}
	}
	err = w.db.Script(query.New(`UPDATE games SET owner = ? WHERE owner = ? AND seq BETWEEN ? AND ?`, target, source, first, last))
	if err != nil || count == query.Piece {
		return err
	}
	return w.db.Script(query.New(`DELETE FROM pending_merges WHERE source = ?`, source))
}

// ownerIDs lists the ids under which an owner's games are stored.
func (r Reader) ownerIDs(owner int64) ([]int64, error) {
	merged, err := query.Collect(r.db, query.New(`SELECT source FROM pending_merges WHERE target = ?`, owner), query.Itself[int64])
	return append(merged, owner), err
}

// moveTotals adds a player's totals to target's. The player's rows stay, empty,
// for the nodes' boards to notice.
func (w Writer) moveTotals(player, target int64) error {
	if player < Nobody {
		return nil
	}
	if target != Nobody {
		gained, err := w.totalsOf(player, target)
		if err != nil {
			return err
		}
		if err := w.addSums(gained); err != nil {
			return err
		}
	}
	if err := w.db.Script(query.New(`UPDATE totals SET (`+totalsColumns+`) = (0, 0, 0, 0, 0, 0, 0) WHERE owner = ?`, player)); err != nil {
		return err
	}
	return w.TouchTotals(player)
}

// totalsOf reads a player's rows of totals, as those of another.
func (w Writer) totalsOf(player, as int64) (sums, error) {
	rows, key := sums{}, totalsKey{owner: as}
	var t Totals
	return rows, w.db.Each(query.New(`SELECT cut, mode, slot, `+totalsColumns+` FROM totals WHERE owner = ?`, player),
		func() { rows[key] = t }, t.fields(&key.cut, &key.mode, &key.slot)...)
}
