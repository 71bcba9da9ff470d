package tournament_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/game/tournament"
	. "guess.example.org/guess/game/tournament/tournamenttest"
)

func ranks(r *Room) (text string) {
	for _, standing := range r.Standings(r.Round()) {
		text += fmt.Sprintf("%d:p%d ", standing.Rank, standing.Seat.Player)
	}
	return text
}

// startedAsReleased has the first rules, under which a number outside the range is
// a guess that wastes exactly 1.
func startedAsReleased(t Failer, rounds, n int) *Room {
	r := NewRoom(t, Settings{Rounds: rounds, Seconds: 60, Break: 5, Scoring: BySkill}, "seed", n)
	r.Command(Start, 0)
	r.Command(Next, 0)
	return r
}

func TestRoundEndsWhenAllAreDoneOrTimeIsUp(t *testing.T) {
	r := NewRoom(t, Settings{Rounds: 2, Seconds: 30, Break: 20, Scoring: BySkill}, "seed", 2)
	r.Command(Start, 0)
	Want(t, "first countdown", r.Left(), 5*time.Second)
	r.Wait(5 * time.Second)
	Want(t, "first range", r.Rounds[0].Span, game.Span{Low: 1, High: 100})
	r.Solve(1, 0)
	Want(t, "phase with one done", r.Phase, Playing)
	r.Solve(2, 0)
	Want(t, "break", r.Left(), 20*time.Second)
	r.Wait(50*time.Second - time.Millisecond)
	Want(t, "phase at the last moment", r.Phase, Playing)
	r.Now++
	Want(t, "guess at the bell", r.Try(r.GuessEvent(1, 1)), error(ErrFinished))
	Want(t, "length", r.Rounds[1].Length, 30*time.Second)
}

func TestClock(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(*Room)
		left   time.Duration
		paused bool
	}{
		"runs":    {func(r *Room) { r.Wait(2500 * time.Millisecond) }, 47500 * time.Millisecond, false},
		"pause":   {func(r *Room) { r.Command(Pause, 0); r.Wait(time.Minute) }, 50 * time.Second, true},
		"resume":  {func(r *Room) { r.Command(Pause, 0); r.Now += 1e6; r.Command(Resume, 0); r.Wait(time.Second) }, 49 * time.Second, false},
		"extend":  {func(r *Room) { r.Command(Extend, 15) }, 65 * time.Second, false},
		"stall":   {func(r *Room) { r.Now += 4999; r.Do(Event{Kind: Beat}) }, 50 * time.Second, false},
		"silence": {func(r *Room) { r.Now += 5000; r.Do(Event{Kind: Beat}) }, 50 * time.Second, true},
		"restart": {func(r *Room) { r.Now += 900; r.Do(Event{Kind: Outage}) }, 50 * time.Second, true},
		"jitter":  {func(r *Room) { r.Now -= 20; r.Do(Event{Kind: Beat}); r.Wait(20 * time.Millisecond) }, 50 * time.Second, false},
		"setback": {func(r *Room) { r.Now -= 1e7; r.Do(Event{Kind: Beat}); r.Wait(time.Second) }, 49 * time.Second, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := Started(t, Mixed, 1, 1)
			r.Wait(10 * time.Second)
			c.happen(r)
			Want(t, "left", r.Left(), c.left)
			Want(t, "paused", r.Paused, c.paused)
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
		r := startedAsReleased(t, 1, 1)
		r.Settings.Scoring = c.scoring
		r.Guess(1, slices.Repeat([]int{0}, c.junk)...)
		if c.finish && c.scoring == BySkill {
			r.Solve(1, 0)
		} else if c.finish {
			r.Guess(1, r.HuntOf(1).Secret)
		}
		r.RunOut()
		Want(t, fmt.Sprint(c), r.StandingOf(1).Score.Guesses(), c.score)
	}
}

func TestWorstIsDroppedFromFiveCountedRounds(t *testing.T) {
	r := startedAsReleased(t, 7, 1)
	r.RunOut()
	for _, score := range []float64{4, 5, 6, 4, 5} {
		r.Guess(1, 0)
		r.Solve(1, 0)
		Want(t, fmt.Sprint("after round ", r.Round()), r.StandingOf(1).Score.Guesses(), score)
		r.RunOut()
	}
	r.Command(Void, 7)
	r.Rounds[1].Void = true
	Want(t, "dropped", r.StandingOf(1).Dropped, 1)
	Want(t, "five counted", r.StandingOf(1).Score.Guesses(), 4)
	r.Rounds[2].Void = true
	Want(t, "dropped", r.StandingOf(1).Dropped, 0)
	Want(t, "four counted", r.StandingOf(1).Score.Guesses(), 6)
}

