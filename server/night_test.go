package server_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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

// Five rounds are enough for the worst to be dropped.
const nightRounds, nightDeaf = 5, 3

// A night is a big tournament of scripted players, in which things go wrong.
type night struct {
	servertest.Room
	t         *testing.T
	crowd     int
	idle      servertest.Login
	nodes     atomic.Pointer[[]*servertest.Node] // those that are up
	disasters map[int]*disaster                  // by round
	round     atomic.Int32
	players   []*nightPlayer
	// The idle player is always there and never guesses, so a round lasts until
	// the host ends it: when all the others are through.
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

// newNight seats the idle player on the last of the nodes.
func newNight(t *testing.T, crowd int, nodes ...*servertest.Node) *night {
	n := &night{Room: nodes[0].NewRoom(t, fmt.Sprint("--rounds ", nightRounds)), t: t, crowd: crowd}
	n.serveOn(nodes...)
	_, n.idle = n.Via(nodes[len(nodes)-1]).Seat("idle")
	return n
}

func (n *night) serveOn(nodes ...*servertest.Node) {
	n.nodes.Store(&nodes)
	n.Node = nodes[0]
}

func TestNightSurvivesAKill(t *testing.T) {
	t.Parallel()
	process := servertest.Spawn(t, t.TempDir())
	n := newNight(t, 300, &process.Node)
	n.disasters = map[int]*disaster{3: newDisaster(process.Kill, func() {
		n.serveOn(&servertest.Spawn(t, process.Data).Node)
		if state := n.Standings().State; state != "paused" {
			t.Errorf("after the crash the room is %s", state)
		}
		n.Join(n.idle)
	})}
	n.run()
}

func TestNightSurvivesANodeAndTheDatabase(t *testing.T) {
	t.Parallel()
	postgres := servertest.StartPostgres(t)
	db := postgres.NewDatabase(t)
	spawn := func() *servertest.Process { return servertest.Spawn(t, t.TempDir(), "--db", db) }
	a, b, c := spawn(), spawn(), spawn()
	n := newNight(t, 45, &a.Node, &b.Node, &c.Node)
	n.disasters = map[int]*disaster{
		2: newDisaster(func() { n.serveOn(&b.Node, &c.Node); a.Kill() }, func() {}),
		4: newDisaster(func() { servertest.Must(t, postgres.Crash()) }, func() { servertest.Must(t, postgres.Start()) }),
	}
	n.run()
	for _, node := range []*servertest.Node{&c.Node, &spawn().Node} {
		if n.Via(node).Control("standings --json") != n.Control("standings --json") {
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
	for i := range n.crowd {
		p := newNightPlayer(n, i)
		n.players = append(n.players, p)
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
	n.awaitArrivals(1)
	n.Control("start")
	for round := 1; round <= nightRounds; round++ {
		n.round.Store(int32(round))
		if d := n.disasters[round]; d != nil {
			n.awaitArrivals(round) // a passcode that a crash cuts off would cost its player the name
			n.hostUntil("the round is under way", func(rooms.Standings) bool { return int(d.guesses.Load()) >= n.crowd })
			d.strike()
			close(d.struck)
			d.repair()
		}
		n.hostUntil("all are through", func(rooms.Standings) bool { return int(n.through[round].Load()) == n.crowd-nightDeaf })
		n.Control("next")
	}
	playing.Wait()
	n.check()
}

// awaitArrivals waits until all who come by a round are seated.
func (n *night) awaitArrivals(round int) {
	due := 1 // the idle player
	for _, p := range n.players {
		if p.firstRound <= round {
			due++
		}
	}
	n.hostUntil("all have arrived", func(s rooms.Standings) bool { return len(s.Standings) == due })
}

// hostUntil is a host who keeps an eye on the room, and resumes it if it pauses.
func (n *night) hostUntil(what string, holds func(rooms.Standings) bool) {
	n.t.Helper()
	servertest.Eventually(n.t, what, func() bool {
		result := n.Run(n.t, n.Host, "room standings --json", "")
		if n.t.Failed() {
			n.t.FailNow()
		}
		if result.Status != 0 {
			return false
		}
		standings := servertest.Decode[rooms.Standings](n.t, result.Stdout)
		if standings.State == "paused" {
			n.Run(n.t, n.Host, "room resume", "")
		}
		return standings.State != "paused" && holds(standings)
	})
}

// seatDeaf seats a player who asks for more than any buffer holds, and never reads.
func (n *night) seatDeaf(name string) {
	conn, err := net.Dial("tcp", n.Telnet)
	servertest.Must(n.t, err)
	n.t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "name %s\njoin %s\n%s", name, n.Code, strings.Repeat("help waste\n", 1500))
	servertest.Must(n.t, err)
}

// check compares the server's account with the players' own.
func (n *night) check() {
	t, export := n.t, n.Export()
	n.checkVerify()

	stored := map[string]*[nightRounds + 1][]int{}
	for _, player := range export.Players {
		stored[player.Name] = new([nightRounds + 1][]int)
	}
	judges := map[int]judge{}
	for _, round := range export.Rounds {
		judges[round.Round] = judge{*cmp.Or(round.Twist, &game.Twist{}), map[[3]int]int{}}
		for _, play := range round.Plays {
			guesses := &stored[export.Players[play.Seat-1].Name][round.Round]
			for _, guess := range play.Guesses {
				*guesses = append(*guesses, int(guess.Guess))
			}
		}
	}
	scores := map[string]float64{"idle": 3 * (nightRounds - 1)}
	var seen servertest.ModeTotals
	for _, p := range n.players {
		var worst float64
		for round := 1; round <= nightRounds; round++ {
			saw := p.rounds[round]
			if !slices.Equal(stored[p.name][round], saw.guesses) {
				t.Errorf("round %d: %s saw %v, and the export has %v", round, p.name, saw.guesses, stored[p.name][round])
			}
			twist := export.Rounds[round-1].Twist
			if len(saw.guesses) > 0 && (saw.rule != twist.Rule() || (twist == nil) != (round == 1)) {
				t.Errorf("round %d: %s read %q, and the export has %+v", round, p.name, saw.rule, twist)
			}
			score := judges[round].score(saw)
			scores[p.name], worst = scores[p.name]+score, max(worst, score)
			if saw.won() {
				seen.Games, seen.Guesses = seen.Games+1, seen.Guesses+len(saw.guesses)
			} else if len(saw.guesses) > 0 {
				seen.Abandoned++
			}
		}
		scores[p.name] -= worst
	}
	standings := n.Standings().Standings
	if got := n.Totals(t, "--global", game.ModeTournament); got != seen || len(standings) != n.crowd+1 {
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

func (n *night) checkVerify() {
	honest := n.Control("export")
	for change, holds := range map[[2]string]bool{{}: true, {`"toll":`, `"toll":1`}: false, {`"p7"`, `"eve"`}: false} {
		verify := exec.Command(servertest.Binary(n.t), "verify", "-")
		verify.Stdin = strings.NewReader(strings.ReplaceAll(honest, change[0], change[1]))
		if output, err := verify.CombinedOutput(); (err == nil) != holds {
			n.t.Errorf("with %q: %s", change, output)
		}
	}
}

// A judge scores a round as the manual says, with none of the product's arithmetic.
type judge struct {
	game.Twist
	known map[[3]int]int
}

func (j judge) score(saw seenRound) float64 {
	if !saw.won() {
		return 3
	}
	var waste float64
	low, high, lives := saw.span.Low, saw.span.High, j.Lives
	for i, guess := range saw.guesses {
		if guess < low || guess > high {
			waste++
			continue
		}
		waste += float64(j.cost(low, high, lives, guess)-j.best(low, high, lives)) / float64(j.weight(low, high))
		if saw.hints[i] == game.Higher {
			low = guess + 1
		} else {
			high, lives = guess-1, max(lives-1, 0)
		}
	}
	return min(waste, 3)
}

func (j judge) weight(low, high int) int {
	likely := max(min(high, j.High)-max(low, j.Low)+1, 0)
	return high - low + 1 + likely*(j.Times-1)
}

// cost is that of a guess and of perfect play after it, summed over the secrets by their weight.
func (j judge) cost(low, high, lives, guess int) int {
	cost := j.weight(low, high) + j.best(low, guess-1, max(lives-1, 0)) + j.best(guess+1, high, lives)
	if lives == 0 && j.Toll > 0 {
		cost += (j.Toll - 1) * j.weight(low, guess-1)
	}
	return cost
}

func (j judge) best(low, high, lives int) int {
	least, ok := j.known[[3]int{low, high, lives}]
	if ok || low > high {
		return least
	}
	least = math.MaxInt
	for guess := low; guess <= high; guess++ {
		least = min(least, j.cost(low, high, lives, guess))
	}
	j.known[[3]int{low, high, lives}] = least
	return least
}
