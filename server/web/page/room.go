package page

import (
	"slices"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
)

// A Room is what the wall, a seat and the host all show of a room.
type Room struct {
	rooms.Status
	// Table has the order of the last finished round.
	Table *scoreboard.Table

	room *rooms.Room
}

// NewRoom describes a room as it is now.
func NewRoom(room *rooms.Room) Room { return Room{room.Status(), room.Live(), room} }

// Scene is lobby, countdown, playing, break or podium.
func (r Room) Scene() string {
	switch {
	case r.Phase == tournament.Lobby:
		return "lobby"
	case r.Phase == tournament.Playing:
		return "playing"
	case r.Phase == tournament.Finished:
		return "podium"
	case r.Round == 0:
		return "countdown"
	default:
		return "break"
	}
}

// Newest names the last to have arrived, newest first.
func (r Room) Newest(most int) []string {
	names := r.room.Arrivals(max(r.Arrivals-most, 0), r.Arrivals)
	slices.Reverse(names)
	return names
}

// LastAction announces the host's last action, if any.
func (r Room) LastAction() string {
	if r.Actions == 0 {
		return ""
	}
	return view.Action(r.room.Actions(r.Actions-1, r.Actions)[0])
}

// NextRound is the round that a break leads to.
func (r Room) NextRound() int { return r.Round + 1 }

// Playing counts those who are done with the round or are waited for.
func (r Room) Playing() int { return r.Done + r.Waiting }

// Length is the seconds of the whole round or break.
func (r Room) Length() int {
	if r.Phase == tournament.Break {
		return max(r.Settings.Break, r.SecondsLeft(), 1)
	}
	return max(r.Settings.Seconds, r.SecondsLeft())
}
