package hub

import (
	"cmp"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/store/scores"
)

// longGame is the guesses after which each further one counts against the
// quota of games, since each stores all those before it again.
const longGame = 100

var errTooManyGames = refusal.New(refusal.Limit, "Your address has played too many games this hour. Try again later.")

// Play is a visitor's games that outlive a connection: the daily, and one other at a time.
type Play struct{ v *Visitor }

// Play returns the visitor's resumable games.
func (v *Visitor) Play() Play { return Play{v} }

// Current returns the latest game that is no daily, over or not, or nil.
func (p Play) Current() (*results.Game, error) { return p.v.hub.resumables.Current(p.v.owner()) }

// Find returns one of the visitor's games, or results.ErrNoSuchGame.
func (p Play) Find(id string) (results.Game, error) { return p.v.hub.resumables.Find(p.v.owner(), id) }

// Daily says how the visitor stands with the daily, and starts nothing.
func (p Play) Daily() (results.Daily, error) { return p.v.hub.resumables.Daily(p.v.owner()) }

// Start begins a game, which charges the one before if that is unfinished. Kind is
// for a twist, and may be empty. A daily that has begun is returned as it stands.
func (p Play) Start(mode game.Mode, kind game.TwistKind) (results.Game, error) {
	v, h := p.v, p.v.hub
	if v.newKey() {
		if _, err := v.Player(); err != nil {
			return results.Game{}, err
		}
	}
	if mode == game.ModeDaily {
		daily, err := p.Daily()
		if err != nil {
			return results.Game{}, err
		}
		if daily.Game != nil {
			return *daily.Game, nil
		}
	}
	if !v.allow(access.StoredGames) {
		return results.Game{}, errTooManyGames
	}
	if mode == game.ModeDaily {
		return h.resumables.StartDaily(v.owner(), h.newGameID())
	}
	return h.resumables.Start(v.owner(), h.newGameID(), mode, kind)
}

// Move stores a move, and returns the game as it stands then, also along with a
// refusal. Sending a move again is harmless.
func (p Play) Move(id string, move results.Move) (results.Game, error) {
	v := p.v
	if move.Turn > longGame && !v.allow(access.StoredGames) {
		g, err := p.Find(id)
		return g, cmp.Or[error](err, errTooManyGames)
	}
	g, counted, err := v.hub.resumables.Move(v.owner(), id, move)
	if counted && g.Mode == game.ModeDaily && move.Turn == 1 {
		v.played.daily = id
	}
	if counted && g.Over {
		v.finished(g)
	}
	return g, err
}

func (v *Visitor) finished(g results.Game) {
	v.savedAt = time.Now()
	if v.played.daily == g.ID {
		v.noteGame(g.ID)
	}
	v.LogGame(g.Stored(), !g.Mode.Info().HasTotals, g.Duration())
}

// LogGame counts a game that has ended in the metrics, and logs it.
func (v *Visitor) LogGame(g scores.Game, practice bool, took time.Duration) {
	outcome := "abandoned"
	if g.Outcome == scores.Won {
		outcome = "won"
	}
	v.hub.metrics.Games.WithLabelValues(string(g.Mode), outcome).Inc()
	if !v.MayLog() {
		return
	}
	var peer [64]byte
	v.hub.log.Info().Str("session", v.ID).Str("player", cmp.Or(v.Name(), "guest")).Str("transport", v.Transport).
		Bytes("peer", v.Peer.AppendTo(peer[:0])).Str("mode", string(g.Mode)).Str("outcome", outcome).Bool("practice", practice).
		Int("guesses", len(g.Guesses)).Dur("duration", took).Msg("game")
}
