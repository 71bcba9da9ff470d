package tournament

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"guess.example.org/guess/game"
)

const host PlayerID = 100

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A room is a State with a fake clock, and a server that keeps its heartbeat.
type room struct {
	*State
	t   failer
	now int64
}

// newRoom seats players 1 to n.
func newRoom(t failer, settings Settings, seed Seed, n int) *room {
	r := &room{New(settings, seed), t, 1_800_000_000_000}
	for i := range n {
		r.do(Event{Kind: Sit, Player: PlayerID(i + 1), Holder: "first"})
	}
	return r
}

// started is a room of n players at the start of round 1, with breaks of 5 s.
func started(t failer, rounds, n int) *room {
	settings := Defaults
	settings.Rounds = rounds
	r := newRoom(t, settings, "seed", n)
	r.command(Start, 0)
	r.command(Next, 0)
	return r
}

func (r *room) try(e Event) error {
	e.At = r.now
	return r.Apply(e)
}

func (r *room) do(e Event) {
	r.t.Helper()
	if err := r.try(e); err != nil {
		r.t.Fatalf("%+v: %v", e, err)
	}
}

func (r *room) command(kind Kind, number int) {
	r.t.Helper()
	r.do(Event{Kind: kind, By: host, Number: number})
}

func (r *room) wait(d time.Duration) {
	for ; d > 0 && r.Phase != Finished; d -= Heartbeat {
		r.now += min(d, Heartbeat).Milliseconds()
		_ = r.try(Event{Kind: Beat}) // the one that ends the last round is refused
	}
}

func (r *room) guessEvent(player PlayerID, guess int) Event {
	seat := r.Seat(player)
	return Event{Kind: Guess, Player: player, Holder: seat.Holder, Round: r.Round(), Turn: seat.Play(r.Round()).turns() + 1, Number: guess}
}

func (r *room) guess(player PlayerID, guesses ...int) {
	r.t.Helper()
	for _, guess := range guesses {
		r.do(r.guessEvent(player, guess))
	}
}

// left is a player's candidates in this round.
func (r *room) left(player PlayerID) game.Span {
	if play := r.Seat(player).Play(r.Round()); play != nil {
		return play.Left
	}
	return r.Rounds[r.Round()-1].Span
}

// solve finishes a player's round perfectly, thinking before each guess.
func (r *room) solve(player PlayerID, thought time.Duration) {
	r.t.Helper()
	for round := r.Round(); !r.Seat(player).Play(round).Done(); {
		r.wait(thought)
		r.guess(player, r.left(player).Median())
	}
}

// runOut lets the clock end the round, if it is still open, and the break after it.
func (r *room) runOut() {
	if r.Phase == Playing {
		r.wait(r.Left())
	}
	r.wait(r.Left())
}

func (r *room) standingOf(player PlayerID) Standing { return r.standing(r.Seat(player), r.Round()) }

func (r *room) ranks() (text string) {
	for _, standing := range r.Standings(r.Round()) {
		text += fmt.Sprintf("%d:p%d ", standing.Rank, standing.Seat.Player)
	}
	return text
}

func want[T comparable](t failer, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}

func TestRoundEndsWhenAllAreDoneOrTimeIsUp(t *testing.T) {
	r := newRoom(t, Settings{Rounds: 2, Seconds: 30, Break: 20, Scoring: BySkill}, "seed", 2)
	r.command(Start, 0)
	want(t, "first countdown", r.Left(), 5*time.Second)
	r.wait(5 * time.Second)
	want(t, "first range", r.Rounds[0].Span, game.Span{Low: 1, High: 100})
	r.solve(1, 0)
	want(t, "phase with one done", r.Phase, Playing)
	r.solve(2, 0)
	want(t, "break", r.Left(), 20*time.Second)
	r.wait(50*time.Second - time.Millisecond)
	want(t, "phase at the last moment", r.Phase, Playing)
	r.now++
	want(t, "guess at the bell", r.try(r.guessEvent(1, 1)), error(ErrFinished))
	want(t, "length", r.Rounds[1].Length, 30*time.Second)
}

