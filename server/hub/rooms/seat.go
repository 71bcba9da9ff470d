package rooms

import (
	"context"
	"errors"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// The refusals of a seat that callers tell apart.
var (
	ErrSeatInUse = refusal.New(refusal.SeatInUse, "That seat is in use on another connection.")
	ErrSeatCode  = refusal.New(refusal.WrongCode, "That code does not open this seat.")
)

// A Sitter is the little that a room knows of a visitor.
type Sitter struct {
	// Player is store.Nobody for a guest.
	Player int64
	// Holder names a session across the cluster. It is empty for a single request.
	Holder string
	// Device names a browser, whose requests and streams all share its seat.
	Device string
	// Allow is asked before each event that the sitter has stored.
	Allow func() error
}

// A Seat is a sitter's hold on a place in a room.
type Seat struct {
	room   *Room
	sitter Sitter
	player tournament.PlayerID
}

// Borrowed reports whether a browser has a seat that a host's code opened.
func (r *Room) Borrowed(sitter Sitter) bool { return r.borrowedSeat(sitter) != 0 }

func (r *Room) borrowedSeat(sitter Sitter) tournament.PlayerID {
	return r.seatWhere(func(seat *tournament.Seat) bool { return seat.Borrowed && sitter.satIn(seat) })
}

// satIn reports whether the sitter is the browser that took a seat last.
func (s Sitter) satIn(seat *tournament.Seat) bool { return s.Device != "" && seat.Device == s.Device }

// ownSeat is the id of the seat that a sitter has or would get.
func (r *Room) ownSeat(sitter Sitter) tournament.PlayerID {
	if id := r.borrowedSeat(sitter); id != 0 {
		return id
	}
	return r.idOf(sitter.Player)
}

// Sit takes or resumes a sitter's seat. If it is in use elsewhere, that fails with
// ErrSeatInUse unless takeOver is set. A browser needs no leave to take over from itself.
func (r *Room) Sit(ctx context.Context, sitter Sitter, takeOver bool) (*Seat, error) {
	id := r.ownSeat(sitter)
	for {
		var found tournament.Seat
		r.mu.Lock()
		if seat := r.state.Seat(id); seat != nil && r.state.Phase != tournament.Finished {
			found = *seat
		}
		r.mu.Unlock()
		if !takeOver && found.Holder != sitter.Holder && !sitter.satIn(&found) {
			online, err := r.list.config.Online(ctx, found.Holder)
			if err != nil {
				return nil, err
			}
			if online {
				return nil, ErrSeatInUse
			}
		}
		seat, err := r.sit(sitter, tournament.Event{Player: id, Replaces: found.Holder})
		if !errors.Is(err, tournament.ErrSeatTaken) {
			return seat, err
		}
	}
}

// SeatOf returns the seat that a sitter has in the room, also after its end, and
// stores nothing. Its Lost says whether the sitter may play in it.
func (r *Room) SeatOf(sitter Sitter) (*Seat, error) {
	id := r.ownSeat(sitter)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.state.Seat(id) == nil {
		return nil, tournament.ErrNoSeat
	}
	return &Seat{r, sitter, id}, nil
}

// PlayerOfCode returns the player whose seat a host's one-time code opens, or store.Nobody.
func (r *Room) PlayerOfCode(code string) int64 {
	hash := codes.Hash(code)
	return int64(r.seatWhere(func(seat *tournament.Seat) bool { return seat.Ticket == hash }))
}

// SitByCode takes the seat that a host's one-time code opens.
func (r *Room) SitByCode(sitter Sitter, code string) (*Seat, error) {
	player := r.PlayerOfCode(code)
	if player == store.Nobody {
		return nil, ErrSeatCode
	}
	return r.sit(sitter, tournament.Event{Player: tournament.PlayerID(player), Ticket: codes.Hash(code)})
}

// Vacancy says why a new player cannot join, or returns nil.
func (r *Room) Vacancy() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state.CheckVacancy()
}

func (r *Room) sit(sitter Sitter, event tournament.Event) (*Seat, error) {
	if err := sitter.Allow(); err != nil {
		return nil, err
	}
	event.Kind, event.Holder, event.Device = tournament.Sit, sitter.Holder, sitter.Device
	seat := &Seat{r, sitter, event.Player}
	r.hold(seat)
	if err := r.submit(event); err != nil {
		r.release(seat)
		return nil, err
	}
	return seat, nil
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
func (r *Room) idOf(player int64) tournament.PlayerID {
	id := r.seatWhere(func(seat *tournament.Seat) bool { return player != store.Nobody && r.people[seat.Player].ID == player })
	if id != 0 {
		return id
	}
	return tournament.PlayerID(player)
}

// Name is the name of the seat's player.
func (s *Seat) Name() string {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	return s.room.people.name(s.player)
}

// holder returns the holder in whose name the sitter may act. A browser acts as
// whichever of its streams sat last.
func (s *Seat) holder() (string, error) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	seat, holder := s.room.state.Seat(s.player), s.sitter.Holder
	switch {
	case s.room.discarded:
		return "", ErrRolledBack
	case s.sitter.satIn(seat):
		holder = seat.Holder
	case s.sitter.Device != "" && !seat.Kicked:
		return "", tournament.ErrSeatTaken
	}
	return holder, s.room.state.CheckHolder(s.player, holder)
}

// Lost says why the sitter does not hold the seat, or returns nil.
func (s *Seat) Lost() error {
	_, err := s.holder()
	return err
}

// Hunt returns the seat's game in a round, with the guesses that are stored. It is
// empty for a round that has not begun.
func (s *Seat) Hunt(round int) game.Hunt {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if round < 1 || round > s.room.state.Round() {
		return game.Hunt{}
	}
	return s.room.state.Hunt(s.room.state.Seat(s.player), round)
}

// Result says how the seat did in a round. It is empty for one that has not begun.
func (s *Seat) Result(round int) scoreboard.RoundResult {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if round < 1 || round > s.room.state.Round() {
		return scoreboard.RoundResult{}
	}
	return scoreboard.Result(s.room.state, s.room.state.Seat(s.player), round)
}

// Guess returns once the turn-th guess of a round is on disk, and so in Hunt.
// A number outside the round's range is refused as refusal.Invalid.
func (s *Seat) Guess(round, turn, guess int) error {
	holder, err := s.holder()
	if err != nil {
		return err
	}
	s.room.mu.Lock()
	err = s.room.state.CheckRange(round, guess)
	s.room.mu.Unlock()
	if errors.Is(err, tournament.ErrNoRound) {
		return err
	}
	if err != nil {
		return refusal.Error{Code: refusal.Invalid, Text: err.Error()}
	}
	if err := s.sitter.Allow(); err != nil {
		return err
	}
	return s.room.submit(tournament.Event{
		Kind: tournament.Guess, Player: s.player, Holder: holder, Round: round, Turn: turn, Number: guess,
	})
}

// Row returns the seat's row in a table, or nil.
func (s *Seat) Row(table *scoreboard.Table) *scoreboard.Row {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	return table.Row(s.room.state.Seat(s.player).Number)
}

// Leave frees the seat for its player's next connection. If that cannot be
// stored, they are only asked whether to take it over.
func (s *Seat) Leave() {
	s.room.release(s)
	_ = s.room.submit(tournament.Event{Kind: tournament.Leave, Player: s.player, Holder: s.sitter.Holder})
}
