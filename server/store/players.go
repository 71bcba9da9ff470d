package store

import (
	"time"

	"guess.example.org/guess/server/store/query"
	"guess.example.org/guess/server/store/scores"
)

// A Player is somebody with a name. The zero Player is nobody, which is also
// what a look-up returns when it finds none.
type Player struct {
	ID   int64
	Name string
	// Passcode is a salted hash, or empty.
	Passcode string
}

// A Name is a player's name, and the key that names which count as the same share.
type Name struct{ Text, Key string }

// A Key is an SSH key of a player.
type Key struct {
	Fingerprint string
	AddedAt     int64
}

// TicketKind says what a ticket is good for.
type TicketKind string

// The kinds of ticket.
const (
	LinkTicket    TicketKind = "link"
	BrowserTicket TicketKind = "browser"
	// RetryTicket lets a browser ask again for a player that it has just made.
	RetryTicket TicketKind = "retry"
)

func (r Reader) player(where string, args ...any) (Player, error) {
	var p Player
	err := r.db.Row(query.New(`SELECT id, name, passcode FROM players WHERE `+where, args...), &p.ID, &p.Name, &p.Passcode)
	return p, err
}

// Player finds a player, or the one that it was merged into.
func (r Reader) Player(id int64) (Player, error) { return r.player(`id = `+scores.CurrentID, id, id) }

// PlayerNamed finds a player by name.
func (r Reader) PlayerNamed(name Name) (Player, error) { return r.player(`name_key = ?`, name.Key) }

// PlayerWithKey finds the player that an SSH key belongs to.
func (r Reader) PlayerWithKey(fingerprint string) (Player, error) {
	return r.player(`id = (SELECT player FROM player_keys WHERE fingerprint = ?)`, fingerprint)
}

// PlayerWithTicket finds the player of a ticket that has not expired.
func (r Reader) PlayerWithTicket(kind TicketKind, hash string, now time.Time) (Player, error) {
	return r.player(`id = (SELECT player FROM tickets WHERE hash = ? AND kind = ? AND expires_at > ?)`, hash, kind, now.UnixMilli())
}

// PlayerWithToken finds the player of a BrowserTicket, and whether they have a RetryTicket too.
func (r Reader) PlayerWithToken(hash string, now time.Time) (p Player, retry bool, err error) {
	err = r.db.Row(query.New(`SELECT id, name, passcode, EXISTS (SELECT 1 FROM tickets WHERE player = id AND kind = ?) FROM players
		WHERE id = (SELECT player FROM tickets WHERE hash = ? AND kind = ? AND expires_at > ?)`,
		RetryTicket, hash, BrowserTicket, now.UnixMilli()), &p.ID, &p.Name, &p.Passcode, &retry)
	return p, retry, err
}

// Keys lists a player's keys, oldest first.
func (r Reader) Keys(player int64) ([]Key, error) {
	return query.Collect(r.db, query.New(`SELECT fingerprint, added_at FROM player_keys WHERE player = ? ORDER BY added_at, fingerprint`, player),
		func(k *Key) []any { return []any{&k.Fingerprint, &k.AddedAt} })
}

// AddPlayer makes a player, or returns nobody if the name is taken. Ids rise,
// and one that was in use is never given again. They keep up with the clock, so
// that this also holds for the ids that a restore or a failover has lost.
func (tx Tx) AddPlayer(name Name, passcode string, now time.Time) (Player, error) {
	var last, lastGone int64
	err := tx.db.Row(query.New(`SELECT (SELECT COALESCE(MAX(id), 0) FROM players), (SELECT COALESCE(MAX(id), 0) FROM heirs)`), &last, &lastGone)
	if err != nil {
		return Player{}, err
	}
	p := Player{ID: max(last, lastGone, now.UnixMilli()) + 1, Name: name.Text, Passcode: passcode}
	added, err := tx.db.Change(query.New(`INSERT INTO players VALUES (?, ?, ?, ?, ?) ON CONFLICT (name_key) DO NOTHING`,
		p.ID, name.Text, name.Key, passcode, now.UnixMilli()))
	if !added {
		return Player{}, err
	}
	return p, err
}

// Rename reports false if another player has the name.
func (tx Tx) Rename(player int64, name Name) (bool, error) {
	renamed, err := tx.db.Change(query.New(`UPDATE players SET name = ?, name_key = ? WHERE id = ?
		AND NOT EXISTS (SELECT 1 FROM players WHERE name_key = ? AND id <> ?)`, name.Text, name.Key, player, name.Key, player))
	if !renamed {
		return false, err
	}
	return true, tx.TouchTotals(player)
}

// SetPasscode replaces a player's passcode, and with it all of their tickets.
func (tx Tx) SetPasscode(player int64, passcode string) error {
	return tx.db.Script(
		query.New(`UPDATE players SET passcode = ? WHERE id = ?`, passcode, player),
		query.New(`DELETE FROM tickets WHERE player = ?`, player),
	)
}

// AddKey gives a player a key that belongs to nobody.
func (tx Tx) AddKey(player int64, fingerprint string, now time.Time) error {
	return tx.db.Script(endCare(player), query.New(`INSERT INTO player_keys VALUES (?, ?, ?)`, fingerprint, player, now.UnixMilli()))
}

// DeleteKey takes a key from its player, and the link codes with which it could come back.
func (tx Tx) DeleteKey(fingerprint string) error {
	return tx.db.Script(
		query.New(`DELETE FROM tickets WHERE kind = ? AND player = (SELECT player FROM player_keys WHERE fingerprint = ?)`, LinkTicket, fingerprint),
		query.New(`DELETE FROM player_keys WHERE fingerprint = ?`, fingerprint),
	)
}

// AddTicket stores a ticket. Of a player's tickets of that kind, only the
// newest few stay.
func (tx Tx) AddTicket(kind TicketKind, hash string, player int64, expires time.Time) error {
	return tx.db.Script(
		query.New(`DELETE FROM tickets WHERE player = ? AND kind = ? AND hash NOT IN
			(SELECT hash FROM tickets WHERE player = ? AND kind = ? ORDER BY expires_at DESC LIMIT 9)`, player, kind, player, kind),
		query.New(`INSERT INTO tickets VALUES (?, ?, ?, ?)`, hash, kind, player, expires.UnixMilli()),
	)
}

// DeleteTicket makes a ticket worthless.
func (tx Tx) DeleteTicket(hash string) error {
	return tx.db.Script(query.New(`DELETE FROM tickets WHERE hash = ?`, hash))
}

// DeleteTickets makes a player's tickets of one kind worthless.
func (tx Tx) DeleteTickets(kind TicketKind, player int64) error {
	return tx.db.Script(query.New(`DELETE FROM tickets WHERE player = ? AND kind = ?`, player, kind))
}

// Merged reports whether a player or a guest's visit has ended in a Merge.
func (r Reader) Merged(owner int64) (merged bool, err error) {
	err = r.db.Row(query.New(`SELECT EXISTS (SELECT 1 FROM heirs WHERE id = ?)`, owner), &merged)
	return merged, err
}
