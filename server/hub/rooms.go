package hub

import (
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/store"
)

// Host makes a room, and returns its code. Unless group is empty, the room counts
// for the season of the group with that code.
func (v *Visitor) Host(settings tournament.Settings, group string) (code string, err error) {
	var g Group
	if group != "" {
		if g, err = v.Group(group); err != nil {
			return "", err
		}
	}
	settings = settings.ForNewRoom()
	if err := settings.Check(); err != nil {
		return "", refusal.Error{Code: refusal.Invalid, Text: err.Error()}
	}
	err = v.manage(func(tx store.Tx, host store.Player) (err error) {
		code, err = v.hub.rooms.Create(tx, host.ID, settings)
		if err != nil {
			return err
		}
		if !v.allow(access.NewRooms) {
			return refusal.New(refusal.Limit, "Your address has made too many rooms this hour. Try again later.")
		}
		if group == "" {
			return nil
		}
		if err := g.mayChange(tx.Reader); err != nil {
			return err
		}
		return groups.AddRoom(tx, g.Group, code)
	})
	if refusal.CodeOf(err) == refusal.TooManyRooms {
		v.hub.metrics.Refused("open_rooms")
	}
	return code, err
}

// HostedRoom is the code of the room that the visitor hosts or last hosted, if any.
func (v *Visitor) HostedRoom() (string, error) { return v.hub.store.LastRoomOf(v.owner()) }

// OpenRooms lists the codes of the unfinished rooms that the visitor hosts, newest first.
func (v *Visitor) OpenRooms() ([]string, error) { return v.hub.store.OpenRoomsOf(v.owner()) }

// A Room is a room as one visitor may use it. Its methods stand in for those of
// rooms.Room that act in somebody's name.
type Room struct {
	*rooms.Room
	// Joined is the room's group, once Sit has made the visitor a new member of it.
	Joined *Group
	v      *Visitor
}

// OpenRoom finds a room by its code as typed. The caller must Close it.
func (v *Visitor) OpenRoom(code string) (*Room, error) {
	room, err := v.hub.openRoom(v.ctx, &v.attempts, code)
	if err != nil {
		return nil, err
	}
	return &Room{Room: room, v: v}, nil
}

func (v *Visitor) sitter() rooms.Sitter {
	sitter := rooms.Sitter{Player: v.current().Player.ID, Allow: v.allowRoomEvent}
	if v.client != nil {
		sitter.Holder = v.hub.presence.Address(v.ID)
	}
	if v.Browser {
		sitter.Device = v.Token.Device()
	}
	return sitter
}

func (v *Visitor) allowRoomEvent() error {
	if !v.allow(access.RoomEvents) {
		return refusal.New(refusal.Limit, "Your address has sent too much to rooms this hour. Try again later.")
	}
	return nil
}

// Sit takes or resumes the visitor's seat. If it is in use elsewhere, that fails
// with rooms.ErrSeatInUse unless takeOver is set.
func (r *Room) Sit(takeOver bool) (*rooms.Seat, error) {
	v := r.v
	if !r.SeatedByCode() {
		if err := r.Vacancy(); err != nil && v.newKey() {
			return nil, err // before a player is made for nothing
		}
		if _, err := v.Player(); err != nil {
			return nil, err
		}
		if err := r.joinGroup(); err != nil {
			return nil, err
		}
	}
	return r.Room.Sit(v.ctx, v.sitter(), takeOver)
}

// Group returns the group for whose season the room counts. Its Code is empty if there is none.
func (r *Room) Group() (Group, error) {
	g, err := r.v.hub.store.GroupOfRoom(r.Code)
	return Group{g, r.v}, err
}

// joinGroup comes before a new seat, so that only members play for a season.
func (r *Room) joinGroup() error {
	if _, err := r.SeatOf(); err == nil || r.Room.Vacancy() != nil {
		return nil // the room alone decides
	}
	g, err := r.Group()
	if err != nil || g.Code == "" {
		return err
	}
	isNew, err := g.Join()
	if isNew {
		r.Joined = &g
	}
	return err
}

// Vacancy says why the room or its group would give the visitor no new seat, or returns nil.
func (r *Room) Vacancy() error {
	if err := r.Room.Vacancy(); err != nil {
		return err
	}
	if g, _ := r.Group(); g.Code != "" { // Sit meets any failure
		return g.Vacancy()
	}
	return nil
}

// SeatOf returns the seat that the visitor already has, and stores nothing.
func (r *Room) SeatOf() (*rooms.Seat, error) { return r.Room.SeatOf(r.v.sitter()) }

// SeatedByCode reports whether the visitor is a browser whose seat a host's code opened.
func (r *Room) SeatedByCode() bool { return r.Borrowed(r.v.sitter()) }

// IsSeatCode reports whether a code opens a seat in the room.
func (r *Room) IsSeatCode(code string) bool { return r.PlayerOfCode(code) != store.Nobody }

// SitByCode takes the seat that a host's one-time code opens. The visitor stays
// who they were in all else.
func (r *Room) SitByCode(code string) (seat *rooms.Seat, err error) {
	v, h := r.v, r.v.hub
	err = h.limiter.TryCode(v.ctx, &v.attempts, refusal.WrongCode, func() (err error) {
		if err := h.bans.CheckPlayer(r.PlayerOfCode(code)); err != nil {
			return err
		}
		seat, err = r.Room.SitByCode(v.sitter(), code)
		return err
	})
	return seat, err
}

// IsHost reports whether the visitor is the room's host.
func (r *Room) IsHost() bool { return r.HostedBy(r.v.current().Player.ID) }

// MayControl says why the visitor may not give the room commands, or returns nil.
func (r *Room) MayControl() error {
	if r.v.IsAdmin() {
		return nil
	}
	if !r.IsHost() {
		return refusal.New(refusal.Forbidden, "Only the room's host or an admin can do that.")
	}
	_, err := r.v.Account().InCharge()
	return err
}

// Control carries out a command of the host or of an admin. Reseat returns its code.
func (r *Room) Control(command rooms.Command) (code string, err error) {
	v, h := r.v, r.v.hub
	if err := r.MayControl(); err != nil {
		if !r.IsHost() {
			h.metrics.Refused("not_host")
		}
		return "", err
	}
	by, err := v.Player()
	if err != nil {
		return "", err
	}
	if err := v.allowRoomEvent(); err != nil {
		return "", err
	}
	code, err = r.Room.Control(by.ID, command)
	if err == nil {
		h.log.Info().Str("session", v.ID).Str("player", by.Name).Str("room", r.Code).Str("action", string(command.Kind)).
			Str("target", command.Name).Int("number", command.Number).Msg("room command")
	}
	return code, err
}
