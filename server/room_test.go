package server_test

import (
	"database/sql"
	"strconv"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/verify"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

// A testRoom is a room, its host, and the node through which a test reaches it.
type testRoom struct {
	*servertest.Node
	t    *testing.T
	host servertest.Login
	code string
}

func nodeOn(t *testing.T, db string, adjustments ...func(*server.Config)) *servertest.Node {
	t.Helper()
	return servertest.Start(t, append(adjustments, func(c *server.Config) { c.DB = db })...)
}

func hostRoom(t *testing.T, node *servertest.Node, options string) testRoom {
	t.Helper()
	host := servertest.NewLogin(t, "hana")
	made := servertest.Decode[map[string]string](t, node.Output(t, host, "host --json --seconds 600 --break 0 --twists off "+options))
	return testRoom{node, t, host, made["code"]}
}

// inRoomOnBoth runs a test in a new room on each database.
func inRoomOnBoth(t *testing.T, options string, test func(t *testing.T, r testRoom, db string)) {
	t.Parallel()
	servertest.OnBothDatabases(t, func(t *testing.T, db string) {
		t.Parallel()
		test(t, hostRoom(t, nodeOn(t, db), options), db)
	})
}

func (r testRoom) via(node *servertest.Node) testRoom {
	r.Node = node
	return r
}

// restarted stops the node, and starts another on its data.
func (r testRoom) restarted(db string) testRoom {
	r.Stop()
	return r.via(nodeOn(r.t, db, func(c *server.Config) { c.Data = r.Data }))
}

func (r testRoom) control(command string) string {
	r.t.Helper()
	return r.Output(r.t, r.host, "room "+r.code+" "+command)
}

func (r testRoom) standings() rooms.Standings {
	r.t.Helper()
	return servertest.Decode[rooms.Standings](r.t, r.control("standings --json"))
}

func (r testRoom) export() tournament.Export {
	r.t.Helper()
	export, err := verify.Export(strings.NewReader(r.control("export")))
	servertest.Must(r.t, err)
	return export
}

func (r testRoom) join(login servertest.Login) *servertest.Client {
	r.t.Helper()
	c := r.SSHLobby(r.t, login)
	c.Send("join " + r.code)
	c.Expect("You play as")
	return c
}

func (r testRoom) seat(name string) (*servertest.Client, servertest.Login) {
	r.t.Helper()
	login := servertest.NewLogin(r.t, name)
	return r.join(login), login
}

// refuses runs a command, in which CODE is the room's, that must fail with a reason.
func (r testRoom) refuses(login servertest.Login, command, reason string) {
	r.t.Helper()
	result := r.Run(r.t, login, strings.ReplaceAll(command, "CODE", r.code), "")
	if result.Status != 1 || !strings.Contains(result.Stderr, reason) {
		r.t.Errorf("%s: got %+v, want %q", command, result, reason)
	}
}

// changeDatabase runs SQL behind the server's back.
func (r testRoom) changeDatabase(db, statement string) {
	r.t.Helper()
	if db == "" {
		runSQL(r.t, "sqlite", store.Path(r.Data)+"?_pragma=busy_timeout(30000)", statement)
	} else {
		runSQL(r.t, "pgx", db, statement)
	}
}

func openSQL(t *testing.T, driver, address string) *sql.DB {
	t.Helper()
	conn, err := sql.Open(driver, address)
	servertest.Must(t, err)
	return conn
}

func runSQL(t *testing.T, driver, address, statement string) {
	t.Helper()
	conn := openSQL(t, driver, address)
	defer conn.Close()
	_, err := conn.Exec(statement)
	servertest.Must(t, err)
}

const roundLine = `Round (\d+) of \d+: between (\d+) and (\d+), \d+ seconds\.`

func spanIn(match []string) game.Span {
	low, _ := strconv.Atoi(match[len(match)-2])
	high, _ := strconv.Atoi(match[len(match)-1])
	return game.Span{Low: low, High: high}
}

// winRound waits for a round, and plays it perfectly.
func winRound(t *testing.T, c *servertest.Client) {
	t.Helper()
	_, err := c.Search(spanIn(c.Expect(roundLine)), game.Span.Median)
	servertest.Must(t, err)
}

// guessZero makes a guess that cannot end the round.
func guessZero(c *servertest.Client) {
	c.Expect(`Your guess\? `)
	c.Send("0")
	c.Expect("higher")
}

type modeTotals struct{ Games, Guesses, Abandoned int }

func totalsOn(t *testing.T, node *servertest.Node, whose string, mode game.Mode) modeTotals {
	t.Helper()
	stats := node.Output(t, servertest.Login{}, "stats --json "+whose)
	return servertest.Decode[struct{ Modes map[game.Mode]modeTotals }](t, stats).Modes[mode]
}

func TestRoomFromArrivalToPodium(t *testing.T) {
	inRoomOnBoth(t, "--rounds 2 --break 1 --title Friday night", func(t *testing.T, r testRoom, _ string) {
		ada, _ := r.seat("ada")
		bob := r.TelnetLobby(t)
		bob.Send("join " + strings.ToLower(r.code) + "\nbob")
		bob.Expect(`Passcode: \S+[\s\S]*noted your passcode`)
		bob.Send("")
		hash := bob.Expect(`Seed hash: (\w+)\r`)[1]
		ada.Expect(`Arrived: .*bob \(2 here\)`)
		ada.Send("50")
		ada.Expect("that was no guess")
		watcher, err := r.DialSSH(t, servertest.Login{}, "", "watch "+r.code)
		servertest.Must(t, err)
		watcher.Expect("Players join with")

		r.control("start")
		ada.Expect("hana started the tournament")
		winRound(t, ada)
		ada.Expect("Waiting for the others: 1 of 2")
		guessZero(bob)
		r.control("next")
		bob.Expect(`Your number was \d+\.[\s\S]*That round scored 3.00. Your place: 2 of 2`)
		winRound(t, bob)
		winRound(t, ada)
		ada.Expect(`Gold +#+ ada\n +Silver +#+ +bob\n[\s\S]*Your place: 1 of 2`)

		export := r.export()
		ada.Expect("Seed: " + string(export.Seed) + "\nDigest: " + export.Digest)
		live, podium, _ := strings.Cut(watcher.ExpectEnd(), "Final standings: Friday night")
		servertest.Contains(t, live, "After round 1")
		servertest.Contains(t, podium, string(export.Seed))
		if export.SeedHash != hash || strings.Contains(live, string(export.Seed)) || strings.Contains(live, "\x1b") {
			t.Errorf("hash %s, seed %s, and the watcher saw:\n%s", hash, export.Seed, live)
		}
		servertest.Contains(t, r.control("export --csv"), "rank,name,score,ms_per_guess,round_1,round_2\n1,ada,0,", "\n2,bob,3,")
	})
}

func TestRoomResultsCountOnce(t *testing.T) {
	inRoomOnBoth(t, "--rounds 3", func(t *testing.T, r testRoom, db string) {
		ada, _ := r.seat("ada")
		r.control("start")
		winRound(t, ada)
		winRound(t, ada)
		guessZero(ada)
		r.control("void 1")
		r.control("end")
		want := modeTotals{Games: 1, Guesses: len(r.export().Rounds[1].Plays[0].Guesses), Abandoned: 1}
		for range 2 {
			if got := totalsOn(t, r.Node, "ada", game.ModeTournament); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			r.changeDatabase(db, "UPDATE rooms SET finished = 0") // so the next server stores them again
			r = r.restarted(db)
			r.export()
		}
	})
}

func TestRoomRefusals(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		stranger := servertest.NewLogin(t, "sam")
		r.refuses(stranger, "join AAAAA", "no room with that code")
		r.refuses(r.host, "room CODE start", "Nobody has joined")
		ada, adaLogin := r.seat("ada")
		bob, bobLogin := r.seat("bob")
		for _, command := range []string{"start", "pause", "resume", "next", "extend 5", "void 1", "kick bob", "lock", "unlock", "reseat bob", "end"} {
			r.refuses(adaLogin, "room CODE "+command, "Only the room's host or an admin")
		}
		r.refuses(servertest.Login{}, "host", "Take a name first")
		r.refuses(r.host, "room CODE pause", "not started yet")
		r.refuses(r.host, "room CODE export", "once it has finished")
		r.refuses(r.host, "room CODE kick hana", "no seat in this room")

		r.control("kick bob")
		bob.Expect("The host has removed you")
		r.refuses(bobLogin, "join CODE", "The host has removed you")
		r.control("lock")
		r.refuses(stranger, "join CODE", "This room is locked")
		ada.Do("quit")
		r.join(adaLogin)

		r.control("start")
		r.refuses(r.host, "room CODE start", "already started")
		r.refuses(r.host, "room CODE resume", "not paused")
		r.refuses(r.host, "room CODE void 2", "Only a round that has begun")
		r.refuses(r.host, "room CODE extend 0", "Extend by 1 to")
		for range 4 {
			r.Output(t, r.host, "host")
		}
		r.refuses(r.host, "host", "You have 5 open rooms")
		r.control("end")
		r.refuses(adaLogin, "join CODE", "has finished. For the results")
		r.refuses(r.host, "room CODE next", "has finished")
	})
}

