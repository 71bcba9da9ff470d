// Package command has what all of a session's commands share: the environment
// that they run in, and how their errors reach the player and the log.
package command

import (
	"cmp"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store/scores"
	"guess.example.org/guess/server/throttle"
	"guess.example.org/guess/server/view"
)

// A Handler runs a command.
type Handler = func(*Env, cmdline.Args) error

// A Table lists commands. Each package of commands exports one.
type Table = cmdline.Table[Handler]

// Shared is what all sessions have in common.
type Shared struct {
	Hub     *hub.Hub
	Log     zerolog.Logger
	Metrics *metrics.Metrics
	Secrets game.Secrets
	// Start is the command that a session without one gets before the lobby.
	Start      string
	Invitation view.Invitation
	// Idle and Stall are how long a client may send nothing and read nothing, and
	// Rate its words a second. Zero is no limit.
	Idle, Stall time.Duration
	Rate        int
	// Throttle holds back costly queries. Nil is no limit.
	Throttle *throttle.Throttle
	// Local is set where there is no server, and so nobody else.
	Local bool
}

// An Env is what a command is given. There is one for each session.
type Env struct {
	*Shared
	Term    *terminal.Terminal
	Visitor *hub.Visitor
	// Alone is set if the session runs one command and no lobby.
	Alone bool

	// Games counts this session's games, and LastGame is the last, practice included.
	Games    int
	LastGame *scores.Game
	// GameIsNew is set until the lobby has commented on LastGame.
	GameIsNew bool
	// EndedSeries is the word that was last taken for no at "play again?", until
	// the lobby has looked at it.
	EndedSeries string
	// MissedLogin is the name at which the last command's login failed, if it did.
	MissedLogin string
	// OfferedName is set once the lobby has offered a guest a name.
	OfferedName bool
	// LastRoom is for commands that leave the code out. SeatedIn is the room in
	// which the session is playing now.
	LastRoom, SeatedIn string
}

// Advice tells the player to run a command that only the lobby gives lasting effect.
func (env *Env) Advice(command string) string {
	if env.Alone {
		return "Connect with no command, and type: " + command
	}
	return "Type: " + command
}

// Event adds who the session is to a log event.
func (env *Env) Event(e *zerolog.Event) *zerolog.Event {
	v := env.Visitor
	if v == nil {
		return e
	}
	var peer [64]byte
	return e.Str("session", v.ID).Str("player", cmp.Or(v.Name(), "guest")).
		Str("transport", v.Transport).Bytes("peer", v.Peer.AppendTo(peer[:0]))
}