func TestClock(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(*room)
		left   time.Duration
		paused bool
	}{
		"runs":    {func(r *room) { r.wait(2500 * time.Millisecond) }, 47500 * time.Millisecond, false},
		"pause":   {func(r *room) { r.command(Pause, 0); r.wait(time.Minute) }, 50 * time.Second, true},
		"resume":  {func(r *room) { r.command(Pause, 0); r.now += 1e6; r.command(Resume, 0); r.wait(time.Second) }, 49 * time.Second, false},
		"extend":  {func(r *room) { r.command(Extend, 15) }, 65 * time.Second, false},
		"stall":   {func(r *room) { r.now += 4999; r.do(Event{Kind: Beat}) }, 50 * time.Second, false},
		"silence": {func(r *room) { r.now += 5000; r.do(Event{Kind: Beat}) }, 50 * time.Second, true},
		"restart": {func(r *room) { r.now += 900; r.do(Event{Kind: Outage}) }, 50 * time.Second, true},
		"jitter":  {func(r *room) { r.now -= 20; r.do(Event{Kind: Beat}); r.wait(20 * time.Millisecond) }, 50 * time.Second, false},
		"setback": {func(r *room) { r.now -= 1e7; r.do(Event{Kind: Beat}); r.wait(time.Second) }, 49 * time.Second, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := started(t, 1, 1)
			r.wait(10 * time.Second)
			c.happen(r)
			want(t, "left", r.Left(), c.left)
			want(t, "paused", r.Paused, c.paused)
		})
	}
}

func TestScores(t *testing.T) {
	for _, c := range []struct {
		scoring Scoring
		junk    int
		finish  bool
		score   float64
	}{
		{BySkill, 0, true, 0}, {BySkill, 2, true, 2}, {BySkill, 9, true, 3}, {BySkill, 1, false, 3}, {BySkill, 0, false, 3},
		{ByGuesses, 3, true, 4}, {ByGuesses, 20, true, 15}, {ByGuesses, 1, false, 15},
	} {
		r := started(t, 1, 1)
		r.Settings.Scoring = c.scoring
		r.guess(1, slices.Repeat([]int{0}, c.junk)...)
		if c.finish && c.scoring == BySkill {
			r.solve(1, 0)
		} else if c.finish {
			r.guess(1, r.Seed.Secret(1, 1))
		}
		r.runOut()
		want(t, fmt.Sprint(c), r.standingOf(1).Score.Guesses(), c.score)
	}
}

func TestWorstIsDroppedFromFiveCountedRounds(t *testing.T) {
	r := started(t, 7, 1)
	r.runOut()
	for _, score := range []float64{4, 5, 6, 4, 5} {
		r.guess(1, 0)
		r.solve(1, 0)
		want(t, fmt.Sprint("after round ", r.Round()), r.standingOf(1).Score.Guesses(), score)
		r.runOut()
	}
	r.command(Void, 7)
	r.Rounds[1].Void = true
	want(t, "five counted", r.standingOf(1).Score.Guesses(), 4)
	r.Rounds[2].Void = true
	want(t, "four counted", r.standingOf(1).Score.Guesses(), 6)
}

func TestTieGoesToTimePerCandidateLessPauses(t *testing.T) {
	r := started(t, 1, 4)
	r.command(Pause, 0)
	r.wait(time.Hour)
	r.command(Resume, 0)
	r.guess(2, 0)
	r.solve(2, 2*time.Second)
	r.guess(1, 0)
	r.solve(1, 2*time.Second)
	r.runOut()
	want(t, "ranks", r.ranks(), "1:p2 2:p1 3:p3 3:p4 ")
	best := r.standingOf(2)
	want(t, "mean", best.Time/time.Duration(best.Guesses), 2*time.Second)
}

