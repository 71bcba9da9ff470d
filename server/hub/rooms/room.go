package rooms

import (
	"sync"
	"sync/atomic"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

const maxRetryDelay = 5 * time.Second

var (
	// ErrStalled says that an event was not stored. Only a guess may still come
	// through, and sending it again is harmless.
	ErrStalled = refusal.New(refusal.Unavailable, "Storage is failing, so the clock stands. Try that again in a moment.")
	// ErrRolledBack says that this copy of a room is of no more use, and it must be opened again.
	ErrRolledBack = refusal.New(refusal.Unavailable, "The server's database has gone back a little. Open the room again.")
)

// A Room is one node's copy of a tournament. Its state changes only by events
// that are on disk, in their stored order, so every node's copy is the same.
type Room struct {
	Code string

	list        *List
	store       *store.Store
	host        tournament.PlayerID
	wasFinished bool // in the database, when it was loaded
	wake        chan struct{}
	behind      atomic.Bool // the database may have events that the state lacks

	failing atomic.Bool // its last work with storage failed

	// The list's mutex guards these.
	ready       bool // it has been read
	users       int
	unusedSince time.Time

	// following is held while events are read or stored, and guards these.
	following        sync.Mutex
	applied          int
	last             tournament.Event // the last that was applied
	resultsStored    bool             // all its plays are games of their players
	holdersCheckedAt time.Time
	readAt           time.Time

	mu           sync.Mutex
	state        *tournament.State
	people       people
	held         map[string]*Seat // by this node's sessions
	lastActivity int64            // the time of the last event that was no heartbeat
	guessedAt    time.Time        // when the last guess was applied
	requests     []*request
	discarded    bool
	views
}

// A request is an event that a session wants stored and applied.
type request struct {
	event tournament.Event
	// claimed is set by the first to get to it: a commit, or its sender giving up.
	claimed atomic.Bool
	answer  chan error
}

func newRoom(l *List, stored store.Room) *Room {
	return &Room{
		Code: stored.Code, list: l, store: l.config.Store, host: tournament.PlayerID(stored.Host),
		wasFinished: stored.Finished, wake: make(chan struct{}, 1),
		state: tournament.New(stored.Settings, stored.Seed), people: people{}, held: map[string]*Seat{}, views: newViews(stored.Seed),
	}
}

// load reads the room's events. It writes nothing unless the room's clock runs.
func (r *Room) load() error {
	if err := r.loadPlayers(r.store.Reader, []tournament.Event{{By: r.host}}); err != nil {
		return err
	}
	if err := r.catchUp(r.store.Reader); err != nil {
		return err
	}
	switch {
	case !r.state.Running():
		return nil
	case r.store.Shared(): // the overdue heartbeat pauses a room that no node has served
		return r.commit(nil)
	default: // a lone server keeps a running room in memory, so it has been down
		return r.commit([]*request{newRequest(tournament.Event{Kind: tournament.Outage})})
	}
}

// Err is ErrRolledBack once this copy of the room has been discarded, and nil until then.
func (r *Room) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.discarded {
		return ErrRolledBack
	}
	return nil
}

func newRequest(event tournament.Event) *request {
	return &request{event: event, answer: make(chan error, 1)}
}

// submit returns once the event is on disk and applied, or says why it is not.
func (r *Room) submit(event tournament.Event) error {
	req := newRequest(event)
	if err := r.enqueue(req); err != nil {
		return err
	}
	select {
	case err := <-req.answer:
		return err
	case <-time.After(worker.StorageTimeout):
	}
	withdrawn := req.claimed.CompareAndSwap(false, true)
	if withdrawn || req.repeatable() {
		return ErrStalled
	}
	return <-req.answer // it is in a commit, so only the outcome is a true answer
}

func (r *Room) enqueue(req *request) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.discarded:
		return ErrRolledBack
	case r.state.Phase == tournament.Finished:
		return tournament.ErrFinished
	}
	r.requests = append(r.requests, req)
	worker.Wake(r.wake)
	return nil
}

// repeatable reports whether the event does no harm if it is stored although its sender was told otherwise.
func (req *request) repeatable() bool {
	return req.event.Kind == tournament.Guess || req.event.Kind == tournament.Leave
}

// serve is the room's goroutine. It stores requests in batches, keeps the clock,
// and in the end stores the results.
func (r *Room) serve() {
	timer := time.NewTimer(0)
	workedAt := time.Now()
	for {
		select {
		case <-r.wake:
		case <-timer.C:
		case <-r.list.config.Workers.Context().Done():
			return
		}
		began := time.Now()
		err := worker.Recover(r.work)
		if r.Err() != nil {
			return
		}
		r.list.config.Workers.Report("serving a room", err)
		r.failing.Store(err != nil)
		if err == nil {
			workedAt = began
		}

		r.mu.Lock()
		rest, running, finished := min(r.publish(), r.untilBeat()), r.state.Running(), r.state.Phase == tournament.Finished
		spacing := worker.CommitSpacing(r.state.Waiting())/4 - time.Since(r.guessedAt) // a quarter, since guesses are timed
		r.mu.Unlock()
		switch {
		case err != nil: // the longer storage has failed, the longer the wait
			rest = min(max(time.Since(workedAt)/10, worker.RetryDelay), maxRetryDelay)
		case finished && !r.resultsStored: // leave the database to others most of the time
			rest = min(3*time.Since(began), time.Second)
		case !running && r.list.retire(r):
			return
		}
		timer.Reset(rest)
		time.Sleep(min(spacing, rest))
	}
}

func (r *Room) work() error {
	r.following.Lock()
	defer r.following.Unlock()
	r.mu.Lock()
	requests, beatDue, finished := r.requests, r.untilBeat() <= 0, r.state.Phase == tournament.Finished
	r.requests = nil
	r.mu.Unlock()

	switch {
	case len(requests) > 0 || beatDue:
		if time.Since(r.holdersCheckedAt) >= holdersInterval {
			requests = append(r.checkHolders(), requests...)
		}
		return r.commit(requests)
	case finished:
		return r.storeResults()
	case r.behind.Load() || (r.store.Shared() && time.Since(r.readAt) >= time.Second):
		return r.catchUp(r.store.Reader)
	}
	return nil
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
	return time.Duration(r.store.Now().UnixMilli()-r.state.At) * time.Millisecond
}
