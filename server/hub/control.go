package hub

import (
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

// A Command is what a host tells a room. Number is the seconds of Extend or the
// round of Void, and Name the player of Kick or Reseat.
type Command struct {
	Kind   tournament.Kind
	Number int
	Name   string
}

// HostedBy reports whether the visitor is the room's host.
func (r *Room) HostedBy(v *Visitor) bool {
	player := v.current().player
	r.mu.Lock()
	defer r.mu.Unlock()
	return player.ID != store.Nobody && r.people[r.host].ID == player.ID
}

// Control carries out a command of the host or of an admin. Reseat returns its code.
func (r *Room) Control(v *Visitor, command Command) (code string, err error) {
	h := r.hub
	if !v.IsAdmin() {
		if !r.HostedBy(v) {
			h.metrics.Refused("not_host")
			return "", Refusal("Only the room's host or an admin can do that.")
		}
		if _, err := v.InCharge(); err != nil {
			return "", err
		}
	}
	by, err := v.Player()
	if err != nil {
		return "", err
	}
	event := tournament.Event{Kind: command.Kind, By: r.idOf(by), Number: command.Number}
	if command.Name != "" {
		if event.Player = r.seatNamed(command.Name); event.Player == 0 {
			return "", tournament.ErrNoSeat
		}
	}
	if command.Kind == tournament.Reseat {
		code = newCode()
		event.Ticket = hashTicket(code)
	}
	if err := r.submitFor(v, event); err != nil {
		return "", err
	}
	h.log.Info().Str("session", v.ID).Str("player", by.Name).Str("room", r.Code).Str("action", string(command.Kind)).
		Str("target", command.Name).Int("number", command.Number).Msg("room command")
	return code, nil
}

// seatNamed goes by the names that the room shows, so that the seat of a player
// who has been forgotten or merged can still be kicked. It returns 0 for none.
func (r *Room) seatNamed(typed string) tournament.PlayerID {
	key := nameKey(nameText(typed))
	return r.seatWhere(func(seat *tournament.Seat) bool { return !seat.Kicked && nameKey(r.name(seat.Player)) == key })
}