func TestDroppedRoundCannotPadTheTieBreak(t *testing.T) {
	r := started(t, 5, 1)
	for range 4 {
		r.solve(1, time.Second)
		r.runOut()
	}
	for !r.Seat(1).Play(5).Done() {
		r.guess(1, r.left(1).Low)
	}
	standing := r.standingOf(1)
	want(t, "score", standing.Score, 0)
	want(t, "mean", standing.Time/time.Duration(standing.Guesses), time.Second)
}

func TestPlayingHostWhoMeddlesIsUnranked(t *testing.T) {
	for kind, ranked := range map[Kind]bool{Pause: true, Extend: true, Lock: true, Next: false, Void: false, Kick: false, Reseat: false, End: false} {
		r := started(t, 2, 2)
		r.do(Event{Kind: Sit, Player: host})
		r.do(Event{Kind: kind, By: host, Player: 2, Number: 1})
		standings := r.Standings(1)
		want(t, string(kind), standings[len(standings)-1].Rank > 0, ranked)
	}
}

func TestKickingTheLastOneOutEndsTheRound(t *testing.T) {
	r := started(t, 2, 2)
	r.solve(1, 0)
	r.do(Event{Kind: Kick, By: host, Player: 2})
	want(t, "phase", r.Phase, Break)
	want(t, "ranks", r.ranks(), "1:p1 ")
}

func TestRefusals(t *testing.T) {
	r := started(t, 2, 3)
	refuses := func(e Event, refusal Refusal) {
		t.Helper()
		if err := r.try(e); !errors.Is(err, refusal) {
			t.Errorf("%+v: got %v, want %v", e, err, refusal)
		}
	}
	once := r.guessEvent(1, 0)
	r.do(once)
	refuses(once, ErrOutOfTurn)
	refuses(Event{Kind: Sit, Player: 1, Holder: "second"}, ErrSeatTaken)
	stale := r.guessEvent(1, 0)
	r.do(Event{Kind: Sit, Player: 1, Holder: "second", Replaces: "first"})
	refuses(stale, ErrSeatTaken)
	refuses(Event{Kind: Leave, Player: 1, Holder: "first"}, ErrSeatTaken)

	r.do(Event{Kind: Reseat, Player: 2, Ticket: "code"})
	refuses(Event{Kind: Sit, Player: 3, Ticket: "code"}, ErrTicket)
	r.do(Event{Kind: Sit, Player: 2, Ticket: "code", Holder: "second"})
	refuses(Event{Kind: Sit, Player: 2, Ticket: "code"}, ErrTicket)

	r.do(Event{Kind: Kick, Player: 3})
	refuses(Event{Kind: Sit, Player: 3}, ErrKicked)
	refuses(Event{Kind: Kick, Player: 4}, ErrNoSeat)
	r.command(Lock, 0)
	refuses(Event{Kind: Sit, Player: 4}, ErrLocked)
	r.command(Unlock, 0)
	for player := PlayerID(4); player <= MaxSeats; player++ {
		r.do(Event{Kind: Sit, Player: player})
	}
	refuses(Event{Kind: Sit, Player: MaxSeats + 1}, ErrFull)

	r.command(Pause, 0)
	refuses(r.guessEvent(1, 0), ErrPaused)
	r.command(Next, 0)
	refuses(r.guessEvent(1, 0), ErrNoRound)
	r.command(End, 0)
	refuses(Event{Kind: Resume}, ErrFinished)
}

func TestSecretsAreSeparateAndCoverTheRange(t *testing.T) {
	const seed Seed = "seed"
	for round := 1; round <= 3; round++ {
		span, seen := seed.Span(round), map[int]bool{}
		for seat := 1; seat <= MaxSeats; seat++ {
			secret := seed.Secret(round, seat)
			want(t, "in range", span.Holds(secret), true)
			seen[secret] = true
		}
		want(t, "distinct secrets", len(seen), 100)
		want(t, "classic range", span.Low == 1, round == 1)
	}
}
