package rooms

import (
	"cmp"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/store"
)

// A Status is a room as anyone with its code may see it. It holds no live secret.
type Status struct {
	Code, Host     string
	Settings       tournament.Settings
	Phase          tournament.Phase
	Paused, Locked bool
	// Round is the round that began last, Puzzle its range and twist, and Closed
	// the count of rounds that are over.
	Round, Closed int
	Puzzle        game.Puzzle
	// Left is what remains of the round or break.
	Left time.Duration
	// Seated counts the players, Done those who are through with the round, and
	// Waiting those whom it waits for. The rest are away.
	Seated, Done, Waiting int
	// Arrivals and Actions count what Room.Arrivals and Room.Actions list.
	Arrivals, Actions int
	SeedHash          string
	// ForPlayers closes at the next change that a seated player must hear of,
	// and ForWatchers at the next that could show in a table.
	ForPlayers, ForWatchers <-chan struct{}
}

// Status describes the room as it is now.
func (r *Room) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	status := Status{
		Code: r.Code, Host: r.people.name(r.host), Settings: s.Settings, Phase: s.Phase, Paused: s.Paused, Locked: s.Locked,
		Round: s.Round(), Closed: s.Closed(), Left: s.Left(), Waiting: s.Waiting(), Arrivals: len(s.Seats), Actions: len(s.Actions),
		SeedHash: r.seedHash, ForPlayers: r.players.changed, ForWatchers: r.watchers.changed,
	}
	status.Seated, status.Done = s.Players()
	if s.Round() > 0 {
		status.Puzzle = s.Rounds[s.Round()-1].Puzzle
	}
	if s.Running() {
		status.Left -= min(max(r.sinceLastEvent(), 0), tournament.Heartbeat, status.Left)
	}
	return status
}

// Running reports whether the clock runs.
func (s Status) Running() bool { return s.State() == "running" }

// State is lobby, running, paused or finished.
func (s Status) State() string {
	switch {
	case s.Phase == tournament.Lobby:
		return "lobby"
	case s.Phase == tournament.Finished:
		return "finished"
	case s.Paused:
		return "paused"
	default:
		return "running"
	}
}

// SecondsLeft is Left as a countdown shows it.
func (s Status) SecondsLeft() int { return int((s.Left + time.Second - 1) / time.Second) }

// Table returns the standings on rounds 1 to upTo, computed once for all readers.
func (r *Room) Table(upTo int) *scoreboard.Table {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.table(upTo)
}

// Live returns the standings after the last finished round, with the progress of the open one.
func (r *Room) Live() *scoreboard.Table {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live == nil {
		r.live = scoreboard.Live(r.state, r.table(r.state.Closed()))
	}
	return r.live
}

func (r *Room) table(upTo int) *scoreboard.Table {
	if r.tables[upTo] == nil {
		r.tables[upTo] = scoreboard.After(r.state, upTo, r.people.name)
	}
	return r.tables[upTo]
}

// Standings is the JSON of a room.
type Standings struct {
	State     string           `json:"state"`
	Round     int              `json:"round"`
	Standings []scoreboard.Row `json:"standings"`
}

// Standings returns the standings with any open round as it stands.
func (r *Room) Standings() Standings {
	status := r.Status()
	return Standings{status.State(), status.Round, r.Table(status.Round).Rows}
}

// Arrivals names the players from one count of arrivals up to another.
func (r *Room) Arrivals(from, to int) (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, seat := range r.state.Seats[from:to] {
		if !seat.Kicked {
			names = append(names, r.people.name(seat.Player))
		}
	}
	return names
}

// An Action is a host's command or an outage. By is empty if the server acted.
type Action struct {
	Kind       tournament.Kind
	By, Player string
	Number     int
	CutShort   bool
}

// Actions lists the actions from one count of them up to another.
func (r *Room) Actions(from, to int) (actions []Action) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.state.Actions[from:to] {
		action := Action{Kind: a.Kind, Player: r.people.name(a.Player), Number: a.Number, CutShort: a.CutShort}
		if a.By != 0 {
			action.By = r.people.name(a.By)
		}
		actions = append(actions, action)
	}
	return actions
}

// people says who each id in a room's events stands for today.
type people map[tournament.PlayerID]store.Player

func (p people) name(id tournament.PlayerID) string { return cmp.Or(p[id].Name, "(forgotten)") }
