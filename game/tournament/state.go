package tournament

import (
	"sync"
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
	waiting         int           // seats that this round waits for
	digest          func() string // computed once, after the end
}

// A Round is what all seats share of one round.
type Round struct {
	game.Puzzle
	Void bool
	// CutShort is set if a host ended the round before its time.
	CutShort bool
	// Length is how long the round ran. It is zero until the round is over.
	Length time.Duration

	par     game.Waste
	beganAt int64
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
	// Connected is set while there is a holder, unless that seems to be gone.
	Connected bool

	plays     []*Play   // by round; nil where the seat made no guess
	hunt      game.Hunt // the last of the plays, in full
	presentIn int       // the last round in which it had a connection
}

// New returns a tournament that is waiting for players.
func New(settings Settings, seed Seed) *State {
	s := &State{Settings: settings, Seed: seed, seatOf: map[PlayerID]*Seat{}}
	s.digest = sync.OnceValue(s.computeDigest)
	return s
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

// Waiting counts the seats that the open round waits for.
func (s *State) Waiting() int {
	if s.Phase != Playing {
		return 0
	}
	return s.waiting
}

// WaitsFor reports whether a round is open and waits for the seat: it is not
// done, and has had a connection at some time since the round began.
func (s *State) WaitsFor(seat *Seat) bool {
	return s.Phase == Playing && seat.presentIn == s.Round() && !seat.Kicked && !seat.Play(s.Round()).Done()
}

func (s *State) addSeat(player PlayerID) *Seat {
	seat := &Seat{Number: len(s.Seats) + 1, Player: player}
	s.Seats = append(s.Seats, seat)
	s.seatOf[player] = seat
	s.seated++
	return seat
}
