package rooms

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

// storeResults turns the next piece of a finished room's plays into its players'
// games. The database says how far that has come, so any node can go on with it.
// A finished state never changes, so it is read without the lock.
func (r *Room) storeResults() error {
	if r.resultsStored || r.state.Phase != tournament.Finished {
		return nil
	}
	from, pending, err := r.store.PendingResults(r.Code)
	if err != nil {
		return err
	}
	if r.wasFinished && !pending { // so that reading an old room writes nothing
		r.resultsStored = true
		return nil
	}
	games, to := r.games(from)
	last := to == r.state.Round()*len(r.state.Seats)
	var first bool
	err = r.store.Write(func(tx store.Tx) (err error) {
		if !pending {
			first, err = tx.FinishRoom(r.Code)
			if !first || err != nil {
				return err
			}
		}
		if advanced, err := tx.AdvanceResults(r.Code, from, to, last, r.store.Now()); !advanced || err != nil {
			return err
		}
		return tx.AddGames(games)
	})
	if err != nil {
		return err
	}
	if first {
		r.list.config.Log.Info().Str("room", r.Code).Int("players", len(r.state.Seats)).Int("rounds", r.state.Round()).Msg("tournament finished")
	}
	if last || (!pending && !first) {
		_, pending, err = r.store.PendingResults(r.Code)
		r.resultsStored = err == nil && !pending
	}
	return err
}

// games returns a piece of the room's games, and where the next piece begins.
// Positions run through the rounds of each seat in turn, so that a piece changes
// the totals of few players.
func (r *Room) games(position int) (games []scores.Game, next int) {
	s := r.state
	for ; position < s.Round()*len(s.Seats) && len(games) < store.Piece; position++ {
		number, seat := position%s.Round()+1, s.Seats[position/s.Round()]
		round := s.Rounds[number-1]
		if seat.Play(number) != nil && !round.Void && !seat.Kicked {
			id := fmt.Sprintf("%.16s-%d-%d", r.seedHash, number, seat.Number)
			result := game.Result{Mode: game.ModeTournament, Hunt: s.Hunt(seat, number)}
			games = append(games, scores.NewGame(id, int64(seat.Player), result, round.CutShort, time.UnixMilli(s.At)))
		}
	}
	return games, position
}

// Export refuses before the end, when it would give the seed away. It needs no
// storage, and the room is not locked while the report is made or written.
func (r *Room) Export() (tournament.Report, error) {
	r.mu.Lock()
	finished := r.state.Phase == tournament.Finished
	if finished && r.report == nil {
		names := maps.Clone(r.people)
		r.report = sync.OnceValue(func() tournament.Report { return r.state.Report(r.Code, names.name(r.host), names.name) })
	}
	report := r.report
	r.mu.Unlock()
	if !finished {
		return tournament.Report{}, refusal.New(refusal.Conflict, "A tournament can be exported once it has finished.")
	}
	return report(), nil
}
