package server_test

import (
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/servertest"
)

// onClusters runs a test on two nodes: as they are, with no notification getting
// through, and with the database's clock hours away from theirs.
func onClusters(t *testing.T, test func(t *testing.T, a, b *servertest.Node, admin servertest.Login)) {
	t.Parallel()
	for name, function := range map[string]string{
		"plain":  "unused() RETURNS void LANGUAGE sql AS ''",
		"deaf":   "pg_notify(text, text) RETURNS void LANGUAGE sql AS ''",
		"skewed": clockAhead("-3 hours"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, admin := databaseWith(t, function), servertest.NewLogin(t, "root")
			withAdmin := func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" }
			test(t, nodeOn(t, db, withAdmin), nodeOn(t, db, withAdmin), admin)
		})
	}
}

// databaseWith returns a database in which a function hides PostgreSQL's own.
func databaseWith(t *testing.T, function string) string {
	db := servertest.NewDatabase(t)
	runSQL(t, "pgx", db, "CREATE FUNCTION public."+function)
	return db + "?search_path=public,pg_catalog"
}

func clockAhead(by string) string {
	return "clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + interval '" + by + "'"
}

func eventuallyShows(t *testing.T, node *servertest.Node, command, part string) {
	t.Helper()
	servertest.Eventually(t, command+" shows "+part, func() bool {
		return strings.Contains(node.Run(t, servertest.Login{}, command, "").Stdout, part)
	})
}

func TestClusterSharesPlayersAndBoards(t *testing.T) {
	onClusters(t, func(t *testing.T, a, b *servertest.Node, _ servertest.Login) {
		login := servertest.NewLogin(t, "ada")
		ada := a.SSHLobby(t, login)
		guesses := ada.PlayClassic(5)
		if got := totalsOn(t, b, "ada", game.ModeClassic); got != (modeTotals{Games: 5, Guesses: guesses}) {
			t.Errorf("got %+v", got)
		}
		servertest.Contains(t, b.TelnetLobby(t).Do("name ADA"), "That name is taken")
		eventuallyShows(t, b, "top --period day", "ada")
		eventuallyShows(t, b, "who", "ada")

		b.Output(t, login, "rename eve")
		servertest.Contains(t, ada.Do("whoami"), "eve")
		eventuallyShows(t, a, "top", "eve")
		ada.Close()
		servertest.Eventually(t, "she has left", func() bool { return !strings.Contains(b.Output(t, servertest.Login{}, "who"), "eve") })
	})
}

func TestClusterSharesAnnouncementsKicksAndBans(t *testing.T) {
	onClusters(t, func(t *testing.T, a, b *servertest.Node, admin servertest.Login) {
		login := servertest.NewLogin(t, "ada")
		ada := a.SSHLobby(t, login)
		ada.Do("whoami")
		b.Run(t, admin, "admin announce Pizza is here", "")
		ada.Expect("Pizza is here")
		b.Output(t, admin, "admin kick ada")
		servertest.Contains(t, ada.ExpectEnd(), "kicked")

		ada = a.SSHLobby(t, login)
		b.Output(t, admin, "admin ban ada --for 1h")
		servertest.Contains(t, ada.ExpectEnd(), "banned")
		servertest.Contains(t, a.Run(t, login, "whoami", "").Stderr, "banned")
		b.Output(t, admin, "admin unban ada")
		servertest.Eventually(t, "the ban is lifted", func() bool { return a.Run(t, login, "whoami", "").Status == 0 })
	})
}

func TestClusterSharesARoom(t *testing.T) {
	onClusters(t, func(t *testing.T, a, b *servertest.Node, _ servertest.Login) {
		onA := hostRoom(t, a, "--rounds 1")
		onB := onA.via(b)
		ada, login := onA.seat("ada")
		bob, _ := onB.seat("bob")
		ada.Expect(`bob \(2 here\)`)
		onA.control("start")
		winRound(t, bob)
		guessZero(ada)

		moved := b.SSHLobby(t, login)
		moved.Send("join " + onA.code)
		moved.Expect("in use on another connection")
		moved.Send("take")
		ada.Expect("taken over")
		winRound(t, moved)
		bob.Expect("Final standings")
		if onA.control("export") != onB.control("export") || len(onA.export().Actions) != 1 {
			t.Errorf("got:\n%s%s", onA.control("export"), onB.control("export"))
		}
	})
}

func TestClusterKeepsTheDatabasesTime(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, nodeOn(t, databaseWith(t, clockAhead("3 hours"))), "")
	r.control("end")
	if ahead := time.Until(r.export().Actions[0].At); ahead.Round(time.Hour) != 3*time.Hour {
		t.Errorf("the event is %v ahead of the node's clock", ahead)
	}
}

func TestSecondServerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	first := servertest.Spawn(t, t.TempDir())
	if _, err := server.Start(server.Config{Data: first.Data, SSH: "0"}); err == nil || !strings.Contains(err.Error(), "another guess server is using") {
		t.Fatalf("got %v", err)
	}
	first.Kill()
	servertest.Start(t, func(c *server.Config) { c.Data = first.Data })
}
