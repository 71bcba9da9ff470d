package store

import (
	"time"

	"guess.example.org/guess/server/store/query"
)

// BroadcastKind says what a broadcast is about.
type BroadcastKind string

// The kinds of broadcast.
const (
	Announcement  BroadcastKind = "announcement"
	Kick          BroadcastKind = "kick"   // of Player, or of the session in Text
	LoggedOut     BroadcastKind = "logout" // of the browser whose token has the hash in Text
	BansChanged   BroadcastKind = "bans"
	PlayerChanged BroadcastKind = "player" // renamed, merged or forgotten
)

// A Broadcast is something that every node must act on. Its table is called news.
type Broadcast struct {
	Seq    int64
	Kind   BroadcastKind
	Player int64
	Text   string
	// At is set by the store.
	At int64
}

// LastBroadcast is the Seq of the latest broadcast.
func (r Reader) LastBroadcast() (seq int64, err error) {
	err = r.db.Row(query.New(`SELECT COALESCE(MAX(seq), 0) FROM news`), &seq)
	return seq, err
}

// BroadcastsAfter returns the broadcasts since a Seq, in order.
func (r Reader) BroadcastsAfter(seq int64) ([]Broadcast, error) {
	return query.Collect(r.db, query.New(`SELECT seq, kind, player, text, at FROM news WHERE seq > ? ORDER BY seq`, seq),
		func(b *Broadcast) []any { return []any{&b.Seq, &b.Kind, &b.Player, &b.Text, &b.At} })
}

// AddBroadcast stores a broadcast under the next Seq.
func (tx Tx) AddBroadcast(broadcast Broadcast, now time.Time) error {
	return tx.db.Script(query.New(`INSERT INTO news VALUES ((SELECT COALESCE(MAX(seq), 0) + 1 FROM news), ?, ?, ?, ?)`,
		broadcast.Kind, broadcast.Player, broadcast.Text, now.UnixMilli()))
}

// TouchNode says that a node is alive, and reports false if it is not listed.
func (tx Tx) TouchNode(id string, now time.Time) (bool, error) {
	return tx.db.Change(query.New(`UPDATE nodes SET seen_at = ? WHERE id = ?`, now.UnixMilli(), id))
}

// SetNode lists a node as alive, with its sessions.
func (tx Tx) SetNode(id string, sessions []byte, now time.Time) error {
	return tx.db.Script(query.New(`INSERT INTO nodes VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at, sessions = excluded.sessions`, id, now.UnixMilli(), string(sessions)))
}

// DeleteNode takes a node off the list.
func (tx Tx) DeleteNode(id string) error {
	return tx.db.Script(query.New(`DELETE FROM nodes WHERE id = ?`, id))
}

// Node returns when a node was last seen, and its sessions then.
func (r Reader) Node(id string) (seen time.Time, sessions []byte, err error) {
	var seenAt int64
	err = r.db.Row(query.New(`SELECT seen_at, sessions FROM nodes WHERE id = ?`, id), &seenAt, &sessions)
	return time.UnixMilli(seenAt), sessions, err
}

// SessionsElsewhere returns the sessions of each other node seen since a time.
func (r Reader) SessionsElsewhere(id string, since time.Time) ([][]byte, error) {
	return query.Collect(r.db, query.New(`SELECT sessions FROM nodes WHERE id <> ? AND seen_at >= ?`, id, since.UnixMilli()), query.Itself[[]byte])
}
