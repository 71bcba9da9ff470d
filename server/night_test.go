package server_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/servertest"
)

const nightPlayers, nightRounds, nightDeaf = 300, 10, 6

// A night is a big tournament of scripted players, in which things go wrong.
type night struct {
	testRoom
	nodes     atomic.Pointer[[]*servertest.Node] // those that are up
	disasters map[int]*disaster                  // by round
	round     atomic.Int32
	players   []*nightPlayer
	// The deaf never finish, so a round lasts until the host ends it: when all
	// the others are through.
	through [nightRounds + 1]atomic.Int32
}

// A disaster strikes while guesses are on their way. Nobody gets past a third
// guess before it has struck, and everybody tries to before it is repaired.
type disaster struct {
	strike, repair func()
	guesses        atomic.Int32
	struck         chan struct{}
}

func newDisaster(strike, repair func()) *disaster {
	return &disaster{strike: strike, repair: repair, struck: make(chan struct{})}
}

func (n *night) serveOn(nodes ...*servertest.Node) {
	n.nodes.Store(&nodes)
	n.Node = nodes[0]
}

func TestNightSurvivesAKill(t *testing.T) {
	process := servertest.Spawn(t, t.TempDir())
	n := &night{testRoom: hostRoom(t, &process.Node, "")}
	n.serveOn(&process.Node)
	n.disasters = map[int]*disaster{4: newDisaster(process.Kill, func() {
		n.serveOn(&servertest.Spawn(t, process.Data).Node)
		if state := n.standings().State; state != "paused" {
			t.Errorf("after the crash the room is %s", state)
		}
	})}
	n.run()
}

func TestNightSurvivesANodeAndTheDatabase(t *testing.T) {
	postgres := servertest.StartPostgres(t)
	db := postgres.NewDatabase(t)
	spawn := func() *servertest.Process { return servertest.Spawn(t, t.TempDir(), "--db", db) }
	a, b, c := spawn(), spawn(), spawn()
	n := &night{testRoom: hostRoom(t, &a.Node, "")}
	n.serveOn(&a.Node, &b.Node, &c.Node)
	n.disasters = map[int]*disaster{
		4: newDisaster(func() { n.serveOn(&b.Node, &c.Node); a.Kill() }, func() {}),
		8: newDisaster(func() { servertest.Must(t, postgres.Crash()) }, func() { servertest.Must(t, postgres.Start()) }),
	}
	n.run()
	for _, node := range []*servertest.Node{&c.Node, &spawn().Node} {
		if n.via(node).control("standings --json") != n.control("standings --json") {
			t.Error("the nodes' standings differ")
		}
		if strings.Contains(node.Log.String(), servertest.PostgresPassword) {
			t.Error("the password is in the log")
		}
	}
}

func (n *night) run() {
	t := n.t
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	var playing sync.WaitGroup
	defer playing.Wait()
	defer cancel()
	punctual := 0
	for i := range nightPlayers {
		p := newNightPlayer(n, i)
		if n.players = append(n.players, p); p.firstRound == 1 {
			punctual++
		}
		if i < nightDeaf {
			n.seatDeaf(p.name)
			continue
		}
		playing.Go(func() {
			if err := p.play(ctx); err != nil && !errors.Is(err, context.Canceled) {
				t.Errorf("%s: %v", p.name, err)
			}
		})
	}
	n.hostUntil("all have arrived", func(s rooms.Standings) bool { return len(s.Standings) == punctual })
	n.control("start")
	for round := 1; round <= nightRounds; round++ {
		n.round.Store(int32(round))
		if d := n.disasters[round]; d != nil {
			n.hostUntil("the round is under way", func(rooms.Standings) bool { return d.guesses.Load() >= nightPlayers })
			d.strike()
			close(d.struck)
			d.repair()
		}
		n.hostUntil("all are through", func(rooms.Standings) bool { return n.through[round].Load() == nightPlayers-nightDeaf })
		n.control("next")
	}
	playing.Wait()
	n.check()
}

