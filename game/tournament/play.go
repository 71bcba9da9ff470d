package tournament

import (
	"time"

	"guess.example.org/guess/game"
)

// A Play is one seat's guesses in one round. A room keeps up to 200,000 plays, so
// this is only the record; State.Hunt has the rest. A nil play has not begun.
type Play struct {
	guesses    []timedGuess
	waste      game.Waste
	secret     int32
	cost       int32
	candidates int32 // the guesses that the hints before them allowed
	found      bool
}

// A timedGuess is a guess, and when it came on the round's clock.
type timedGuess struct{ number, millis int32 }

// Turns is the count of guesses.
func (p *Play) Turns() int {
	if p == nil {
		return 0
	}
	return len(p.guesses)
}

// Found reports whether the last guess was right.
func (p *Play) Found() bool { return p != nil && p.found }

// Done reports whether the play takes no more guesses.
func (p *Play) Done() bool { return p.Found() || p.Turns() >= game.MaxGuesses }

// Opening is the first guess.
func (p *Play) Opening() int { return int(p.guesses[0].number) }

// Play returns the seat's guesses in a round, or nil if it made none.
func (s *Seat) Play(round int) *Play {
	if round < 1 || round > len(s.plays) {
		return nil
	}
	return s.plays[round-1]
}

// Hunt is a seat's game in a round that has begun. The caller may keep it, and
// must not add guesses to it.
func (s *State) Hunt(seat *Seat, round int) game.Hunt {
	play := seat.Play(round)
	if play != nil && round == len(seat.plays) {
		return seat.hunt
	}
	puzzle := s.Rounds[round-1].Puzzle
	hunt := puzzle.NewHunt(s.Seed.Secret(puzzle, round, seat.Number))
	for turn := range play.Turns() {
		hunt.Play(int(play.guesses[turn].number))
	}
	return hunt
}

// addGuess counts a guess of the last round begun, made at the given time.
func (s *State) addGuess(seat *Seat, guess int, at time.Duration) *Play {
	round := s.Round()
	play := seat.Play(round)
	if play == nil {
		seat.hunt = s.Hunt(seat, round)
		play = &Play{secret: int32(seat.hunt.Secret), guesses: make([]timedGuess, 0, 8)}
		seat.plays = append(seat.plays, make([]*Play, round-len(seat.plays))...)
		seat.plays[round-1] = play
	}
	if seat.hunt.Left.Holds(guess) {
		play.candidates++
	}
	seat.hunt.Play(guess)
	play.guesses = append(play.guesses, timedGuess{int32(guess), int32(at.Milliseconds())})
	play.waste, play.cost, play.found = seat.hunt.Waste, int32(seat.hunt.Cost), seat.hunt.Found
	return play
}
