package rooms

import (
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/cluster"
)

const holdersInterval = tournament.Heartbeat / 2

// checkHolders returns the requests that make the room's idea of who is connected
// true again. A session says itself when it sits and leaves, but not if its node
// dies or storage fails just then. A holder that seems gone keeps its seat, so a
// mistake is harmless: the holder's own node puts it right.
func (r *Room) checkHolders() (requests []*request) {
	node := r.list.config.Node
	elsewhere := map[string][]tournament.Event{} // by node

	r.mu.Lock()
	for _, seat := range r.state.Seats {
		away := tournament.Event{Kind: tournament.Away, Player: seat.Player, Holder: seat.Holder}
		home := cluster.NodeOf(seat.Holder)
		switch {
		case !seat.Connected:
		case home != node.ID:
			elsewhere[home] = append(elsewhere[home], away)
		case r.held[seat.Holder] == nil:
			requests = append(requests, newRequest(away))
		}
	}
	for holder, held := range r.held {
		// A browser's older stream takes the seat back when its newer one has left.
		seat := r.state.Seat(held.player)
		if seat != nil && !seat.Connected && !seat.Kicked && (seat.Holder == holder || held.sitter.satIn(seat)) {
			requests = append(requests, newRequest(tournament.Event{
				Kind: tournament.Sit, Player: seat.Player, Holder: holder, Replaces: seat.Holder, Device: seat.Device,
			}))
		}
	}
	r.mu.Unlock()

	for home, aways := range elsewhere {
		alive, seen, err := node.Alive(home)
		if alive || err != nil { // a commit reports failing storage
			continue
		}
		for _, away := range aways {
			if !seen.IsZero() {
				away.Since = seen.UnixMilli()
			}
			requests = append(requests, newRequest(away))
		}
	}
	r.holdersCheckedAt = time.Now()
	return requests
}

// hold notes that a session of this node is in a seat, until release.
func (r *Room) hold(seat *Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if seat.sitter.Holder != "" {
		r.held[seat.sitter.Holder] = seat
	}
}

func (r *Room) release(seat *Seat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.held, seat.sitter.Holder)
}
