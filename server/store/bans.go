package store

import (
	"guess.example.org/guess/server/store/query"
)

// A Ban shuts out a player or a network, never both.
type Ban struct {
	Player  int64
	Network string
	// EndsAt is 0 for never.
	EndsAt int64
}

// Bans lists the bans, some of which may have ended.
func (r Reader) Bans() ([]Ban, error) {
	return query.Collect(r.db, query.New(`SELECT player, network, ends_at FROM bans ORDER BY network, player`),
		func(b *Ban) []any { return []any{&b.Player, &b.Network, &b.EndsAt} })
}

// SetBan adds a ban, or changes its end.
func (tx Tx) SetBan(ban Ban) error {
	return tx.db.Script(query.New(`INSERT INTO bans VALUES (?, ?, ?) ON CONFLICT (player, network) DO UPDATE SET ends_at = excluded.ends_at`,
		ban.Player, ban.Network, ban.EndsAt))
}

// DeleteBan reports false if there was no such ban.
func (tx Tx) DeleteBan(ban Ban) (bool, error) {
	return tx.db.Change(query.New(`DELETE FROM bans WHERE player = ? AND network = ?`, ban.Player, ban.Network))
}
