package rooms

import (
	"cmp"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
)

// Small changes are announced no more often than this, however many there are.
const (
	playersInterval  = time.Second
	watchersInterval = 250 * time.Millisecond
)

// views is what a room keeps for its readers. Each wakes, and reads the newest:
// nothing queues up for a slow one.
type views struct {
	seedHash string
	// edits counts the events that may change the standings, and sits those that
	// may change who holds a seat.
	edits, sits       int
	stage             stage
	players, watchers signal
	tables            map[int]*Table // by their last round
	export            *Export
	seats             int
}

// A stage is what everybody must hear of at once when it changes.
type stage struct {
	phase          tournament.Phase
	round, actions int
}

// A signal wakes all who wait for a count to change.
type signal struct {
	changed chan struct{}
	count   int
	at      time.Time
}

func newViews(seed tournament.Seed) views {
	return views{
		seedHash: seed.Hash(), tables: map[int]*Table{},
		players: signal{changed: make(chan struct{})}, watchers: signal{changed: make(chan struct{})},
	}
}

// raise wakes the waiters if count is new and the interval has passed, and
// returns when to try again.
func (s *signal) raise(count int, interval time.Duration) time.Duration {
	if count == s.count {
		return time.Hour
	}
	if wait := interval - time.Since(s.at); wait > 0 {
		return wait
	}
	close(s.changed)
	*s = signal{make(chan struct{}), count, time.Now()}
	return time.Hour
}

// noteEvent keeps the tables that an event leaves true: a hall that comes back
// at once, or plays on while the results of a round go out, shares one.
func (r *Room) noteEvent(event tournament.Event) {
	if now := (stage{r.state.Phase, r.state.Round(), len(r.state.Actions)}); now != r.stage {
		r.stage = now
		r.invalidate()
		r.wakeReaders()
	}
	if len(r.state.Seats) > r.seats {
		r.seats = len(r.state.Seats)
		r.invalidate()
	}
	if seat := r.state.Seat(event.Player); event.Kind == tournament.Sit {
		r.sits++
	} else if event.Kind == tournament.Guess && seat != nil && seat.Play(event.Round).Done() {
		r.edits++
		delete(r.tables, event.Round)
	}
}

// invalidate is for a change that may show in any table.
func (v *views) invalidate() {
	v.edits++
	clear(v.tables)
	v.export = nil
}

// wakeReaders makes the next publish wake everybody.
func (v *views) wakeReaders() {
	v.sits++
	v.players.at, v.watchers.at = time.Time{}, time.Time{}
}

// publish wakes the readers who have something new, and returns when to look again.
func (r *Room) publish() time.Duration {
	return min(r.players.raise(r.sits, playersInterval), r.watchers.raise(r.edits, watchersInterval))
}

// A Status is a room as anyone with its code may see it. It holds no live secret.
type Status struct {
	Code, Host string
	Settings   tournament.Settings
	Phase      tournament.Phase
	Paused     bool
	// Round is the round that began last, Span its range, and Closed the count
	// of rounds that are over.
	Round, Closed int
	Span          game.Span
	// Left is what remains of the round or break.
	Left time.Duration
	// Seated counts the players, and Done those who are through with the round.
	Seated, Done int
	// Arrivals and Actions count what Room.Arrivals and Room.Actions list.
	Arrivals, Actions int
	SeedHash          string
	// ForPlayers closes at the next change that a seated player must hear of,
	// and ForWatchers at the next that could show in the standings.
	ForPlayers, ForWatchers <-chan struct{}
}

// Status describes the room as it is now.
func (r *Room) Status() Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.state
	status := Status{
		Code: r.Code, Host: r.name(r.host), Settings: s.Settings, Phase: s.Phase, Paused: s.Paused,
		Round: s.Round(), Closed: s.Closed(), Left: s.Left(), Arrivals: len(s.Seats), Actions: len(s.Actions),
		SeedHash: r.seedHash, ForPlayers: r.players.changed, ForWatchers: r.watchers.changed,
	}
	status.Seated, status.Done = s.Players()
	if s.Round() > 0 {
		status.Span = s.Rounds[s.Round()-1].Span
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

// A Table is the standings after some rounds. Readers share it, and must not change it.
type Table struct {
	// Rows are best first. Before round 1 that is the order of arrival.
	Rows []Row
	// Void is set if the last of the rounds counts for nothing.
	Void bool
	// Luckiest needed Luck guesses fewer than their choices deserved. It is
	// empty if nobody was lucky.
	Luckiest string
	Luck     float64
	// Seed and Digest are empty until the end.
	Seed   tournament.Seed
	Digest string

	rowOfSeat map[int]int
}

// A Row is one player's standing.
type Row struct {
	tournament.ExportedStanding
	// Move is the places gained in the table's last round, RoundScore the score
	// in it, and Found whether the secret was.
	Move       int     `json:"-"`
	RoundScore float64 `json:"-"`
	Found      bool    `json:"-"`
}

// Table returns the standings on rounds 1 to upTo, computed once for all readers.
// A round under way counts as it stands: at the worst score until it is finished.
func (r *Room) Table(upTo int) *Table {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tables[upTo] == nil {
		r.tables[upTo] = r.buildTable(upTo)
	}
	return r.tables[upTo]
}

func (r *Room) buildTable(upTo int) *Table {
	standings := r.state.Standings(upTo)
	t := &Table{Rows: make([]Row, len(standings)), rowOfSeat: make(map[int]int, len(standings))}
	for i, standing := range standings {
		play := standing.Seat.Play(upTo)
		t.Rows[i] = Row{
			ExportedStanding: standing.Export(r.name(standing.Seat.Player)),
			RoundScore:       r.state.Score(play).Guesses(), Found: play != nil && play.Found,
		}
		t.rowOfSeat[standing.Seat.Number] = i
	}
	t.Void = upTo > 0 && r.state.Rounds[upTo-1].Void
	if upTo > 1 {
		for _, before := range r.state.Standings(upTo - 1) {
			i := t.rowOfSeat[before.Seat.Number]
			t.Rows[i].Move = before.Rank - standings[i].Rank
		}
	}
	if r.state.Phase == tournament.Finished {
		t.Seed, t.Digest = r.state.Seed, r.state.Digest()
		if luckiest, ok := tournament.Luckiest(standings); ok {
			t.Luckiest, t.Luck = r.name(luckiest.Seat.Player), luckiest.Luck.Guesses()
		}
	}
	return t
}

// Podium is the first three rows, short of any that is unranked, made no guess,
// or ties with a row for which there is no step.
func (t *Table) Podium() []Row {
	const steps = 3
	for i, row := range t.Rows {
		tiedOut := len(t.Rows) > steps && row.Rank != nil && t.Rows[steps].Rank != nil && *t.Rows[steps].Rank == *row.Rank
		if i == steps || row.Rank == nil || row.MillisPerGuess == nil || tiedOut {
			return t.Rows[:i]
		}
	}
	return t.Rows
}

// Standings is the JSON of a room.
type Standings struct {
	State     string `json:"state"`
	Round     int    `json:"round"`
	Standings []Row  `json:"standings"`
}

// Standings returns the live standings.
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
			names = append(names, r.name(seat.Player))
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
		action := Action{Kind: a.Kind, Player: r.name(a.Player), Number: a.Number, CutShort: a.CutShort}
		if a.By != 0 {
			action.By = r.name(a.By)
		}
		actions = append(actions, action)
	}
	return actions
}

func (r *Room) name(id tournament.PlayerID) string { return cmp.Or(r.people[id].Name, "(forgotten)") }
