package hub

import (
	"errors"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

// A Seat is a session's hold on a player's place in a room.
type Seat struct {
	room    *Room
	visitor *Visitor
	player  tournament.PlayerID
}

// Sit takes or resumes the seat of the visitor's player. If it is in use
// elsewhere, that fails with ErrSeatLive unless takeOver is set. A browser needs
// no leave to take over from itself.
func (r *Room) Sit(v *Visitor, takeOver bool) (*Seat, error) {
	device := v.device()
	id := r.seatWhere(func(seat *tournament.Seat) bool { return seat.Borrowed && device != "" && seat.Device == device })
	if id == 0 {
		if err := r.Vacancy(); err != nil && !v.Guest() && v.Name() == "" {
			return nil, err // before a player is made for nothing
		}
		player, err := v.Player()
		if err != nil {
			return nil, err
		}
		id = r.idOf(player)
	}
	for {
		var found tournament.Seat
		r.mu.Lock()
		if seat := r.state.Seat(id); seat != nil && r.state.Phase != tournament.Finished {
			found = *seat
		}
		r.mu.Unlock()
		if !takeOver && found.Holder != v.holder() && (device == "" || found.Device != device) {
			if live, err := r.hub.live(v.client.Context(), found.Holder); err != nil {
				return nil, err
			} else if live {
				return nil, ErrSeatLive
			}
		}
		seat, err := r.sit(v, tournament.Event{Player: id, Replaces: found.Holder})
		if !errors.Is(err, tournament.ErrSeatTaken) {
			return seat, err
		}
	}
}

// SitByCode takes the seat that a host's one-time code opens. The visitor stays
// who they were in all else.
func (r *Room) SitByCode(v *Visitor, code string) (seat *Seat, err error) {
	err = r.hub.tryCode(v.client.Context(), &v.asker, tournament.ErrTicket, func() (err error) {
		id := r.seatOfCode(code)
		if id == 0 {
			return tournament.ErrTicket
		}
		if err := r.hub.playerBanned(int64(id)); err != nil {
			return err
		}
		seat, err = r.sit(v, tournament.Event{Player: id, Ticket: hashTicket(code)})
		return err
	})
	return seat, err
}

// IsSeatCode reports whether a code opens a seat in the room.
func (r *Room) IsSeatCode(code string) bool { return r.seatOfCode(code) != 0 }

// Vacancy says why a new player cannot join, or returns nil.
func (r *Room) Vacancy() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.CheckVacancy()
}

func (r *Room) sit(v *Visitor, event tournament.Event) (*Seat, error) {
	event.Kind, event.Holder, event.Device = tournament.Sit, v.holder(), v.device()
	if err := r.submitFor(v, event); err != nil {
		return nil, err
	}
	return &Seat{r, v, event.Player}, nil
}

func (r *Room) submitFor(v *Visitor, event tournament.Event) error {
	if !r.hub.allow(v.asker.Addr, roomEvents) {
		return Refusal("Your address has sent too much to rooms this hour. Try again later.")
	}
	return r.submit(event)
}

func (r *Room) seatOfCode(code string) tournament.PlayerID {
	hash := hashTicket(code)
	return r.seatWhere(func(seat *tournament.Seat) bool { return seat.Ticket == hash })
}

// seatWhere returns the player of the first seat that matches, or 0.
func (r *Room) seatWhere(matches func(*tournament.Seat) bool) tournament.PlayerID {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, seat := range r.state.Seats {
		if matches(seat) {
			return seat.Player
		}
	}
	return 0
}

// idOf is the id under which the room knows a player: that of their seat, even
// if they took it as a player who has since been merged into them.
func (r *Room) idOf(player store.Player) tournament.PlayerID {
	if id := r.seatWhere(func(seat *tournament.Seat) bool { return r.people[seat.Player].ID == player.ID }); id != 0 {
		return id
	}
	return tournament.PlayerID(player.ID)
}

// device tells a browser from all others, without giving its token away.
func (v *Visitor) device() string {
	if !v.Browser {
		return ""
	}
	return hashTicket("device" + v.Token)[:32]
}

// Name is the name of the seat's player.
func (s *Seat) Name() string {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	return s.room.name(s.player)
}

// Lost says why the session no longer holds the seat, or returns nil.
func (s *Seat) Lost() error {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	return s.room.state.CheckHolder(s.player, s.visitor.holder())
}

// Hunt returns the seat's stored guesses in a round.
func (s *Seat) Hunt(round int) game.Hunt {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if play := s.room.state.Seat(s.player).Play(round); play != nil {
		return play.Hunt
	}
	return game.Hunt{}
}

// Guess returns once the turn-th guess of a round is on disk, and so in Hunt.
func (s *Seat) Guess(round, turn, guess int) error {
	return s.room.submitFor(s.visitor, tournament.Event{
		Kind: tournament.Guess, Player: s.player, Holder: s.visitor.holder(), Round: round, Turn: turn, Number: guess,
	})
}

// Row returns the seat's row in a table, or nil.
func (s *Seat) Row(table *Table) *Row {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if i, ok := table.rowOfSeat[s.room.state.Seat(s.player).Number]; ok {
		return &table.Rows[i]
	}
	return nil
}

// Leave frees the seat for its player's next connection. If that cannot be
// stored, they are only asked whether to take it over.
func (s *Seat) Leave() {
	if s.room.Status().Phase != tournament.Finished {
		_ = s.room.submit(tournament.Event{Kind: tournament.Leave, Player: s.player, Holder: s.visitor.holder()})
	}
}
