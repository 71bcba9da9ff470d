package tournament

import (
	"cmp"
	"slices"
	"time"

	"guess.example.org/guess/game"
)

// DropFrom is the count of rounds from which each player's worst is dropped.
const DropFrom = 5

// A Standing is a seat's place after some rounds.
type Standing struct {
	Seat *Seat
	// Rank is shared by seats that tie in full, and 0 for an unranked host.
	Rank  int
	Score game.Waste
	// Time over Guesses is the tie-break.
	Time    time.Duration
	Guesses int
	// Luck is how many guesses fewer the seat needed than its choices deserved.
	Luck game.Waste
	// Dropped is the round that does not count, or 0.
	Dropped int
}

// Standings ranks the seats on rounds 1 to upTo, best first, without the kicked.
func (s *State) Standings(upTo int) []Standing {
	return s.rank(func(seat *Seat) Standing { return s.standing(seat, upTo) })
}

// Winners returns the ranked seats that did best in one round, if any finished it.
func (s *State) Winners(round int) (winners []*Seat) {
	for _, standing := range s.rank(func(seat *Seat) Standing { return s.inRound(seat, round) }) {
		if standing.Rank == 1 && standing.Seat.Play(round).Found() {
			winners = append(winners, standing.Seat)
		}
	}
	return winners
}

func (s *State) rank(standing func(*Seat) Standing) []Standing {
	meddlers := map[PlayerID]bool{}
	for _, action := range s.Actions {
		meddlers[action.By] = meddlers[action.By] || action.meddles()
	}
	var ranked, unranked []Standing
	for _, seat := range s.Seats {
		switch {
		case seat.Kicked:
		case meddlers[seat.Player]:
			unranked = append(unranked, standing(seat))
		default:
			ranked = append(ranked, standing(seat))
		}
	}
	slices.SortFunc(ranked, func(a, b Standing) int { return cmp.Or(a.Compare(b), a.Seat.Number-b.Seat.Number) })
	for i := range ranked {
		ranked[i].Rank = i + 1
		if i > 0 && ranked[i].Compare(ranked[i-1]) == 0 {
			ranked[i].Rank = ranked[i-1].Rank
		}
	}
	return append(ranked, unranked...)
}

// Compare orders by score, then by mean time per guess. Better is less.
func (a Standing) Compare(b Standing) int {
	if order := cmp.Compare(a.Score.Millionths(), b.Score.Millionths()); order != 0 {
		return order
	}
	if a.Guesses == 0 || b.Guesses == 0 {
		return cmp.Compare(min(b.Guesses, 1), min(a.Guesses, 1))
	}
	return cmp.Compare(a.Time.Milliseconds()*int64(b.Guesses), b.Time.Milliseconds()*int64(a.Guesses))
}

// standing sums a seat's rounds. The dropped round leaves the tie-break too, or
// a burst of quick guesses in it would lower the mean at no cost. Of equally bad
// rounds the one goes that helps most, so that spoiling one never gains anything.
func (s *State) standing(seat *Seat, upTo int) Standing {
	total, counted := Standing{Seat: seat}, 0
	for i := range upTo {
		if !s.Rounds[i].Void {
			one := s.inRound(seat, i+1)
			total.Score += one.Score
			total.Time += one.Time
			total.Guesses += one.Guesses
			total.Luck += one.Luck
			counted++
		}
	}
	if counted < DropFrom {
		return total
	}
	var best Standing
	for i := range upTo {
		if !s.Rounds[i].Void {
			one, without := s.inRound(seat, i+1), total
			without.Score -= one.Score
			without.Time -= one.Time
			without.Guesses -= one.Guesses
			without.Dropped = i + 1
			if best.Dropped == 0 || without.Compare(best) < 0 {
				best = without
			}
		}
	}
	return best
}

// inRound times an unfinished round to its end, and lets a junk guess's time
// fall to the next candidate. Otherwise either would lower the mean.
func (s *State) inRound(seat *Seat, number int) Standing {
	round, play := &s.Rounds[number-1], seat.Play(number)
	one := Standing{Seat: seat, Score: s.Score(play), Time: round.Length}
	switch {
	case play == nil:
	case play.found:
		one.Time = time.Duration(play.guesses[play.Turns()-1].millis) * time.Millisecond
		one.Guesses = int(play.candidates)
		one.Luck = round.par + play.waste - game.Waste(play.cost)*game.OneGuess
	case number <= s.Closed():
		one.Guesses = int(play.candidates)
	}
	return one
}

// Score is what a play scores. A missed round's play is nil.
func (s *State) Score(play *Play) game.Waste {
	worst := s.Settings.Scoring.Worst()
	switch {
	case !play.Found():
		return worst
	case s.Settings.Scoring == ByGuesses:
		return min(game.Waste(play.Turns())*game.OneGuess, worst)
	default:
		return min(play.waste, worst)
	}
}

// Luckiest returns the standing with the most luck, if anybody had any.
func Luckiest(standings []Standing) (Standing, bool) {
	var luckiest Standing
	for _, standing := range standings {
		if standing.Luck > luckiest.Luck {
			luckiest = standing
		}
	}
	return luckiest, luckiest.Seat != nil
}
