package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store/query"
)

// A Room is what a tournament starts from. The rest is its events.
type Room struct {
	Code      string
	Host      int64
	Settings  tournament.Settings
	Seed      tournament.Seed
	Finished  bool
	CreatedAt int64
}

// AddRoom reports false if the code is taken.
func (tx Tx) AddRoom(room Room) (bool, error) {
	settings, err := json.Marshal(room.Settings)
	if err != nil {
		return false, err
	}
	var deleting bool
	if err := tx.db.Row(query.New(`SELECT TRUE FROM deleted_rooms WHERE code = ?`, room.Code), &deleting); err != nil || deleting {
		return false, err
	}
	if err := tx.db.Script(endCare(room.Host)); err != nil {
		return false, err
	}
	return tx.db.Change(query.New(`INSERT INTO rooms VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT (code) DO NOTHING`,
		room.Code, room.Host, string(settings), room.Seed, room.CreatedAt))
}

// Room finds a room. Its Code is empty if there is none.
func (r Reader) Room(code string) (room Room, err error) {
	var settings []byte
	err = r.db.Row(query.New(`SELECT code, host, settings, seed, finished, created_at FROM rooms WHERE code = ?`, code),
		&room.Code, &room.Host, &settings, &room.Seed, &room.Finished, &room.CreatedAt)
	if err == nil && room.Code != "" {
		err = json.Unmarshal(settings, &room.Settings)
	}
	return room, err
}

// OpenRoomsOf lists the codes of a host's unfinished rooms, newest first.
func (r Reader) OpenRoomsOf(host int64) ([]string, error) {
	return query.Collect(r.db, query.New(`SELECT code FROM rooms WHERE finished = 0 AND host = ? ORDER BY created_at DESC`, host), query.Itself[string])
}

// LastRoomOf is the code of a host's newest open room, or else of their newest
// finished one. It is empty if they have none.
func (r Reader) LastRoomOf(host int64) (code string, err error) {
	err = r.db.Row(query.New(`SELECT code FROM rooms WHERE host = ? ORDER BY finished, created_at DESC LIMIT 1`, host), &code)
	return code, err
}

// OpenRooms lists the codes of the unfinished rooms in which the last thing
// happened between two times.
func (r Reader) OpenRooms(from, to time.Time) ([]string, error) {
	return query.Collect(r.db, query.New(`SELECT code FROM rooms WHERE finished = 0 AND
		COALESCE((SELECT at FROM room_events WHERE room = code ORDER BY seq DESC LIMIT 1), created_at) BETWEEN ? AND ?`,
		from.UnixMilli(), to.UnixMilli()), query.Itself[string])
}

// EventPage is the most events that EventsAfter returns.
const EventPage = 1000

// EventsAfter returns the page of a room's events that follows the first few.
func (r Reader) EventsAfter(code string, after int) (events []tournament.Event, err error) {
	var body []byte
	var damage error
	err = r.db.Each(query.New(`SELECT body FROM room_events WHERE room = ? AND seq > ? AND seq <= ? ORDER BY seq`, code, after, after+EventPage), func() {
		var event tournament.Event
		damage = errors.Join(damage, json.Unmarshal(body, &event))
		events = append(events, event)
	}, &body)
	return events, errors.Join(err, damage)
}

// AddEvents appends to a room's events, of which there must be exactly after.
func (tx Tx) AddEvents(code string, after int, events []tournament.Event) error {
	var stored int
	if err := tx.db.Row(query.New(`SELECT seq FROM room_events WHERE room = ? ORDER BY seq DESC LIMIT 1`, code), &stored); err != nil {
		return err
	}
	if stored != after {
		return fmt.Errorf("room %s has %d events in the database, where this node knows of %d", code, stored, after)
	}
	args := make([]any, 0, 4*len(events))
	var seats []any
	for i, event := range events {
		body, err := json.Marshal(event)
		if err != nil {
			return err
		}
		args = append(args, code, int64(after+i+1), event.At, string(body))
		if event.Kind == tournament.Sit {
			seats = append(seats, int64(event.Player), code)
		}
	}
	if err := tx.db.Insert(`INSERT INTO open_seats`, `(?, ?)`, `ON CONFLICT (player, room) DO NOTHING`, seats); err != nil {
		return err
	}
	return tx.db.Insert(`INSERT INTO room_events`, `(?, ?, ?, ?)`, ``, args)
}

// SharedRoom is the code of an unfinished room in which both players have sat, or empty.
func (r Reader) SharedRoom(a, b int64) (code string, err error) {
	if a == Nobody || b == Nobody { // into whom all forgotten players are merged
		return "", nil
	}
	const roomsOf = `SELECT room FROM open_seats WHERE player IN (SELECT id FROM heirs WHERE heir = ? UNION SELECT ?)`
	err = r.db.Row(query.New(roomsOf+` INTERSECT `+roomsOf, a, a, b, b), &code)
	return code, err
}

// FinishRoom marks a room as finished with its results pending, and reports false
// if it was finished already.
func (tx Tx) FinishRoom(code string) (bool, error) {
	if first, err := tx.db.Change(query.New(`UPDATE rooms SET finished = 1 WHERE code = ? AND finished = 0`, code)); !first || err != nil {
		return false, err
	}
	return true, tx.db.Script(
		query.New(`DELETE FROM open_seats WHERE room = ?`, code),
		query.New(`INSERT INTO pending_results VALUES (?, 0, 0) ON CONFLICT (room) DO NOTHING`, code),
	)
}

// PendingResults reports whether a finished room has plays that are not yet stored
// as games, and returns the position of the next.
func (r Reader) PendingResults(code string) (next int, pending bool, err error) {
	err = r.db.Row(query.New(`SELECT next_play, TRUE FROM pending_results WHERE room = ?`, code), &next, &pending)
	return next, pending, err
}

// AdvanceResults notes that a piece of a room's plays is being stored, which may be
// the last. It reports false if another node has stored that piece.
func (tx Tx) AdvanceResults(code string, from, to int, last bool, now time.Time) (bool, error) {
	if last {
		return tx.db.Change(query.New(`DELETE FROM pending_results WHERE room = ? AND next_play = ?`, code, from))
	}
	return tx.db.Change(query.New(`UPDATE pending_results SET next_play = ?, stored_at = ? WHERE room = ? AND next_play = ?`, to, now.UnixMilli(), code, from))
}

// StalledResults lists the rooms with pending results of which no piece has been stored since a time.
func (r Reader) StalledResults(since time.Time) ([]string, error) {
	return query.Collect(r.db, query.New(`SELECT room FROM pending_results WHERE stored_at < ?`, since.UnixMilli()), query.Itself[string])
}

// DeleteRoom removes a finished room. CatchUp deletes its events.
func (tx Tx) DeleteRoom(code string) error {
	return tx.db.Script(
		query.New(`INSERT INTO deleted_rooms SELECT code FROM rooms WHERE code = ?`, code),
		query.New(`DELETE FROM rooms WHERE code = ?`, code),
		query.New(`DELETE FROM group_rooms WHERE room = ?`, code),
	)
}

func (tx Tx) continueRoomDeletion() error {
	var code string
	if err := tx.db.Row(query.New(`SELECT code FROM deleted_rooms LIMIT 1`), &code); err != nil {
		return err
	}
	if more, err := tx.db.Change(query.DeletePiece(`room_events`, `room, seq`, `room = ?`, code)); more || err != nil {
		return err
	}
	return tx.db.Script(query.New(`DELETE FROM deleted_rooms WHERE code = ?`, code))
}
