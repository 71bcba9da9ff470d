package hub

import (
	"fmt"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

var errOverQuota = refusal.New(refusal.Limit, "Your address is over its hourly limit, so that game was practice: not stored.")

// Record stores a game, and returns once it is on disk. A refusal says that it is
// not in the database. Cut says that the server ended the game.
func (v *Visitor) Record(result game.Result, cut bool) error {
	h := v.hub
	entry := results.Entry{Game: scores.NewGame(h.newGameID(), v.owner(), result, cut, h.store.Now())}
	if v.newKey() {
		// While storage fails every key looks new, so it counts once, not once a game.
		v.keyCounted = v.keyCounted || v.allow(access.NewPlayers)
		if !v.keyCounted {
			return errOverQuota
		}
		entry.Key, entry.User = v.Key, v.User
	}
	if !v.allow(access.StoredGames) {
		return errOverQuota
	}
	v.noteGame(entry.Game.ID)
	if err := h.recorder.Record(entry); err != nil {
		return err
	}
	v.savedAt = time.Now()
	if entry.Key != "" {
		h.workers.Report("finding a player", v.identifyInTime())
	}
	return nil
}

func (h *Hub) newGameID() string { return fmt.Sprintf("%s%010x", h.node.ID, h.counter.Add(1)) }

// Stats are the visitor's own totals. A guest's cover their connection or browser.
func (v *Visitor) Stats() (results.Stats, error) {
	if !v.Guest() {
		if _, err := v.Player(); err != nil {
			return results.Stats{}, err
		}
	}
	return v.hub.totals.Stats(v.owner(), v.Name(), v.savedAt)
}

// Board returns a board with the visitor's own row.
func (v *Visitor) Board(q results.BoardQuery) (results.Board, error) {
	return v.hub.totals.Board(q, v.owner(), v.savedAt)
}

// Place is Board without rows, for a player who should not be kept waiting.
func (v *Visitor) Place(mode game.Mode) (results.Board, error) {
	owner, savedAt := v.owner(), v.savedAt
	return worker.WithTimeout(func() (results.Board, error) {
		return v.hub.totals.Board(results.MainBoard(mode), owner, savedAt)
	})
}

// Streak counts the dailies that the visitor has won in a row. Like Place, it keeps nobody waiting.
func (v *Visitor) Streak() (int, error) {
	owner, db := v.owner(), v.hub.store
	return worker.WithTimeout(func() (int, error) { return db.Streak(owner, scores.Day.Slot(db.Now())) })
}

// History yields all of the visitor's games.
func (v *Visitor) History() results.Games { return v.hub.totals.History(v.owner()) }

// LatestGames returns the visitor's last games, newest first.
func (v *Visitor) LatestGames(count int) ([]scores.Game, error) {
	return v.hub.store.LatestGames(v.owner(), count)
}

// Board returns a board that is at most two seconds old.
func (h *Hub) Board(q results.BoardQuery) (results.Board, error) {
	return h.totals.Board(q, store.Nobody, time.Time{})
}

// GlobalStats are everyone's totals, guests included.
func (h *Hub) GlobalStats() (results.Stats, error) { return h.totals.GlobalStats() }

// PlayerStats are a named player's totals.
func (h *Hub) PlayerStats(typed string) (results.Stats, error) {
	player, err := players.Find(h.store.Reader, typed)
	if err != nil {
		return results.Stats{}, err
	}
	return h.totals.Stats(player.ID, player.Name, time.Time{})
}

// CountGames is how many games a player has, finished or not.
func (h *Hub) CountGames(player int64) (int, error) { return h.totals.Count(player) }
