package hub

import (
	"slices"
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

	mu       sync.Mutex
	state    *tournament.State
	people   map[tournament.PlayerID]store.Player // who each id stands for today
	lastDeed int64                                // the time of the last event that was no heartbeat
	requests []*request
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
		r.mu.Unlock()
		if err != nil {
			rest = retryTime
		} else if !running && r.hub.rooms.retire(r) {
			return
		}
		timer.Reset(rest)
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

// sync reads the events that other nodes have stored.
func (r *Room) sync() error {
	asked := time.Now()
	r.following.Lock()
	defer r.following.Unlock()
	if r.finished && r.applied > 0 || r.readAt.After(asked) {
		return nil
	}
	if err := r.catchUp(r.hub.store.Reader); err != nil {
		return err
	}
	nudge(r.wake)
	return r.storeResults()
}

func (r *Room) catchUp(reader store.Reader) error {
	began := time.Now()
	r.behind.Store(false)
	events, err := reader.Events(r.Code, r.applied)
	if err == nil {
		err = r.meet(reader, events)
	}
	if err != nil {
		r.behind.Store(true)
		return err
	}
	r.apply(events)
	r.readAt = began
	return nil
}

// commit stores the requests that the rules allow, or else a heartbeat if one is
// due, and answers them all. The write lock keeps other nodes out meanwhile.
func (r *Room) commit(requests []*request) error {
	var events []tournament.Event
	verdicts := make([]error, len(requests))
	err := r.hub.store.Append(func(tx store.Tx) error {
		if r.hub.store.Shared() || r.behind.Load() {
			if err := r.catchUp(tx.Reader); err != nil {
				return err
			}
		}
		if events = r.admit(requests, verdicts); len(events) == 0 {
			return nil
		}
		if err := r.meet(tx.Reader, events); err != nil {
			return err
		}
		if err := tx.AddEvents(r.Code, r.applied, events); err != nil {
			return err
		}
		return r.hub.notify(tx, r.Code)
	})
	if err != nil {
		r.behind.Store(true) // the commit may have gone through for all that
		for _, req := range requests {
			req.answer <- ErrRoomStalled
		}
		return err
	}
	outcomes := r.apply(events)
	err = r.storeResults()
	for i, req := range requests {
		if verdicts[i] == nil {
			verdicts[i], outcomes = outcomes[0], outcomes[1:]
		}
		req.answer <- verdicts[i]
	}
	return err
}

// admit returns the events to store, and a verdict for each request left out.
// When the clock is about to move, only applying an event can judge it.
func (r *Room) admit(requests []*request, verdicts []error) (events []tournament.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, beatDue := r.hub.store.Now().UnixMilli(), r.untilBeat() <= 0
	for i, req := range requests {
		if time.Now().After(req.deadline) {
			verdicts[i] = ErrRoomStalled
		} else if !beatDue {
			verdicts[i] = r.state.Check(req.event)
		}
		if req.event.At = now; verdicts[i] == nil {
			events = append(events, req.event)
		}
	}
	if beatDue && len(events) == 0 {
		events = append(events, tournament.Event{Kind: tournament.Beat, At: now})
		if r.deserted() {
			events[0].Kind = tournament.Pause
		}
	}
	return events
}

// desertedAfter is how long a room runs with nobody in it. It would otherwise
// store heartbeats until its last round, which may be days away.
const desertedAfter = 10 * time.Minute

func (r *Room) deserted() bool {
	return r.state.At-r.lastDeed > desertedAfter.Milliseconds() &&
		!slices.ContainsFunc(r.state.Seats, func(seat *tournament.Seat) bool { return seat.Holder != "" })
}

func (r *Room) apply(events []tournament.Event) []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	outcomes := make([]error, len(events))
	for i, event := range events {
		outcomes[i] = r.state.Apply(event)
		if r.noteEvent(event); event.Kind != tournament.Beat {
			r.lastDeed = event.At
		}
	}
	r.applied += len(events)
	return outcomes
}

// meet looks up the players whom events name for the first time.
func (r *Room) meet(reader store.Reader, events []tournament.Event) error {
	for _, event := range events {
		for _, id := range [...]tournament.PlayerID{event.By, event.Player} {
			r.mu.Lock()
			_, known := r.people[id]
			r.mu.Unlock()
			if known {
				continue
			}
			player, err := reader.Player(int64(id))
			if err != nil {
				return err
			}
			r.mu.Lock()
			r.people[id] = player
			r.mu.Unlock()
		}
	}
	return nil
}

func (r *Room) playerChanged(old int64, heir store.Player) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, player := range r.people {
		if player.ID == old {
			r.people[id] = heir
			r.redraw()
			nudge(r.wake)
		}
	}
}
