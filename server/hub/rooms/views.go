package rooms

import (
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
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
	// edits counts the events that may change a table, and sits those that
	// may change who holds a seat.
	edits, sits       int
	stage             stage
	players, watchers signal
	tables            map[int]*scoreboard.Table // by their last round
	live              *scoreboard.Table
	report            func() tournament.Report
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
		seedHash: seed.Hash(), tables: map[int]*scoreboard.Table{},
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
	if event.Kind == tournament.Beat {
		return
	}
	r.edits++
	r.live = nil
	if seat := r.state.Seat(event.Player); event.Kind == tournament.Sit {
		r.sits++
	} else if event.Kind == tournament.Guess && seat != nil && seat.Play(event.Round).Done() {
		delete(r.tables, event.Round)
	}
}

// invalidate is for a change that may show in any table.
func (v *views) invalidate() {
	v.edits++
	clear(v.tables)
	v.live, v.report = nil, nil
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
