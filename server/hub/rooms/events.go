package rooms

import (
	"errors"
	"slices"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

// sync reads the events that other nodes have stored.
func (r *Room) sync() error {
	asked := time.Now()
	if r.Status().Phase == tournament.Finished {
		return nil
	}
	r.following.Lock()
	defer r.following.Unlock()
	if r.readAt.After(asked) {
		return nil
	}
	defer worker.Wake(r.wake)
	return r.catchUp(r.store.Reader)
}

// catchUp applies the events that the state lacks, a page at a time.
func (r *Room) catchUp(reader store.Reader) (err error) {
	began := time.Now()
	r.behind.Store(false)
	for more := true; more; {
		more, err = r.applyPage(reader)
		if err != nil {
			r.behind.Store(true)
			return err
		}
	}
	r.readAt = began
	return nil
}

// applyPage reads the last applied event again along with the new ones. If that
// is not as it was, the database has gone back, and the room is discarded.
func (r *Room) applyPage(reader store.Reader) (more bool, err error) {
	overlap := min(r.applied, 1)
	events, err := reader.EventsAfter(r.Code, r.applied-overlap)
	if err != nil {
		return false, err
	}
	if err := r.checkOverlap(reader, events); err != nil {
		return false, err
	}
	if err := r.loadPlayers(reader, events); err != nil {
		return false, err
	}
	r.apply(events[overlap:])
	return len(events) == store.EventPage, r.list.config.Workers.Context().Err()
}

func (r *Room) checkOverlap(reader store.Reader, events []tournament.Event) error {
	holds := len(events) > 0 && (r.applied == 0 || events[0] == r.last)
	if r.applied == 0 && !holds {
		stored, err := reader.Room(r.Code)
		if err != nil {
			return err
		}
		holds = stored.Code != ""
	}
	if !holds {
		r.list.discard(r)
		return ErrRolledBack
	}
	return nil
}

// commit stores the requests that the rules allow, or else a heartbeat if one is
// due, and answers them all. The write lock keeps other nodes out meanwhile.
func (r *Room) commit(requests []*request) error {
	var events []tournament.Event
	verdicts := make([]error, len(requests))
	err := r.store.Write(func(tx store.Tx) error {
		if r.store.Shared() || r.behind.Load() {
			if err := r.catchUp(tx.Reader); err != nil {
				return err
			}
		}
		events = r.admit(requests, verdicts)
		if len(events) == 0 {
			return nil
		}
		if err := r.loadPlayers(tx.Reader, events); err != nil {
			return err
		}
		if err := tx.AddEvents(r.Code, r.applied, events); err != nil {
			return err
		}
		return r.list.config.Node.Notify(tx, r.Code)
	})
	if err != nil {
		r.behind.Store(true) // the commit may have gone through for all that
		for _, req := range requests {
			req.answer <- req.failure(err)
		}
		return err
	}
	outcomes := r.apply(events)
	err = r.storeResults() // its first piece, which is all of a small room
	for i, req := range requests {
		if verdicts[i] == nil {
			verdicts[i], outcomes = outcomes[0], outcomes[1:]
		}
		req.answer <- verdicts[i]
	}
	return err
}

// failure is what a request's sender hears of a commit that failed.
func (req *request) failure(err error) error {
	unknown := errors.Is(err, store.ErrUnknownOutcome) && !req.repeatable()
	if unknown || errors.Is(err, ErrRolledBack) {
		return err
	}
	return ErrStalled
}

// admit returns the events to store, and a verdict for each request left out.
// When the clock is about to move, only applying an event can judge it.
func (r *Room) admit(requests []*request, verdicts []error) (events []tournament.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, beatDue := r.store.Now().UnixMilli(), r.untilBeat() <= 0
	for i, req := range requests {
		if !req.claimed.CompareAndSwap(false, true) {
			verdicts[i] = ErrStalled
		} else if !beatDue {
			verdicts[i] = r.state.Check(req.event)
		}
		if verdicts[i] == nil {
			event := req.event
			event.At = now
			events = append(events, event)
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
	return r.state.At-r.lastActivity > desertedAfter.Milliseconds() &&
		!slices.ContainsFunc(r.state.Seats, func(seat *tournament.Seat) bool { return seat.Connected })
}

func (r *Room) apply(events []tournament.Event) []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	outcomes := make([]error, len(events))
	for i, event := range events {
		outcomes[i] = r.state.Apply(event)
		r.noteEvent(event)
		r.last = event
		if event.Kind != tournament.Beat {
			r.lastActivity = event.At
		}
		if event.Kind == tournament.Guess {
			r.guessedAt = time.Now()
		}
	}
	r.applied += len(events)
	return outcomes
}

// loadPlayers looks up the players whom events name for the first time.
func (r *Room) loadPlayers(reader store.Reader, events []tournament.Event) error {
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

func (r *Room) playerChanged(old int64, now store.Player) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, player := range r.people {
		if player.ID == old {
			r.people[id] = now
			r.invalidate()
			worker.Wake(r.wake)
		}
	}
}
