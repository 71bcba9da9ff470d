package tournament

import (
	"cmp"
	"slices"
	"time"

	"guess.example.org/guess/game"
)

// dropFrom is the count of rounds from which each player's worst is dropped.
const dropFrom = 5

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
}

// Standings ranks the seats on rounds 1 to upTo, best first, without the kicked.
func (s *State) Standings(upTo int) []Standing {
	meddlers := map[PlayerID]bool{}
	for _, action := range s.Actions {
		meddlers[action.By] = meddlers[action.By] || action.meddles()
	}
	var ranked, unranked []Standing
	for _, seat := range s.Seats {
		switch {
		case seat.Kicked:
		case meddlers[seat.Player]:
			unranked = append(unranked, s.standing(seat, upTo))
		default:
			ranked = append(ranked, s.standing(seat, upTo))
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

func (s *State) standing(seat *Seat, upTo int) Standing {
	standing := Standing{Seat: seat}
	var worst game.Waste
	counted := 0
	for i, round := range s.Rounds[:upTo] {
		if round.Void {
			continue
		}
		play := seat.Play(i + 1)
		score := s.Score(play)
		standing.Score += score
		worst = max(worst, score)
		counted++
		// An unfinished round is timed to its end, and a junk guess's time falls
		// to the next candidate. Otherwise either would lower the mean.
		switch {
		case play != nil && play.Found:
			standing.Time += play.Times[len(play.Times)-1]
			standing.Guesses += play.candidates
			standing.Luck += round.Span.Par() + play.Waste - game.Waste(len(play.Guesses))*game.OneGuess
		case i < s.Closed():
			standing.Time += round.Length
			if play != nil {
				standing.Guesses += play.candidates
			}
		}
	}
	if counted >= dropFrom {
		standing.Score -= worst
	}
	return standing
}

// Score is what a play scores. A missed round's play is nil.
func (s *State) Score(play *Play) game.Waste {
	worst := s.Settings.Scoring.worst()
	switch {
	case play == nil || !play.Found:
		return worst
	case s.Settings.Scoring == ByGuesses:
		return min(game.Waste(len(play.Guesses))*game.OneGuess, worst)
	default:
		return min(play.Waste, worst)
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