func TestTieGoesToTimePerCandidateLessPauses(t *testing.T) {
	r := startedAsReleased(t, 1, 4)
	r.Command(Pause, 0)
	r.Wait(time.Hour)
	r.Command(Resume, 0)
	r.Guess(2, 0)
	r.Solve(2, 2*time.Second)
	r.Guess(1, 0)
	r.Solve(1, 2*time.Second)
	r.RunOut()
	Want(t, "ranks", ranks(r), "1:p2 2:p1 3:p3 3:p4 ")
	best := r.StandingOf(2)
	Want(t, "mean", best.Time/time.Duration(best.Guesses), 2*time.Second)
}

func TestDroppedRoundCannotPadTheTieBreak(t *testing.T) {
	r := Started(t, Mixed, 5, 1)
	for range 4 {
		r.Solve(1, time.Second)
		r.RunOut()
	}
	for !r.Seat(1).Play(5).Done() {
		r.Guess(1, r.HuntOf(1).Left.Low)
	}
	standing := r.StandingOf(1)
	Want(t, "score", standing.Score, 0)
	Want(t, "mean", standing.Time/time.Duration(standing.Guesses), time.Second)
}

func TestPlayingHostWhoMeddlesIsUnranked(t *testing.T) {
	for kind, ranked := range map[Kind]bool{Pause: true, Extend: true, Lock: true, Next: false, Void: false, Kick: false, Reseat: false, End: false} {
		r := Started(t, Mixed, 2, 2)
		r.Do(Event{Kind: Sit, Player: Host})
		r.Do(Event{Kind: kind, By: Host, Player: 2, Number: 1})
		standings := r.Standings(1)
		Want(t, string(kind), standings[len(standings)-1].Rank > 0, ranked)
	}
}

func TestKickingTheLastOneOutEndsTheRound(t *testing.T) {
	r := Started(t, Mixed, 2, 2)
	r.Solve(1, 0)
	r.Do(Event{Kind: Kick, By: Host, Player: 2})
	Want(t, "phase", r.Phase, Break)
	Want(t, "ranks", ranks(r), "1:p1 ")
}

func TestRefusals(t *testing.T) {
	r := Started(t, Mixed, 2, 3)
	refuses := func(e Event, refusal Refusal) {
		t.Helper()
		if err := r.Try(e); !errors.Is(err, refusal) {
			t.Errorf("%+v: got %v, want %v", e, err, refusal)
		}
	}
	once := r.GuessEvent(1, 1)
	r.Do(once)
	refuses(once, ErrOutOfTurn)
	refuses(Event{Kind: Sit, Player: 1, Holder: "second"}, ErrSeatTaken)
	stale := r.GuessEvent(1, 0)
	r.Do(Event{Kind: Sit, Player: 1, Holder: "second", Replaces: "first"})
	refuses(stale, ErrSeatTaken)
	refuses(Event{Kind: Leave, Player: 1, Holder: "first"}, ErrSeatTaken)

	r.Do(Event{Kind: Reseat, Player: 2, Ticket: "code"})
	refuses(Event{Kind: Sit, Player: 3, Ticket: "code"}, ErrTicket)
	r.Do(Event{Kind: Sit, Player: 2, Ticket: "code", Holder: "second"})
	refuses(Event{Kind: Sit, Player: 2, Ticket: "code"}, ErrTicket)

	r.Do(Event{Kind: Kick, Player: 3})
	refuses(Event{Kind: Sit, Player: 3}, ErrKicked)
	refuses(Event{Kind: Kick, Player: 4}, ErrNoSeat)
	r.Command(Lock, 0)
	refuses(Event{Kind: Sit, Player: 4}, ErrLocked)
	r.Command(Unlock, 0)
	for player := PlayerID(4); player <= MaxSeats; player++ {
		r.Do(Event{Kind: Sit, Player: player})
	}
	refuses(Event{Kind: Sit, Player: MaxSeats + 1}, ErrFull)

	r.Command(Pause, 0)
	refuses(r.GuessEvent(1, 0), ErrPaused)
	r.Command(Next, 0)
	refuses(r.GuessEvent(1, 0), ErrNoRound)
	r.Command(End, 0)
	refuses(Event{Kind: Resume}, ErrFinished)
}

func TestSecretsAreSeparateAndCoverTheRange(t *testing.T) {
	const seed Seed = "seed"
	for round := 1; round <= 3; round++ {
		span, seen := seed.Puzzle(round, NoTwists).Span, map[int]bool{}
		for seat := 1; seat <= MaxSeats; seat++ {
			secret := seed.Secret(game.Puzzle{Span: span}, round, seat)
			Want(t, "in range", span.Holds(secret), true)
			seen[secret] = true
		}
		Want(t, "distinct secrets", len(seen), 100)
		Want(t, "classic range", span.Low == 1, round == 1)
	}
}
