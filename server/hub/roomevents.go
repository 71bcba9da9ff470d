package hub

import (
	"slices"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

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
		if event.Kind == tournament.Guess {
			r.guessedAt = time.Now()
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