func TestFullRoomIsRefused(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, db string) {
		r.changeDatabase(db, `WITH RECURSIVE seats (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM seats WHERE n < 1999)
			INSERT INTO room_events SELECT code, n, created_at, '{"kind":"sit","player":' || (n + 1000) || '}' FROM seats, rooms`)
		r.seat("last")
		r.refuses(servertest.NewLogin(t, "late"), "join CODE", "This room is full")
	})
}

func TestRoomExpires(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, played testRoom, db string) {
		ada, _ := played.seat("ada")
		played.control("start")
		winRound(t, ada)
		ada.Do("quit")
		played.control("pause")
		unstarted := hostRoom(t, played.Node, "")
		const overADay = "90000000"
		played.changeDatabase(db, "UPDATE rooms SET created_at = created_at - "+overADay+"; UPDATE room_events SET at = at - "+overADay)
		fresh := hostRoom(t, played.Node, "")

		played = played.restarted(db)
		servertest.Eventually(t, "both have ended", func() bool {
			return totalsOn(t, played.Node, "ada", game.ModeTournament).Games == 1 &&
				played.Run(t, unstarted.host, "room standings", "").Status != 0
		})
		played = played.restarted(db)
		servertest.Eventually(t, "the unstarted room is gone", func() bool {
			return strings.Contains(played.Run(t, played.host, "room "+unstarted.code+" standings", "").Stderr, "no room with that code")
		})
		if len(played.export().Standings) != 1 || fresh.via(played.Node).standings().State != "lobby" {
			t.Error("the played room must stay readable, and the fresh one open")
		}
	})
}

