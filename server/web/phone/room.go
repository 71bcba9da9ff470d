package phone

import (
	"slices"

	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/web/page"
)

// What fits on a phone.
const (
	mostLeaders  = 5
	mostArrivals = 16
)

// A roomView is what a seat and a host both show of a room.
type roomView struct {
	page.Room
	Own *scoreboard.Row
	// Timed is set for a whole page. An event carries the clock's time apart, so
	// that the rest is sent only when it changes.
	Timed bool
}

// newRoomView takes the reader's seat, or nil.
func newRoomView(room *hub.Room, seat *rooms.Seat) roomView {
	v := roomView{Room: page.NewRoom(room.Room)}
	if seat != nil {
		v.Own = seat.Row(v.Table)
	}
	return v
}

// Rows are the leaders, and then Own if it is further down.
func (v roomView) Rows() (rows []*scoreboard.Row) {
	if v.Table.Round == 0 {
		return nil
	}
	for i := range min(len(v.Table.Rows), mostLeaders) {
		rows = append(rows, &v.Table.Rows[i])
	}
	if v.Own != nil && !slices.Contains(rows, v.Own) {
		rows = append(rows, v.Own)
	}
	return rows
}

// Names are the last to have arrived.
func (v roomView) Names() []string { return v.Newest(mostArrivals) }

// Others counts the players that Names leaves out.
func (v roomView) Others() int { return v.Seated - len(v.Names()) }

// Stage rises whenever a round begins or ends, and with each of the host's actions.
func (v roomView) Stage() int { return v.Actions + v.Round + v.Closed }
