package tournament

import (
	"encoding/json"
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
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
	before func(r *room, player PlayerID)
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
		},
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
func (p plan) play(t *rapid.T, order func([]int) []int) *room {
	players := []int{0, 1, 2, 3}[:len(p.moves[0])]
	r := newRoom(t, p.settings, p.seed, len(players))
	r.command(Start, 0)
	r.runOut()
	for round, moves := range p.moves {
		for i := 0; i < ticks && r.Phase == Playing; i++ {
			r.wait(tick)
			for _, index := range order(players) {
				m, player := moves[index][i], PlayerID(index+1)
				if r.Seat(player).Play(round + 1).Done() {
					continue
				}
				if m.before != nil {
					m.before(r, player)
				}
				if left := r.left(player); !m.think {
					r.guess(player, left.Low+left.Size()*m.aim/100)
				}
			}
		}
		r.runOut()
	}
	return r
}

func inOrder(players []int) []int { return players }

// neverGains checks a change to player 1's moves, from some tick of a round on.
func neverGains(t *testing.T, change func(t *rapid.T, rest []move)) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		honest := p.play(t, inOrder).standingOf(1)
		change(t, rapid.SampledFrom(p.moves).Draw(t, "round")[0][rapid.IntRange(0, 6).Draw(t, "tick"):])
		changed := p.play(t, inOrder).standingOf(1)
		if changed.Compare(honest) < 0 {
			t.Fatalf("%+v beats %+v", changed, honest)
		}
		// With no round to drop, the tie-break on its own is no better either.
		if changed.Score, honest.Score = 0, 0; p.settings.Rounds < dropFrom && changed.Compare(honest) < 0 {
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
		rest[away].before = func(r *room, player PlayerID) {
			r.do(Event{Kind: Leave, Player: player, Holder: "first"})
			r.do(Event{Kind: Sit, Player: player, Holder: "second"})
		}
	})
}

func TestJunkNeverGains(t *testing.T) {
	neverGains(t, func(t *rapid.T, rest []move) {
		offsets := rapid.SliceOfN(rapid.IntRange(1, 200), 1, 20).Draw(t, "junk")
		rest[0].before = func(r *room, player PlayerID) {
			for _, offset := range offsets {
				r.guess(player, r.left(player).High+offset)
			}
		}
	})
}

func TestOrderOfArrivalChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		first := p.play(t, inOrder)
		second := p.play(t, func(players []int) []int { return rapid.Permutation(players).Draw(t, "order") })
		want(t, "export", string(encode(t, second.export())), string(encode(t, first.export())))
	})
}

// Events are stored before they are judged, so Apply must take any at all.
func TestAnyEventsGiveAnExportThatVerifies(t *testing.T) {
	kinds := append([]Kind{Outage, Sit, Leave, Start, Pause, Resume, Resume, Next, Extend, Void, Kick, Lock, Unlock, Reseat, "other"},
		slices.Repeat([]Kind{Guess}, 30)...)
	rapid.Check(t, func(t *rapid.T) {
		r := newRoom(t, Settings{Rounds: 8, Seconds: 5, Break: rapid.IntRange(0, 1).Draw(t, "break"), Scoring: BySkill}, "seed", 3)
		r.command(Start, 0)
		anyone := rapid.SampledFrom([]PlayerID{1, 2, 3, 4, host})
		for range 200 {
			r.now += rapid.SampledFrom([]int64{0, 1, 40, 40, 300, 300, 1000, -5, -9000, 3000}).Draw(t, "time")
			e := Event{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), By: anyone.Draw(t, "by"), Player: anyone.Draw(t, "player"), Number: rapid.IntRange(-1, 9).Draw(t, "number")}
			if e.Kind == Guess && r.Seat(e.Player) != nil && r.Round() > 0 {
				e = r.guessEvent(e.Player, r.left(e.Player).Median()+e.Number%2)
			}
			_ = r.try(e) // most are refused
		}
		_ = r.try(Event{Kind: End})
		if _, err := Verify(encode(t, r.export())); err != nil {
			t.Fatal(err)
		}
	})
}

func encode(t failer, export Export) []byte {
	text, err := json.Marshal(export)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return text
}
