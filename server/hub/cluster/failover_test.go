package cluster_test

import (
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestARoomGoesOnWhenItsOnlyNodeDies(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	doomed, other := Spawn(t, t.TempDir(), "--db", db), StartOn(t, db)
	r := doomed.NewRoom(t, "--rounds 1")
	ada, login := r.Seat("ada")
	r.Control("start")
	guess := wrongGuess(t, db, 0)
	miss(ada, guess)
	doomed.Kill()
	// Nobody opens the room on the other node, so it must adopt it by itself.
	RunSQL(t, "pgx", db, `DO $$ BEGIN FOR i IN 1..600 LOOP
		IF (SELECT MAX(seq) - MAX(seq) FILTER (WHERE body LIKE '%guess%') FROM room_events) >= 3 THEN RETURN; END IF;
		PERFORM pg_sleep(0.1);
		END LOOP; RAISE 'the heartbeat has stopped'; END $$`)
	r = r.Via(other)
	r.Join(login).Expect("You guessed " + guess + ": (higher|lower)")
	Contains(t, r.Control("standings --json"), `"state":"running"`)
}

func TestASeatOnADeadNodeIsFree(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	doomed, other := Spawn(t, t.TempDir(), "--db", db), StartOn(t, db)
	r := doomed.NewRoom(t, "")
	_, login := r.Seat("ada")
	waitUntil(t, other, "who", true, "ada")
	doomed.Kill()
	r.Via(other).Join(login) // with no question asked
}

func awaitRecovery(t *testing.T, node *Node) {
	t.Helper()
	Eventually(t, "the node recovers", func() bool { return strings.Contains(node.Log.String(), "storage works again") })
}

func TestGamesDuringADatabaseRestartCountOnce(t *testing.T) {
	t.Parallel()
	postgres := StartPostgres(t)
	db := postgres.NewDatabase(t)
	nodes := []*Node{StartOn(t, db), StartOn(t, db)}
	var players []*Client
	var want ModeTotals
	playAll := func() {
		for _, player := range players {
			want.Games++
			want.Guesses += player.PlayClassic(1)
		}
	}
	for _, node := range nodes {
		players = append(players, node.SSHLobby(t, NewLogin(t, "ada")), node.TelnetLobby(t))
	}
	playAll()
	Must(t, postgres.Crash())
	playAll()
	Contains(t, players[0].Output(), "not saved yet")
	Must(t, postgres.Start())
	for _, node := range nodes {
		awaitRecovery(t, node)
	}
	playAll()
	for _, node := range nodes {
		waitUntil(t, node, "stats --global", true, "classic")
		if got := node.Totals(t, "--global", game.ModeClassic); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		WantAbsent(t, node.Log.String(), PostgresPassword)
	}
}

func TestALostAnswerToACommitGoesUnnoticed(t *testing.T) {
	t.Parallel()
	relay := StartRelay(t, NewDatabase(t))
	node := StartOn(t, relay.URL)
	c := node.TelnetLobby(t)
	for _, step := range []struct{ command, statement string }{{"name Bobby", "Bobby"}, {"passcode", "SET passcode"}} {
		relay.LoseCommitAnswer(step.statement, false)
		reply := c.Do(step.command)
		if !relay.Lost() {
			t.Fatalf("the answer to %s was not lost", step.command)
		}
		Contains(t, reply, "it is shown only once")
		Contains(t, node.Run(t, Login{}, "login Bobby", CodeIn(t, reply)).Stdout, "Bobby")
		WantText(t, strings.TrimSpace(c.Do("whoami")), "You are Bobby.")
	}
}

func TestACommitOfUnknownOutcomeCountsOnce(t *testing.T) {
	t.Parallel()
	db := NewDatabase(t)
	relay := StartRelay(t, db)
	r := StartOn(t, relay.URL).NewRoom(t, "")
	ada, _ := r.Seat("ada")
	casual := r.TelnetLobby(t)
	r.Control("start")
	miss(ada, wrongGuess(t, db, 0))

	guess := wrongGuess(t, db, 1)
	relay.LoseCommitAnswer(`"kind":"guess"`, true)
	ada.Send(guess)
	ada.Expect(`Storage is failing`)
	relay.SwitchTo(t, db)
	ada.Expect(`Your guess of ` + guess + ` came through after all:\n(higher|lower)`)

	const failedCommits = "guess_commit_failures_total"
	before := MetricOf(t, r.Node, failedCommits)
	relay.LoseCommitAnswer("INSERT INTO games", true)
	guesses := casual.PlayClassic(1)
	Contains(t, casual.Output(), "not saved yet")
	Eventually(t, "the node stops asking what became of it", func() bool { return MetricOf(t, r.Node, failedCommits) > before })
	relay.SwitchTo(t, db)
	awaitRecovery(t, r.Node)

	r.Control("end")
	if got := r.Totals(t, "--global", game.ModeClassic); got != (ModeTotals{Games: 1, Guesses: guesses}) {
		t.Errorf("got %+v", got)
	}
	if got := verifiedExport(t, r).Rounds[0].Plays[0].Guesses; len(got) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestNodesStartFromAReplicaThatLags(t *testing.T) {
	t.Parallel()
	primary, admin := StartPostgres(t), NewLogin(t, "root")
	db := primary.NewDatabase(t)
	relay := StartRelay(t, db)
	withAdmin := func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" }
	a, b := StartOn(t, relay.URL, withAdmin), StartOn(t, relay.URL, withAdmin)
	r := a.NewRoom(t, "--rounds 1")
	ada, _ := r.Seat("ada")
	r.Control("start")
	kept := wrongGuess(t, db, 0)
	miss(ada, kept)
	mallory := NewLogin(t, "mallory")
	a.Output(t, mallory, "whoami")

	// The replica never hears of two guesses, a player, and some broadcasts.
	replica := primary.Replica(t, db)
	miss(ada, wrongGuess(t, db, 1))
	miss(ada, wrongGuess(t, db, 2))
	a.SSHLobby(t, NewLogin(t, "ghost")).PlayClassic(1)
	for range 3 {
		b.Run(t, admin, "admin announce Hello", "")
	}
	for _, node := range []*Node{a, b} {
		waitUntil(t, node, "top --by games", true, "ghost")
	}
	relay.SwitchTo(t, replica)

	Eventually(t, "the ban is stored", func() bool { return b.Run(t, admin, "admin ban mallory", "").Status == 0 })
	for _, node := range []*Node{a, b} {
		Eventually(t, "the ban holds", func() bool { return strings.Contains(node.Run(t, mallory, "whoami", "").Stderr, "banned") })
		waitUntil(t, node, "top --by games", false, "ghost")
	}

	ada.Expect("database has gone back")
	ada.Expect("You guessed " + kept + ": ")
	r.Control("end")
	if got := verifiedExport(t, r).Rounds[0].Plays[0].Guesses; len(got) != 1 {
		t.Errorf("got the guesses %+v", got)
	}
	WantText(t, r.Via(b).Control("export"), r.Control("export"))
}
