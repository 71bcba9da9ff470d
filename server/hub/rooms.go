package hub

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

const (
	maxOpenRooms = 5
	// roomLife is how long an unfinished room lasts in which nothing happens.
	roomLife = 24 * time.Hour
	// roomLinger is how long a node keeps a room in memory that nobody on it uses.
	roomLinger = 30 * time.Second
)

// roomList is the rooms that this node has in memory.
type roomList struct {
	loading singleflight.Group

	mu     sync.Mutex // also guards each room's users and unusedSince
	loaded map[string]*Room
}

func (l *roomList) all() []*Room {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.loaded))
}

// use returns a room that is in memory, and keeps it there until its Close.
func (l *roomList) use(code string) *Room {
	l.mu.Lock()
	defer l.mu.Unlock()
	room := l.loaded[code]
	if room != nil {
		room.users++
	}
	return room
}

// heard has a room read what another node has added.
func (l *roomList) heard(code string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room := l.loaded[code]; room != nil {
		room.behind.Store(true)
		nudge(room.wake)
	}
}

// retire drops a room that has stood still and unused for long enough.
func (l *roomList) retire(room *Room) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room.users > 0 || time.Since(room.unusedSince) < roomLinger {
		return false
	}
	delete(l.loaded, room.Code)
	return true
}

// Host makes a room, and returns its code.
func (v *Visitor) Host(settings tournament.Settings) (code string, err error) {
	h := v.hub
	if err := settings.Check(); err != nil {
		return "", err
	}
	err = v.manage(func(tx store.Tx, host store.Player) error {
		open, err := tx.OpenRoomsOf(host.ID)
		switch {
		case err != nil:
			return err
		case len(open) >= maxOpenRooms:
			h.metrics.Refused("open_rooms")
			return refuse("You have %d open rooms, the most allowed: %s.\nEnd one first: room CODE end", len(open), strings.Join(open, ", "))
		case !h.allow(v.asker.Addr, newRooms):
			return Refusal("Your address has made too many rooms this hour. Try again later.")
		}
		room := store.Room{Host: host.ID, Settings: settings, Seed: tournament.Seed(rand.Text()), CreatedAt: h.store.Now().UnixMilli()}
		for added := false; !added && err == nil; {
			room.Code = randomText(roomAlphabet, roomCodeLength)
			added, err = tx.AddRoom(room)
		}
		code = room.Code
		return err
	})
	return code, err
}

// HostedRoom is the code of the room that the visitor hosts or last hosted, if any.
func (v *Visitor) HostedRoom() (string, error) { return v.hub.store.LastRoomOf(v.owner()) }

// OpenRoom is Hub.OpenRoom for a session.
func (v *Visitor) OpenRoom(code string) (*Room, error) {
	return v.hub.OpenRoom(v.client.Context(), &v.asker, code)
}

// OpenRoom finds a room by its code as typed. The caller must Close it. A wrong
// code is slow to get its ErrNoSuchRoom.
func (h *Hub) OpenRoom(ctx context.Context, asker *Asker, code string) (room *Room, err error) {
	err = h.tryCode(ctx, asker, ErrNoSuchRoom, func() (err error) {
		room, err = h.openRoom(RoomCode(code))
		return err
	})
	return room, err
}

func (h *Hub) openRoom(code string) (*Room, error) {
	if room := h.rooms.use(code); room != nil {
		if h.store.Shared() { // so that every node gives the same answer
			_, err := within(func() (struct{}, error) { return struct{}{}, room.sync() })
			h.report("reading a room", err)
		}
		return room, nil
	}
	// One load at a time: a hall of players comes back at once after a restart.
	_, err, _ := h.rooms.loading.Do(code, func() (any, error) { return nil, h.loadRoom(code) })
	if err != nil {
		return nil, err
	}
	if room := h.rooms.use(code); room != nil {
		return room, nil
	}
	return nil, errShuttingDown
}

func (h *Hub) loadRoom(code string) error {
	if room := h.rooms.use(code); room != nil { // by the load just before this one
		room.Close()
		return nil
	}
	stored, err := h.store.Room(code)
	if err != nil {
		return err
	}
	if stored.Code == "" {
		return ErrNoSuchRoom
	}
	room, err := newRoom(h, stored)
	if err != nil {
		return err
	}
	h.rooms.mu.Lock()
	defer h.rooms.mu.Unlock()
	if h.rooms.loaded[code] == nil && h.ctx.Err() == nil {
		h.rooms.loaded[code], room.unusedSince = room, time.Now()
		h.workers.Go(room.serve)
	}
	return nil
}

// Close gives the room back.
func (r *Room) Close() {
	r.hub.rooms.mu.Lock()
	defer r.hub.rooms.mu.Unlock()
	r.users--
	r.unusedSince = time.Now()
}

// adoptRooms serves the rooms that have just fallen silent. If their node has
// died, they go on here before they would be paused.
func (h *Hub) adoptRooms() error {
	now := h.store.Now()
	return h.visitRooms(now.Add(-tournament.Unserved), now.Add(-2*tournament.Heartbeat), func(*Room) error { return nil })
}

// expireRooms closes the rooms in which nothing has happened for roomLife. One
// that was played in ends, so that its results count. The others are deleted.
func (h *Hub) expireRooms() error {
	return h.visitRooms(time.UnixMilli(0), h.store.Now().Add(-roomLife), func(room *Room) error {
		if err := room.submit(tournament.Event{Kind: tournament.End}); !errors.Is(err, tournament.ErrFinished) && err != nil {
			return err
		}
		if room.Status().Round > 0 {
			return nil
		}
		return h.store.Append(func(tx store.Tx) error { return tx.DeleteRoom(room.Code) })
	})
}

func (h *Hub) visitRooms(from, to time.Time, visit func(*Room) error) error {
	codes, err := h.store.OpenRooms(from, to)
	for _, code := range codes {
		room, failure := h.openRoom(code)
		if failure == nil {
			failure = visit(room)
			room.Close()
		}
		if h.ctx.Err() != nil {
			return nil
		}
		err = errors.Join(err, failure)
	}
	return err
}
