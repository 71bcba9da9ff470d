package cluster_test

import (
	"database/sql"
	"strconv"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/verify"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

// onClusters runs a test on two nodes: as they are, and with no notification
// getting through and the database's clock hours away from theirs.
func onClusters(t *testing.T, test func(t *testing.T, db string, a, b *Node, admin Login)) {
	t.Parallel()
	for name, functions := range map[string][]string{
		"plain":           nil,
		"deaf and skewed": {"pg_notify(text, text) RETURNS void LANGUAGE sql AS ''", clockAhead("-3 hours")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, admin := databaseWith(t, functions...), NewLogin(t, "root")
			withAdmin := func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" }
			test(t, db, StartOn(t, db, withAdmin), StartOn(t, db, withAdmin), admin)
		})
	}
}

// databaseWith returns a database in which some functions hide PostgreSQL's own.
func databaseWith(t *testing.T, functions ...string) string {
	db := NewDatabase(t)
	for _, function := range functions {
		RunSQL(t, "pgx", db, "CREATE FUNCTION public."+function)
	}
	return db + "?search_path=public,pg_catalog"
}

func clockAhead(by string) string {
	return "clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + interval '" + by + "'"
}

func queryOne[T any](t *testing.T, db, query string) (value T) {
	t.Helper()
	conn, err := sql.Open("pgx", db)
	Must(t, err)
	defer conn.Close()
	Must(t, conn.QueryRow(query).Scan(&value))
	return value
}

// wrongGuess is a number that the first seat of a database's one room does not
// look for in round 1. Each n gives another.
func wrongGuess(t *testing.T, db string, n int) string {
	t.Helper()
	seed := queryOne[tournament.Seed](t, db, `SELECT seed FROM rooms`)
	return strconv.Itoa((seed.Secret(seed.Puzzle(1, tournament.Mixed), 1, 1)+n)%game.ClassicMax + 1)
}

// miss makes a guess that is answered with a hint.
func miss(c *Client, guess string) {
	c.Expect(`Your guess\? `)
	c.Send(guess)
	c.Expect("higher|lower")
}

func verifiedExport(t *testing.T, r Room) tournament.Export {
	t.Helper()
	export, err := verify.Export(strings.NewReader(r.Control("export")))
	Must(t, err)
	return export
}

// waitUntil repeats a guest's command until it succeeds and its output has a part, or lacks it.
func waitUntil(t *testing.T, node *Node, command string, has bool, part string) {
	t.Helper()
	Eventually(t, command+" shows "+part+": "+strconv.FormatBool(has), func() bool {
		result := node.Run(t, Login{}, command, "")
		done := result.Status == 0 && strings.Contains(result.Stdout, part) == has
		if !done {
			time.Sleep(100 * time.Millisecond) // each try costs a handshake
		}
		return done
	})
}

func TestNodesSharePlayersAndBoards(t *testing.T) {
	onClusters(t, func(t *testing.T, _ string, a, b *Node, _ Login) {
		login := NewLogin(t, "ada")
		ada := a.SSHLobby(t, login)
		guesses := ada.PlayClassic(5)
		if got := b.Totals(t, "ada", game.ModeClassic); got != (ModeTotals{Games: 5, Guesses: guesses}) {
			t.Errorf("got %+v", got)
		}
		Contains(t, b.TelnetLobby(t).Do("name ADA"), "That name is taken")
		waitUntil(t, b, "top --period day", true, "ada")
		waitUntil(t, b, "who", true, "ada")

		b.Output(t, login, "rename eve")
		Contains(t, ada.Do("whoami"), "eve")
		waitUntil(t, a, "top --json", true, `"eve"`)
		ada.Close()
		waitUntil(t, b, "who", false, "eve")
	})
}

func TestNodesShareAnnouncementsKicksAndBans(t *testing.T) {
	onClusters(t, func(t *testing.T, _ string, a, b *Node, admin Login) {
		login := NewLogin(t, "ada")
		ada := a.SSHLobby(t, login)
		ada.Do("whoami")
		b.Run(t, admin, "admin announce Pizza is here", "")
		ada.Expect("Pizza is here")
		b.Output(t, admin, "admin kick ada")
		Contains(t, ada.ExpectEnd(), "kicked")

		ada = a.SSHLobby(t, login)
		b.Output(t, admin, "admin ban ada --for 1h")
		Contains(t, ada.ExpectEnd(), "banned")
		Contains(t, a.Run(t, login, "whoami", "").Stderr, "banned")
		b.Output(t, admin, "admin unban ada")
		Eventually(t, "the ban is lifted", func() bool { return a.Run(t, login, "whoami", "").Status == 0 })
	})
}

func TestNodesShareARoom(t *testing.T) {
	onClusters(t, func(t *testing.T, db string, a, b *Node, _ Login) {
		onA := a.NewRoom(t, "--rounds 1")
		onB := onA.Via(b)
		ada, login := onA.Seat("ada")
		bob, _ := onB.Seat("bob")
		ada.Expect(`bob \(2 here\)`)
		onA.Control("start")
		bob.WinRound()
		miss(ada, wrongGuess(t, db, 0))

		moved := b.SSHLobby(t, login)
		moved.Send("join " + onA.Code)
		moved.Expect("in use on another connection")
		moved.Send("take")
		ada.Expect("taken over")
		moved.WinRound()
		bob.Expect("Final standings")
		WantText(t, onB.Control("export"), onA.Control("export"))
		if actions := verifiedExport(t, onA).Actions; len(actions) != 1 {
			t.Errorf("got %+v", actions)
		}
	})
}

func TestNodesKeepTheDatabasesTime(t *testing.T) {
	t.Parallel()
	r := StartOn(t, databaseWith(t, clockAhead("3 hours"))).NewRoom(t, "")
	r.Control("end")
	if ahead := time.Until(verifiedExport(t, r).Actions[0].At); ahead.Round(time.Hour) != 3*time.Hour {
		t.Errorf("the event is %v ahead of the node's clock", ahead)
	}
}
