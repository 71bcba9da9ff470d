package tournament_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/game/tournament"
	. "guess.example.org/guess/game/tournament/tournamenttest"
)

func TestAimingBeatsHalving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	aim := func(hunt game.Hunt) int {
		miss := random.NormFloat64() * 0.05 * float64(hunt.Left.Size())
		return min(max(hunt.Free().Median()+int(math.Round(miss)), hunt.Left.Low), hunt.Left.High)
	}
	const halver, aimer = 1, 2
	behind := 0
	for night := range 100 {
		r := NewRoom(t, Defaults, Seed(fmt.Sprint("night ", night)), 20)
		r.Command(Start, 0)
		for r.RunOut(); r.Phase != Finished; r.RunOut() {
			for player := PlayerID(halver); player <= 20; player += 2 {
				r.Play(player, Halve)
				r.Play(player+1, aim)
			}
		}
		if r.StandingOf(halver).Rank > r.StandingOf(aimer).Rank {
			behind++
		}
	}
	if behind < 95 {
		t.Errorf("halving finished behind in only %d nights of 100", behind)
	}
}

func TestTwistsFollowAPlainRoundAndNeverRepeat(t *testing.T) {
	const seed Seed = "seed"
	Want(t, "first round", seed.Puzzle(1, Mixed), game.Puzzle{Span: game.Span{Low: 1, High: 100}})
	var last game.TwistKind
	for round := 2; round <= MaxRounds; round++ {
		kind := seed.Puzzle(round, Mixed).Twist.Kind
		Want(t, "same kind", kind == last, false)
		Want(t, "twist when off", seed.Puzzle(round, NoTwists).Twist, nil)
		last = kind
	}
	Want(t, "default", Settings{}.ForNewRoom().Twists, Mixed)
	Want(t, "with scoring by guesses", Settings{Scoring: ByGuesses, Twists: Mixed}.ForNewRoom().Twists, NoTwists)
}

func TestANumberOutsideTheRangeIsNoGuess(t *testing.T) {
	r := Started(t, Mixed, 1, 1)
	err := r.Try(r.GuessEvent(1, 750))
	Want(t, "gets the range", err != nil && strings.Contains(err.Error(), "between 1 and 100"), true)
	Want(t, "guesses", r.Seat(1).Play(1).Turns(), 0)

	old := startedAsReleased(t, 1, 1)
	Want(t, "refusal before it is stored", old.CheckRange(1, 750), err)
	old.Guess(1, 750)
	Want(t, "waste of one that was stored", old.HuntOf(1).Waste, game.OneGuess)
}

func TestWhomARoundWaitsFor(t *testing.T) {
	leave := Event{Kind: Leave, Player: 2, Holder: "first"}
	comeBack := Event{Kind: Sit, Player: 2, Holder: "second"}
	next := Event{Kind: Next}
	away := func(since int64) Event { return Event{Kind: Away, Player: 2, Holder: "first", Since: since} }
	for name, c := range map[string]struct {
		events   []Event
		released bool
		waits    bool
	}{
		"there all along":                    {events: []Event{next}, waits: true},
		"gone before it began":               {events: []Event{leave, next}},
		"gone since it began":                {events: []Event{next, leave}, waits: true},
		"found gone in the break":            {events: []Event{away(0), next}},
		"found to have gone before it began": {events: []Event{next, away(1)}},
		"found to have gone since it began":  {events: []Event{next, away(math.MaxInt64)}, waits: true},
		"found gone at an unknown time":      {events: []Event{next, away(0)}, waits: true},
		"back in the break":                  {events: []Event{leave, comeBack, next}, waits: true},
		"back in the round":                  {events: []Event{leave, next, comeBack}, waits: true},
		"gone in the round before":           {events: []Event{next, leave, next, next}},
		"gone, with the first rules":         {events: []Event{leave, next}, released: true, waits: true},
	} {
		settings := Defaults
		if c.released {
			settings.Rules, settings.Twists = 0, ""
		}
		r := NewRoom(t, settings, "seed", 2)
		r.Command(Start, 0)
		for _, event := range c.events {
			r.Do(event)
		}
		Want(t, name, r.WaitsFor(r.Seat(2)), c.waits)
		r.Solve(1, 0)
		Want(t, name+": still open", r.Phase == Playing, c.waits)
	}
}

func TestARoundThatNobodyIsInRunsItsTime(t *testing.T) {
	r := Started(t, Mixed, 3, 1)
	r.Do(Event{Kind: Leave, Player: 1, Holder: "first"})
	r.RunOut()
	r.Wait(30 * time.Second)
	Want(t, "round", r.Round(), 2)
	Want(t, "phase", r.Phase, Playing)
}

func TestOnlyEndingAnOpenRoundCutsItShort(t *testing.T) {
	for phase, cut := range map[Phase]bool{Playing: true, Break: false} {
		r := Started(t, Mixed, 3, 1)
		if phase == Break {
			r.Wait(r.Left())
		}
		r.Command(End, 0)
		Want(t, "cut short", r.Rounds[0].CutShort, cut)
	}
}

func TestARoundsWinnersFinishedIt(t *testing.T) {
	r := Started(t, Mixed, 2, 3)
	r.Solve(3, 0)
	r.Solve(2, 0)
	r.Solve(1, time.Second)
	winners := r.Winners(1)
	Want(t, "winners", len(winners) == 2 && winners[0].Player == 2 && winners[1].Player == 3, true)
	r.RunOut()
	r.RunOut()
	Want(t, "winners of a round that nobody played", len(r.Winners(2)), 0)
}

func TestAHostCanAlwaysEndARoom(t *testing.T) {
	r := NewRoom(t, Defaults, "seed", 1)
	for range MaxActions / 2 {
		r.Command(Lock, 0)
		r.Command(Unlock, 0)
	}
	Want(t, "one more is refused", r.Try(Event{Kind: Lock}) != nil, true)
	r.Command(End, 0)
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func fullRoom(t Failer, rounds int) *Room {
	r := Started(t, Mixed, rounds, MaxSeats)
	for ; r.Phase != Finished; r.RunOut() {
		for player := range PlayerID(MaxSeats) {
			r.Play(player+1, Halve)
		}
	}
	return r
}

func TestAPlayIsSmall(t *testing.T) {
	const rounds = 10
	before := heapInUse()
	r := fullRoom(t, rounds)
	if atTheLimit := (heapInUse() - before) * MaxRounds / rounds; atTheLimit > 50e6 {
		t.Errorf("a room at its limits would hold %.0f MB", atTheLimit/1e6)
	}
	runtime.KeepAlive(r)
}

func BenchmarkFullRoom(b *testing.B) {
	for _, rounds := range []int{10, 100} {
		b.Run(fmt.Sprint(rounds, " rounds, played and exported"), func(b *testing.B) {
			for b.Loop() {
				report := fullRoom(b, rounds).Report("KXPTR", "hana", func(PlayerID) string { return "name" })
				Want(b, "error", report.WriteJSON(io.Discard), nil)
			}
		})
	}
}
