// Package rooms runs live tournaments: each node's copy of a room, its clock, and
// the seats in it. Who may host or control a room is the hub's business.
package rooms

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/singleflight"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

const (
	maxOpenRooms = 5
	// roomLinger is how long a node keeps a room in memory that nobody on it uses.
	roomLinger = 30 * time.Second
)

// ErrNoSuchRoom refuses a code that no room has.
var ErrNoSuchRoom = refusal.New(refusal.NoSuchRoom, "There is no room with that code. Check it and try again.")

// Config is what rooms need.
type Config struct {
	Store   *store.Store
	Node    *cluster.Node
	Workers *worker.Group
	Log     zerolog.Logger
	// Online reports whether the session that holds a seat is still there.
	Online func(ctx context.Context, holder string) (bool, error)
}

// A List is the rooms that this node has in memory.
type List struct {
	config    Config
	startedAt time.Time
	loading   singleflight.Group

	mu     sync.Mutex // also guards who uses each room
	loaded map[string]*Room
}

// NewList returns a list that is subscribed to its node, and looks after the stored rooms.
func NewList(config Config) *List {
	l := &List{config: config, startedAt: config.Store.Now(), loaded: map[string]*Room{}}
	config.Node.OnNotify(l.changedElsewhere)
	config.Node.Subscribe(store.PlayerChanged, l.playerChanged)
	config.Node.OnResync(l.resync)
	config.Workers.Every(time.Hour, "expiring rooms", func() error { return errors.Join(l.expire(), l.review()) })
	config.Workers.Every(time.Second, "storing rooms' results", l.resumeResults)
	if config.Store.Shared() {
		config.Workers.Every(time.Second, "adopting silent rooms", l.adopt)
	}
	return l
}

// Create stores a new room, and returns its code.
func (l *List) Create(tx store.Tx, host int64, settings tournament.Settings) (code string, err error) {
	open, err := tx.OpenRoomsOf(host)
	if err != nil {
		return "", err
	}
	if len(open) >= maxOpenRooms {
		return "", refusal.New(refusal.TooManyRooms, "You have %d open rooms, the most allowed: %s.", len(open), strings.Join(open, ", "))
	}
	room := store.Room{Host: host, Settings: settings, Seed: tournament.Seed(rand.Text()), CreatedAt: l.config.Store.Now().UnixMilli()}
	for added := false; !added && err == nil; {
		room.Code = codes.Room.New()
		added, err = tx.AddRoom(room)
	}
	return room.Code, err
}

// Open finds a room by its code as typed. The caller must Close it.
func (l *List) Open(typed string) (*Room, error) {
	code := codes.Room.Parse(typed)
	if room := l.use(code); room != nil {
		if l.config.Store.Shared() { // so that every node gives the same answer
			_, err := worker.WithTimeout(func() (struct{}, error) { return struct{}{}, room.sync() })
			l.config.Workers.Report("reading a room", err)
		}
		if room.Err() == nil {
			return room, nil
		}
		room.Close()
	}
	// One load at a time: a hall of players comes back at once after a restart.
	_, err, _ := l.loading.Do(code, func() (any, error) { return nil, l.load(code) })
	if err != nil {
		return nil, err
	}
	if room := l.use(code); room != nil {
		return room, nil
	}
	return nil, refusal.New(refusal.Unavailable, "The server is shutting down.")
}

// Close gives the room back.
func (r *Room) Close() {
	r.list.mu.Lock()
	defer r.list.mu.Unlock()
	r.users--
	r.unusedSince = time.Now()
}

func (l *List) all() []*Room {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Values(l.loaded))
}

// use returns a room that is in memory, and keeps it there until its Close.
func (l *List) use(code string) *Room {
	l.mu.Lock()
	defer l.mu.Unlock()
	room := l.loaded[code]
	if room == nil || !room.ready {
		return nil
	}
	room.users++
	return room
}

func (l *List) load(code string) error {
	if room := l.use(code); room != nil { // by the load just before this one
		room.Close()
		return nil
	}
	stored, err := l.config.Store.Room(code)
	if err != nil {
		return err
	}
	if stored.Code == "" {
		return ErrNoSuchRoom
	}
	room := newRoom(l, stored)
	l.mu.Lock()
	l.loaded[code] = room // so that it hears of players who change while it is read
	l.mu.Unlock()
	err = room.load()

	l.mu.Lock()
	defer l.mu.Unlock()
	room.unusedSince = time.Now()
	room.ready = err == nil && l.config.Workers.Go(room.serve)
	if !room.ready {
		l.remove(room)
	}
	return err
}

// Failing reports whether any room cannot store its events or its results.
func (l *List) Failing() bool {
	return slices.ContainsFunc(l.all(), func(room *Room) bool { return room.failing.Load() })
}

// retire drops a room that has stood still and unused for long enough.
func (l *List) retire(room *Room) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room.users > 0 || time.Since(room.unusedSince) < roomLinger {
		return false
	}
	l.remove(room)
	return true
}

func (l *List) remove(room *Room) {
	if l.loaded[room.Code] == room {
		delete(l.loaded, room.Code)
	}
}

// discard drops a copy of a room that the database no longer bears out, and wakes its readers.
func (l *List) discard(room *Room) {
	l.mu.Lock()
	l.remove(room)
	l.mu.Unlock()
	room.mu.Lock()
	defer room.mu.Unlock()
	room.discarded = true
	room.invalidate()
	room.wakeReaders()
	room.publish()
	worker.Wake(room.wake)
}

// changedElsewhere has a room read what another node has added.
func (l *List) changedElsewhere(code string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if room := l.loaded[code]; room != nil {
		room.behind.Store(true)
		worker.Wake(room.wake)
	}
}

// resync has each room compare itself with the database. A finished one is
// simply read again when it is next opened.
func (l *List) resync() error {
	for _, room := range l.all() {
		if room.Status().Phase == tournament.Finished {
			l.discard(room)
		} else {
			l.changedElsewhere(room.Code)
		}
	}
	return nil
}

func (l *List) playerChanged(broadcast store.Broadcast) error {
	now, err := l.config.Store.Player(broadcast.Player)
	if err != nil {
		return err
	}
	for _, room := range l.all() {
		room.playerChanged(broadcast.Player, now)
	}
	return nil
}
