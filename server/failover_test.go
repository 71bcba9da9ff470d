package server_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/servertest"
)

func TestRoomGoesOnWhenItsOnlyNodeDies(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t)
	doomed, other := servertest.Spawn(t, t.TempDir(), "--db", db), nodeOn(t, db)
	r := hostRoom(t, &doomed.Node, "--rounds 1")
	ada, login := r.seat("ada")
	r.control("start")
	guessZero(ada)
	doomed.Kill()
	// Nobody opens the room on the other node, so it must adopt it by itself.
	servertest.Eventually(t, "the heartbeat goes on", func() bool { return beatsSinceLastGuess(t, db) >= 3 })
	r = r.via(other)
	ada = r.join(login)
	ada.Expect("You guessed 0: higher")
	if state := r.standings().State; state != "running" {
		t.Errorf("the room is %s", state)
	}
}

func beatsSinceLastGuess(t *testing.T, db string) (beats int) {
	conn := openSQL(t, "pgx", db)
	defer conn.Close()
	servertest.Must(t, conn.QueryRow(`SELECT MAX(seq) - MAX(seq) FILTER (WHERE body LIKE '%guess%') FROM room_events`).Scan(&beats))
	return beats
}

func TestSeatOnADeadNodeIsFree(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t)
	doomed, other := servertest.Spawn(t, t.TempDir(), "--db", db), nodeOn(t, db)
	r := hostRoom(t, &doomed.Node, "")
	_, login := r.seat("ada")
	eventuallyShows(t, other, "who", "ada")
	doomed.Kill()
	r.via(other).join(login) // with no question asked
}

func TestGamesDuringADatabaseRestartCountOnce(t *testing.T) {
	t.Parallel()
	postgres := servertest.StartPostgres(t)
	db := postgres.NewDatabase(t)
	nodes := []*servertest.Node{nodeOn(t, db), nodeOn(t, db)}
	var players []*servertest.Client
	var want modeTotals
	playAll := func() {
		for _, player := range players {
			want.Games, want.Guesses = want.Games+1, want.Guesses+player.PlayClassic(1)
		}
	}
	for _, node := range nodes {
		players = append(players, node.SSHLobby(t, servertest.NewLogin(t, "ada")), node.TelnetLobby(t))
	}
	playAll()
	servertest.Must(t, postgres.Crash())
	playAll()
	servertest.Contains(t, players[0].Output(), "not saved yet")
	servertest.Must(t, postgres.Start())
	for _, node := range nodes {
		servertest.Eventually(t, "the node recovers", func() bool { return strings.Contains(node.Log.String(), "storage works again") })
	}
	playAll()
	for _, node := range nodes {
		eventuallyShows(t, node, "stats --global", "classic")
		if got := totalsOn(t, node, "--global", game.ModeClassic); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if strings.Contains(node.Log.String(), servertest.PostgresPassword) {
			t.Error("the password is in the log")
		}
	}
}

func TestCommitOfUnknownFateCountsOnce(t *testing.T) {
	t.Parallel()
	var losing atomic.Bool
	r := hostRoom(t, nodeOn(t, losingCommitReplies(t, servertest.NewDatabase(t), &losing)), "")
	ada, _ := r.seat("ada")
	casual := r.TelnetLobby(t)
	r.control("start")
	guessZero(ada)

	losing.Store(true)
	ada.Send("101")
	ada.Expect(`Storage is failing[\s\S]*Your guess of 101 came through after all:\nlower`)
	guesses := casual.PlayClassic(1)
	servertest.Contains(t, casual.Output(), "not saved yet")
	losing.Store(false)

	servertest.Eventually(t, "the node recovers", func() bool { return strings.Contains(r.Log.String(), "storage works again") })
	r.control("end")
	if got := totalsOn(t, r.Node, "--global", game.ModeClassic); got != (modeTotals{Games: 1, Guesses: guesses}) {
		t.Errorf("got %+v", got)
	}
	if got := r.export().Rounds[0].Plays[0].Guesses; len(got) != 2 {
		t.Errorf("got %+v", got)
	}
}

// losingCommitReplies returns the URL of a relay to a database. While losing is
// set, it hangs up instead of passing on word of a commit.
func losingCommitReplies(t *testing.T, db string, losing *atomic.Bool) string {
	address, err := url.Parse(db)
	servertest.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	target := address.Host
	relay := func(node net.Conn) {
		defer node.Close()
		database, err := net.Dial("tcp", target)
		if err != nil {
			return
		}
		defer database.Close()
		go func() {
			_, _ = io.Copy(database, node)
			database.Close()
		}()
		for reply := make([]byte, 1<<16); err == nil; {
			n, failure := database.Read(reply)
			if failure != nil || (losing.Load() && bytes.Contains(reply[:n], []byte("COMMIT\x00"))) {
				return
			}
			_, err = node.Write(reply[:n])
		}
	}
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			go relay(node)
		}
	}()
	address.Host = listener.Addr().String()
	return address.String()
}
