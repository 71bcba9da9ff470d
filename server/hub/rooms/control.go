package rooms

import (
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/store"
)

// A Command is what a host tells a room. Number is the seconds of Extend or the
// round of Void, and Name the player of Kick or Reseat.
type Command struct {
	Kind   tournament.Kind
	Number int
	Name   string
}

// HostedBy reports whether a player is the room's host.
func (r *Room) HostedBy(player int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return player != store.Nobody && r.people[r.host].ID == player
}

// Control carries out a command in a player's name. Reseat returns its code.
func (r *Room) Control(by int64, command Command) (code string, err error) {
	event := tournament.Event{Kind: command.Kind, By: r.idOf(by), Number: command.Number}
	if command.Name != "" {
		event.Player = r.seatNamed(command.Name)
		if event.Player == 0 {
			return "", tournament.ErrNoSeat
		}
	}
	if command.Kind == tournament.Reseat {
		code = codes.NewSecret()
		event.Ticket = codes.Hash(code)
	}
	if err := r.submit(event); err != nil {
		return "", err
	}
	return code, nil
}

// HasSeat reports whether the player with a name has a seat.
func (r *Room) HasSeat(name string) bool { return r.seatNamed(name) != 0 }

// seatNamed goes by the names that the room shows, so that the seat of a player
// who has been forgotten or merged can still be kicked. It returns 0 for none.
func (r *Room) seatNamed(typed string) tournament.PlayerID {
	key := players.NameKey(typed)
	return r.seatWhere(func(seat *tournament.Seat) bool {
		return !seat.Kicked && players.NameKey(r.people.name(seat.Player)) == key
	})
}
