package tournament

import (
	"time"

	"guess.example.org/guess/game"
)

// Phase is where a tournament stands. A pause holds any phase still.
type Phase uint8

// The phases. Break and Playing alternate.
const (
	Lobby Phase = iota
	Break
	Playing
	Finished
)

// State is a tournament after some events. Only Apply changes it.
type State struct {
	Settings Settings
	Seed     Seed
	Phase    Phase
	Paused   bool
	Locked   bool
	Seats    []*Seat
	Rounds   []Round // those that have begun
	Actions  []Action
	// At is the time of the last event, in Unix milliseconds.
	At int64

	seatOf          map[PlayerID]*Seat
	elapsed, length time.Duration // of the phase, less pauses
	seated, done    int           // seats not kicked, and those of them through with this round
}

// A Round is what all seats share of one round.
type Round struct {
	Span game.Span
	Void bool
	// Length is how long the round ran. It is zero until the round is over.
	Length time.Duration
}

// A Seat is one player's place in a room.
type Seat struct {
	Number int // from 1, in order of arrival
	Player PlayerID
	Kicked bool
	// Holder is the session in the seat, if any. Device is the browser that sat
	// last, and Borrowed is set if it came by a reseat code.
	Holder   string
	Device   string
	Borrowed bool
	Ticket   string

	plays []*Play // by round; nil where the seat made no guess
}

// A Play is one seat's guesses in one round.
type Play struct {
	game.Hunt
	// Times holds when each guess came, on the round's clock.
	Times      []time.Duration
	candidates int
}

// New returns a tournament that is waiting for players.
func New(settings Settings, seed Seed) *State {
	return &State{Settings: settings, Seed: seed, seatOf: map[PlayerID]*Seat{}}
}

// Seat returns a player's seat, or nil.
func (s *State) Seat(player PlayerID) *Seat { return s.seatOf[player] }

// Round is the number of the round that began last, or 0.
func (s *State) Round() int { return len(s.Rounds) }

// Closed is the count of rounds that are over.
func (s *State) Closed() int {
	if s.Phase == Playing {
		return s.Round() - 1
	}
	return s.Round()
}

// Running reports whether the clock runs.
func (s *State) Running() bool { return !s.Paused && (s.Phase == Break || s.Phase == Playing) }

// Left is what remained of the round or break at the last event.
func (s *State) Left() time.Duration { return s.length - s.elapsed }

// Players counts the seats, less the kicked, and those through with the round.
func (s *State) Players() (seated, done int) { return s.seated, s.done }

// Play returns the seat's guesses in a round, or nil if it made none.
func (s *Seat) Play(round int) *Play {
	if round < 1 || round > len(s.plays) {
		return nil
	}
	return s.plays[round-1]
}

func (s *State) addSeat(player PlayerID) *Seat {
	seat := &Seat{Number: len(s.Seats) + 1, Player: player}
	s.Seats = append(s.Seats, seat)
	s.seatOf[player] = seat
	s.seated++
	return seat
}

// addGuess counts a guess of the last round begun, made at the given time.
func (s *State) addGuess(seat *Seat, guess int, at time.Duration) *Play {
	round := s.Round()
	play := seat.Play(round)
	if play == nil {
		play = &Play{Hunt: game.NewHunt(s.Rounds[round-1].Span, s.Seed.Secret(round, seat.Number))}
		seat.plays = append(seat.plays, make([]*Play, round-len(seat.plays))...)
		seat.plays[round-1] = play
	}
	if play.Left.Holds(guess) {
		play.candidates++
	}
	play.Guess(guess)
	play.Times = append(play.Times, at)
	return play
}

// Done reports whether the play takes no more guesses. A nil play has not begun.
func (p *Play) Done() bool { return p != nil && p.Over() }

func (p *Play) turns() int {
	if p == nil {
		return 0
	}
	return len(p.Guesses)
}
