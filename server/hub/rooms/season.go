package rooms

import (
	"slices"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

// SeasonPoints gives each ranked player who made a guess a point, and one more for
// each such player who came after them. There are none until the room has finished.
func (r *Room) SeasonPoints() (points store.Points, finished bool) {
	if r.Status().Phase != tournament.Finished {
		return nil, false
	}
	s := r.state // which never changes again, so it needs no lock
	var counted []tournament.Standing
	for _, standing := range s.Standings(s.Round()) {
		for i, round := range s.Rounds {
			if standing.Rank > 0 && !round.Void && standing.Seat.Play(i+1) != nil {
				counted = append(counted, standing)
				break
			}
		}
	}
	points = store.Points{}
	after := 0
	for i, standing := range slices.Backward(counted) {
		if i+1 < len(counted) && standing.Rank != counted[i+1].Rank {
			after = len(counted) - 1 - i
		}
		points[int64(standing.Seat.Player)] = 1 + after
	}
	return points, true
}