func TestAForgottenPlayersSeatCanBeKicked(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		troll, login := r.seat("troll")
		r.Run(t, login, "forget", "y")
		r.control("kick " + r.standings().Standings[0].Name)
		troll.Expect("The host has removed you")
	})
}

func TestARoundThatIsLeftIsChargedInTheTotals(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, nodeOn(t, ""), "--rounds 1 --seconds 3")
	ada, login := r.seat("ada")
	r.control("start")
	guessZero(ada)
	ada.Expect("Final standings")
	servertest.Contains(t, r.Output(t, login, "history --json"), `"outcome":"abandoned","charged":true`)
}

func TestADesertedRoomPauses(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t) // a lone server would pause it anyway, on loading it
	r := hostRoom(t, nodeOn(t, db), "--seconds 3600")
	r.changeDatabase(db, `INSERT INTO room_events SELECT code, n, at, '{"kind":"' || kind || '","player":1,"at":' || at || '}' FROM rooms,
		(SELECT n, CASE n WHEN 1 THEN 'sit' WHEN 2 THEN 'start' ELSE 'beat' END AS kind,
			(EXTRACT(EPOCH FROM now())::BIGINT + n - 700) * 1000 AS at FROM generate_series(1, 700) n) events`)
	servertest.Eventually(t, "it is paused", func() bool { return r.standings().State == "paused" })
	r.control("end")
	if action := r.export().Actions[1]; action.Action != tournament.Pause || action.By != "" {
		t.Errorf("got %+v", action)
	}
}

func TestAHostNeedsNoCodeAfterTheEndAndNobodyWinsWithoutAGuess(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		ada := r.TelnetLobby(t)
		ada.Send("join " + r.code + "\nname ada\n")
		ada.Expect("You play as ada")
		screen, err := r.DialSSH(t, r.host, "xterm", "watch")
		servertest.Must(t, err)
		screen.Type("help\rstart\rend\r")
		if podium := ada.Expect("Digest")[0]; strings.Contains(podium, "Gold") {
			t.Errorf("got %s", podium)
		}
		servertest.Contains(t, r.Output(t, r.host, "room export --csv"), "1,ada,3")
	})
}
