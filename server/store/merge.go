package store

import (
	"guess.example.org/guess/server/store/query"
)

// Merge ends a player or a guest's visit. Its games, keys and rooms go to target,
// as do games that are stored for it later. If target is Nobody, the keys are
// deleted and the games count for everyone's totals only.
func (tx Tx) Merge(source, target int64) error {
	if target == Nobody {
		tx.db.Erased()
	}
	if err := tx.mergeGroups(source, target); err != nil {
		return err
	}
	if err := tx.MergeScores(source, target); err != nil {
		return err
	}
	return tx.db.Script(
		query.New(`UPDATE rooms SET host = ? WHERE host = ?`, target, source),
		query.New(`UPDATE player_keys SET player = ? WHERE player = ?`, target, source),
		query.New(`DELETE FROM player_keys WHERE player = ?`, Nobody),
		query.New(`UPDATE heirs SET heir = ? WHERE heir = ?`, target, source),
		query.New(`INSERT INTO heirs VALUES (?, ?) ON CONFLICT (id) DO NOTHING`, source, target),
		query.New(`DELETE FROM tickets WHERE player = ?`, source),
		query.New(`DELETE FROM bans WHERE player = ?`, source),
		query.New(`DELETE FROM players WHERE id = ?`, source),
	)
}
