package store

import (
	"encoding/json"
	"errors"
	"time"

	"guess.example.org/guess/server/store/query"
)

// A Group is a class or a club. Its Code is empty if a look-up found none.
type Group struct {
	Code, Title string
	// Question is put to each member once, unless it is empty.
	Question  string
	Owner     int64
	OwnerName string
	Locked    bool
}

// groups never finds a deleted group, since no player owns it.
func (r Reader) groups(where string, args ...any) ([]Group, error) {
	return query.Collect(r.db, query.New(`SELECT code, title, question, owner, name, locked FROM player_groups JOIN players ON id = owner
		WHERE `+where+` ORDER BY player_groups.created_at DESC, code`, args...),
		func(g *Group) []any { return []any{&g.Code, &g.Title, &g.Question, &g.Owner, &g.OwnerName, &g.Locked} })
}

// Group finds a group by its code.
func (r Reader) Group(code string) (Group, error) { return query.First(r.groups(`code = ?`, code)) }

// GroupOfRoom finds the group for whose season a room counts.
func (r Reader) GroupOfRoom(room string) (Group, error) {
	return query.First(r.groups(`code = (SELECT group_code FROM group_rooms WHERE room = ?)`, room))
}

// GroupsOf lists the groups that a player owns or is a member of, newest first.
func (r Reader) GroupsOf(player int64) ([]Group, error) {
	return r.groups(`code IN (SELECT code FROM player_groups WHERE owner = ?
		UNION SELECT group_code FROM members WHERE player = ? AND removed = 0)`, player, player)
}

// RoomsOf lists the newest few of the rooms that a player hosts, and of the
// unfinished ones that they have sat in. Open rooms come first. It leaves out seeds.
func (r Reader) RoomsOf(player int64, count int) (rooms []Room, err error) {
	var room Room
	var settings []byte
	var damage error
	err = r.db.Each(query.New(`SELECT code, host, settings, finished, created_at FROM rooms WHERE code IN (
			SELECT code FROM (SELECT code FROM rooms WHERE host = ? ORDER BY created_at DESC LIMIT ?) AS hosted
			UNION SELECT room FROM open_seats WHERE player IN (SELECT id FROM heirs WHERE heir = ? UNION SELECT ?))
		ORDER BY finished, created_at DESC LIMIT ?`, player, count, player, player, count), func() {
		listed := room
		damage = errors.Join(damage, json.Unmarshal(settings, &listed.Settings))
		rooms = append(rooms, listed)
	}, &room.Code, &room.Host, &settings, &room.Finished, &room.CreatedAt)
	return rooms, errors.Join(err, damage)
}

// AddGroup reports false if the code is taken.
func (tx Tx) AddGroup(g Group, now time.Time) (bool, error) {
	if err := tx.db.Script(endCare(g.Owner)); err != nil {
		return false, err
	}
	return tx.db.Change(query.New(`INSERT INTO player_groups VALUES (?, ?, ?, ?, 0, ?) ON CONFLICT (code) DO NOTHING`,
		g.Code, g.Owner, g.Title, g.Question, now.UnixMilli()))
}

// LockGroup says whether a group refuses new members.
func (tx Tx) LockGroup(code string, locked bool) error {
	return tx.db.Script(query.New(`UPDATE player_groups SET locked = ? WHERE code = ?`, query.Bit(locked), code))
}

// DeleteGroup ends a group at once. CatchUp deletes the rest of a large one's rows.
func (tx Tx) DeleteGroup(code string) error {
	if err := tx.db.Script(query.New(`UPDATE player_groups SET owner = ? WHERE code = ?`, Nobody, code)); err != nil {
		return err
	}
	return tx.continueGroupDeletion()
}

func (tx Tx) continueGroupDeletion() error {
	var code string
	if err := tx.db.Row(query.New(`SELECT code FROM player_groups WHERE owner = ? LIMIT 1`, Nobody), &code); err != nil || code == "" {
		return err
	}
	tx.db.Erased()
	const rowsLeft = ` WHERE group_code = code)`
	return tx.db.Script(
		query.DeletePiece(`members`, `group_code, player`, `group_code = ?`, code),
		query.DeletePiece(`member_totals`, `group_code, player, mode`, `group_code = ?`, code),
		query.DeletePiece(`group_rooms`, `room`, `group_code = ?`, code),
		query.New(`DELETE FROM player_groups WHERE code = ? AND NOT EXISTS (SELECT 1 FROM members`+rowsLeft+`
			AND NOT EXISTS (SELECT 1 FROM member_totals`+rowsLeft+` AND NOT EXISTS (SELECT 1 FROM group_rooms`+rowsLeft, code),
	)
}

// Points are what one room gave each player for the season.
type Points map[int64]int

// AddGroupRoom has a room count for a group's season.
func (tx Tx) AddGroupRoom(group, room string) error {
	return tx.db.Script(query.New(`INSERT INTO group_rooms VALUES (?, ?, '')`, room, group))
}

// CountGroupRooms is how many rooms a group has had.
func (r Reader) CountGroupRooms(group string) (count int, err error) {
	err = r.db.Row(query.New(`SELECT COUNT(*) FROM group_rooms WHERE group_code = ?`, group), &count)
	return count, err
}

// RoomsWithoutPoints lists a group's rooms for which SetPoints is still due.
func (r Reader) RoomsWithoutPoints(group string) ([]string, error) {
	return query.Collect(r.db, query.New(`SELECT room FROM group_rooms WHERE group_code = ? AND points = ''`, group), query.Itself[string])
}

// SetPoints keeps a finished room's points, so that the season reads no events.
func (tx Tx) SetPoints(room string, points Points) error {
	text, err := json.Marshal(points)
	if err != nil {
		return err
	}
	return tx.db.Script(query.New(`UPDATE group_rooms SET points = ? WHERE room = ?`, string(text), room))
}

// EachNight visits the points of each of a group's rooms, by who its players are
// today. Of two who have merged since, the better counts. Visit must not query.
func (r Reader) EachNight(group string, visit func(Points)) error {
	merged := map[int64]int64{}
	var old, current int64
	err := r.db.Each(query.New(`SELECT id, heir FROM members JOIN heirs ON heir = player WHERE group_code = ? AND id > 0`, group),
		func() { merged[old] = current }, &old, &current)
	if err != nil {
		return err
	}
	var text []byte
	var damage error
	err = r.db.Each(query.New(`SELECT points FROM group_rooms WHERE group_code = ? AND points <> ''`, group), func() {
		var night Points
		damage = errors.Join(damage, json.Unmarshal(text, &night))
		for old, current := range merged {
			if points, played := night[old]; played {
				night[current] = max(night[current], points)
				delete(night, old)
			}
		}
		visit(night)
	}, &text)
	return errors.Join(err, damage)
}
