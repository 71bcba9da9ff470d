package hub

import (
	"sync"
	"sync/atomic"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

// ErrRoomStalled says that an event may not have been stored.
const ErrRoomStalled Refusal = "Storage is failing, so the clock stands. Try that again in a moment."

// A Room is one node's copy of a tournament. Its state changes only by events
// that are on disk, in their stored order, so every node's copy is the same.
type Room struct {
	Code string

	hub    *Hub
	host   tournament.PlayerID
	wake   chan struct{}
	behind atomic.Bool // the database may have events that the state lacks

	users       int
	unusedSince time.Time

	// following is held while events are read or stored, and guards these.
	following sync.Mutex
	applied   int
	finished  bool // its results are in the players' totals
	readAt    time.Time

	mu        sync.Mutex
	state     *tournament.State
	people    map[tournament.PlayerID]store.Player // who each id stands for today
	lastDeed  int64                                // the time of the last event that was no heartbeat
	guessedAt time.Time                            // when the last guess was applied
	requests  []*request
	views
}

// A request is an event that a session wants stored and applied.
type request struct {
	event    tournament.Event
	deadline time.Time
	answer   chan error
}

func newRoom(h *Hub, stored store.Room) (*Room, error) {
	r := &Room{
		Code: stored.Code, hub: h, host: tournament.PlayerID(stored.Host), wake: make(chan struct{}, 1),
		finished: stored.Finished, state: tournament.New(stored.Settings, stored.Seed),
		people: map[tournament.PlayerID]store.Player{}, views: newViews(stored.Seed),
	}
	if err := r.meet(h.store.Reader, []tournament.Event{{By: r.host}}); err != nil {
		return nil, err
	}
	if err := r.sync(); err != nil {
		return nil, err
	}
	switch {
	case !r.state.Running():
		return r, nil
	case h.store.Shared(): // the overdue heartbeat pauses a room that no node has served
		return r, r.work()
	default: // a lone server keeps a running room in memory, so it has been down
		return r, r.commit([]*request{newRequest(tournament.Event{Kind: tournament.Outage})})
	}
}

func newRequest(event tournament.Event) *request {
	return &request{event, time.Now().Add(patience), make(chan error, 1)}
}

// submit returns once the event is on disk and applied, or says why it is not.
func (r *Room) submit(event tournament.Event) error {
	req := newRequest(event)
	r.mu.Lock()
	r.requests = append(r.requests, req)
	r.mu.Unlock()
	nudge(r.wake)
	select {
	case err := <-req.answer:
		return err
	case <-time.After(patience):
		return ErrRoomStalled
	}
}

// serve is the room's goroutine. It stores requests in batches, and keeps the clock.
func (r *Room) serve() {
	timer := time.NewTimer(0)
	for {
		select {
		case <-r.wake:
		case <-timer.C:
		case <-r.hub.ctx.Done():
			return
		}
		err := unpanicked(r.work)
		r.hub.report("serving a room", err)

		r.mu.Lock()
		rest, running := min(r.publish(), r.untilBeat()), r.state.Running()
		seated, done := r.state.Players()
		breather := spacing(seated-done)/4 - time.Since(r.guessedAt) // a quarter, since guesses are timed
		r.mu.Unlock()
		if err != nil {
			rest = retryTime
		} else if !running && r.hub.rooms.retire(r) {
			return
		}
		timer.Reset(rest)
		time.Sleep(min(breather, rest))
	}
}

func (r *Room) work() error {
	r.following.Lock()
	defer r.following.Unlock()
	r.mu.Lock()
	requests, beatDue := r.requests, r.untilBeat() <= 0
	r.requests = nil
	r.mu.Unlock()
	switch {
	case len(requests) > 0 || beatDue:
		return r.commit(requests)
	case r.finished:
		return nil
	case r.behind.Load() || (r.hub.store.Shared() && time.Since(r.readAt) >= time.Second):
		if err := r.catchUp(r.hub.store.Reader); err != nil {
			return err
		}
	}
	return r.storeResults()
}

// untilBeat is the time until the room must store an event: for its heartbeat,
// or because the round or break is up.
func (r *Room) untilBeat() time.Duration {
	if !r.state.Running() {
		return tournament.Heartbeat
	}
	since := r.sinceLastEvent()
	if since < -tournament.Heartbeat { // the clock has been set back
		return 0
	}
	return min(r.state.Left(), tournament.Heartbeat) - since
}

func (r *Room) sinceLastEvent() time.Duration {
	return time.Duration(r.hub.store.Now().UnixMilli()-r.state.At) * time.Millisecond
}
