package rooms

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// storeResults turns a finished room's rounds into its players' games, once.
// A finished state never changes, so it is read without the lock.
func (r *Room) storeResults() error {
	if r.finished || r.state.Phase != tournament.Finished {
		return nil
	}
	games := r.games()
	var first bool
	err := r.store.Write(func(tx store.Tx) (err error) {
		if first, err = tx.FinishRoom(r.Code); !first || err != nil {
			return err
		}
		return tx.AddGames(games)
	})
	r.finished = err == nil
	if r.finished && first {
		r.list.config.Log.Info().Str("room", r.Code).Int("players", len(r.state.Seats)).Int("games", len(games)).Msg("tournament finished")
	}
	return err
}

func (r *Room) games() (games []store.Game) {
	for i, round := range r.state.Rounds {
		// Only the host's cutting it short excuses an unfinished round.
		cut := slices.ContainsFunc(r.state.Actions, func(a tournament.Action) bool { return a.CutShort && a.DuringRound == i+1 })
		for _, seat := range r.state.Seats {
			if play := seat.Play(i + 1); play != nil && !round.Void && !seat.Kicked {
				id := fmt.Sprintf("%.16s-%d-%d", r.seedHash, i+1, seat.Number)
				result := game.Result{Mode: game.ModeTournament, Hunt: play.Hunt}
				games = append(games, store.NewGame(id, int64(seat.Player), result, cut, time.UnixMilli(r.state.At)))
			}
		}
	}
	return games
}

// An Export is a finished tournament. It may be large, so readers share it.
type Export struct {
	tournament.Export
	JSON []byte
}

// Export refuses before the end, when it would give the seed away.
func (r *Room) Export() (*Export, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.state.Phase != tournament.Finished {
		return nil, refusal.New(refusal.Conflict, "A tournament can be exported once it has finished.")
	}
	if r.export == nil {
		export := r.state.Export(r.Code, r.name(r.host), r.name)
		text, err := json.Marshal(export)
		if err != nil {
			return nil, err
		}
		r.export = &Export{export, append(text, '\n')}
	}
	return r.export, nil
}
