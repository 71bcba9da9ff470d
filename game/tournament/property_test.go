package tournament_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "guess.example.org/guess/game/tournament"
	. "guess.example.org/guess/game/tournament/tournamenttest"
)

// The same cases on every run, unless -rapid.seed asks for others.
func init() { _ = flag.Set("rapid.seed", "1") }

// A plan is a tournament in which each player knows when and how they will guess.
type plan struct {
	settings Settings
	seed     Seed
	// moves is by round, then by player.
	moves [][][]move
}

// A move is what a player does in one tick of a round.
type move struct {
	think bool
	// aim is how far along the candidates the guess lies, in percent.
	aim int
	// before, if set, happens first.
	before func(r *Room, player PlayerID)
}

const (
	tick  = 700 * time.Millisecond
	ticks = 14
)

func drawPlan(t *rapid.T) plan {
	p := plan{
		settings: Settings{
			Rounds: rapid.IntRange(1, 7).Draw(t, "rounds"), Seconds: 10, Break: 1,
			Scoring: rapid.SampledFrom([]Scoring{BySkill, ByGuesses}).Draw(t, "scoring"),
		}.ForNewRoom(),
		seed: Seed(rapid.StringMatching(`[A-Z]{8}`).Draw(t, "seed")),
	}
	oneMove := rapid.Custom(func(t *rapid.T) move {
		return move{think: rapid.IntRange(0, 3).Draw(t, "think") == 3, aim: rapid.SampledFrom([]int{50, 50, 45, 30, 0, 99}).Draw(t, "aim")}
	})
	players := rapid.IntRange(2, 4).Draw(t, "players")
	p.moves = rapid.SliceOfN(rapid.SliceOfN(rapid.SliceOfN(oneMove, ticks, ticks), players, players), p.settings.Rounds, p.settings.Rounds).Draw(t, "moves")
	return p
}

// play runs the plan. Order says in which order a tick's guesses arrive.
func (p plan) play(t *rapid.T, order func([]int) []int) *Room {
	players := []int{0, 1, 2, 3}[:len(p.moves[0])]
	r := NewRoom(t, p.settings, p.seed, len(players))
	r.Command(Start, 0)
	r.RunOut()
	for round, moves := range p.moves {
		for i := 0; i < ticks && r.Phase == Playing; i++ {
			r.Wait(tick)
			for _, index := range order(players) {
				m, player := moves[index][i], PlayerID(index+1)
				if r.Seat(player).Play(round + 1).Done() {
					continue
				}
				if m.before != nil {
					m.before(r, player)
				}
				if left := r.HuntOf(player).Left; !m.think {
					r.Guess(player, left.Low+left.Size()*m.aim/100)
				}
			}
		}
		r.RunOut()
	}
	return r
}

func inOrder(players []int) []int { return players }

// neverGains checks a change to player 1's moves, from some tick of a round on.
func neverGains(t *testing.T, change func(t *rapid.T, rest []move)) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		honest := p.play(t, inOrder).StandingOf(1)
		change(t, rapid.SampledFrom(p.moves).Draw(t, "round")[0][rapid.IntRange(0, 6).Draw(t, "tick"):])
		changed := p.play(t, inOrder).StandingOf(1)
		if changed.Compare(honest) < 0 {
			t.Fatalf("%+v beats %+v", changed, honest)
		}
		// With no round to drop, the tie-break on its own is no better either.
		changed.Score, honest.Score = 0, 0
		if p.settings.Rounds < DropFrom && changed.Compare(honest) < 0 {
			t.Fatalf("the tie-break of %+v beats that of %+v", changed, honest)
		}
	})
}

func TestLeavingNeverGains(t *testing.T) {
	neverGains(t, func(_ *rapid.T, rest []move) {
		for i := range rest {
			rest[i].think = true
		}
	})
}

func TestReconnectingNeverGains(t *testing.T) {
	neverGains(t, func(t *rapid.T, rest []move) {
		away := rapid.IntRange(0, 5).Draw(t, "ticks away")
		copy(rest, slices.Concat(slices.Repeat([]move{{think: true}}, away), rest))
		rest[away].before = func(r *Room, player PlayerID) {
			r.Do(Event{Kind: Leave, Player: player, Holder: "first"})
			r.Do(Event{Kind: Sit, Player: player, Holder: "second"})
		}
	})
}

func TestJunkNeverGains(t *testing.T) {
	neverGains(t, func(t *rapid.T, rest []move) {
		offsets := rapid.SliceOfN(rapid.IntRange(1, 60), 1, 20).Draw(t, "junk")
		rest[0].before = func(r *Room, player PlayerID) {
			for _, offset := range offsets {
				// One outside the round's range is refused.
				_ = r.Try(r.GuessEvent(player, r.HuntOf(player).Left.High+offset))
			}
		}
	})
}

func TestOrderOfArrivalChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		first := p.play(t, inOrder)
		second := p.play(t, func(players []int) []int { return rapid.Permutation(players).Draw(t, "order") })
		Want(t, "export", second.Export(), first.Export())
	})
}