// hostUntil is a host who keeps an eye on the room, and resumes it if it pauses.
func (n *night) hostUntil(what string, holds func(rooms.Standings) bool) {
	n.t.Helper()
	servertest.Eventually(n.t, what, func() bool {
		result := n.Run(n.t, n.host, "room standings --json", "")
		if n.t.Failed() {
			n.t.FailNow()
		}
		if result.Status != 0 {
			return false
		}
		standings := servertest.Decode[rooms.Standings](n.t, result.Stdout)
		if standings.State == "paused" {
			n.Run(n.t, n.host, "room resume", "")
		}
		return standings.State != "paused" && holds(standings)
	})
}

// seatDeaf seats a player who asks for more than any buffer holds, and never reads.
func (n *night) seatDeaf(name string) {
	conn, err := net.Dial("tcp", n.Telnet)
	servertest.Must(n.t, err)
	n.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "name %s\njoin %s\n%s", name, n.code, strings.Repeat("help\n", 1500))
	servertest.Must(n.t, err)
}

// check compares the server's account with the players' own.
func (n *night) check() {
	t, export := n.t, n.export()
	verify := exec.Command(servertest.Binary(t), "verify", "-")
	verify.Stdin = strings.NewReader(n.control("export"))
	servertest.Must(t, verify.Run())

	stored := map[string]*[nightRounds + 1][]int{}
	for _, player := range export.Players {
		stored[player.Name] = new([nightRounds + 1][]int)
	}
	for _, round := range export.Rounds {
		for _, play := range round.Plays {
			guesses := &stored[export.Players[play.Seat-1].Name][round.Round]
			for _, guess := range play.Guesses {
				*guesses = append(*guesses, int(guess.Guess))
			}
		}
	}
	scores := map[string]float64{}
	var seen modeTotals
	for _, p := range n.players {
		var worst float64
		for round := 1; round <= nightRounds; round++ {
			saw := p.rounds[round]
			if !slices.Equal(stored[p.name][round], saw.guesses) {
				t.Errorf("round %d: %s saw %v, and the export has %v", round, p.name, saw.guesses, stored[p.name][round])
			}
			scores[p.name], worst = scores[p.name]+saw.score(), max(worst, saw.score())
			if saw.won() {
				seen.Games, seen.Guesses = seen.Games+1, seen.Guesses+len(saw.guesses)
			} else if len(saw.guesses) > 0 {
				seen.Abandoned++
			}
		}
		scores[p.name] -= worst
	}
	standings := n.standings().Standings
	if got := totalsOn(t, n.Node, "--global", game.ModeTournament); got != seen || len(standings) != nightPlayers {
		t.Errorf("%d players have %+v, and saw %+v", len(standings), got, seen)
	}
	for _, row := range standings {
		const rounding = 1e-6
		better, level := 0, 0 // only the server's clock can order those who are level
		for _, other := range scores {
			if gap := scores[row.Name] - other; gap > rounding {
				better++
			} else if gap >= -rounding {
				level++
			}
		}
		if math.Abs(row.Score-scores[row.Name]) > rounding || *row.Rank <= better || *row.Rank > better+level {
			t.Errorf("%s has rank %d with %v; want %v, behind %d", row.Name, *row.Rank, row.Score, scores[row.Name], better)
		}
	}
}

// score is the manual's formula, with none of the product's arithmetic.
func (r seenRound) score() float64 {
	if !r.won() {
		return 3
	}
	total := func(n int) (sum int) {
		for i := 1; i <= n; i++ {
			sum += bits.Len(uint(i))
		}
		return sum
	}
	var waste float64
	low, high := r.span.Low, r.span.High
	for i, guess := range r.guesses {
		if guess < low || guess > high {
			waste++
			continue
		}
		n := high - low + 1
		waste += float64(n+total(guess-low)+total(high-guess)-total(n)) / float64(n)
		if r.hints[i] == game.Higher {
			low = guess + 1
		} else {
			high = guess - 1
		}
	}
	return min(waste, 3)
}
