package server_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/server/servertest"
)

func TestSharedKeyTakesOverOrJoinsAnew(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		first, lab := r.seat("lab")
		r.control("start")
		guessZero(first)
		again := func(answers string) *servertest.Client {
			c := r.SSHLobby(t, lab)
			c.Send("join " + r.code)
			c.Expect("The seat of lab is in use")
			c.Send(answers)
			return c
		}
		again("\nbea\n").Expect(`You play as bea[\s\S]*thinking of a number...\n(\d+ seconds left.\n)?Your guess`)
		guessZero(again("take"))
		if last := first.Expect("taken over from another connection")[0]; strings.Contains(last, "higher") {
			t.Errorf("the first connection saw the second's hint:\n%s", last)
		}
	})
}

func TestSeatResumesByPasscodeOrHostsCode(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		c := r.TelnetLobby(t)
		c.Send("join " + r.code + "\ncy\n")
		passcode := c.Expect(`Passcode: (\S+)\r`)[1]
		c.Expect("You play as cy")
		r.control("start")
		guessZero(c)
		c.Do("quit")

		c = r.SSHLobby(t, servertest.Login{})
		c.Send("join " + r.code + "\ncy\n" + passcode)
		c.Expect("You guessed 0: higher")

		words := strings.Fields(r.control("reseat cy"))
		join := "join CODE " + words[len(words)-1]
		c = r.TelnetLobby(t)
		c.Send(strings.Replace(join, "CODE", r.code, 1))
		c.Expect(`You play as cy[\s\S]*You guessed 0: higher`)
		c.Do("quit")
		servertest.Contains(t, c.Do("whoami"), "You are a guest")
		r.refuses(servertest.Login{}, join, "does not open this seat")
	})
}

func TestLinkingNeverGivesAPlayerTwoSeats(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, _ string) {
		_, ada := r.seat("ada")
		_, bea := r.seat("bea")
		cyd := servertest.NewLogin(t, "cyd")
		link := func(from, to servertest.Login) servertest.Result {
			return r.Run(t, from, "link "+codeIn(t, r.Output(t, to, "link")), "y\n")
		}
		wantFailure(t, link(bea, ada), 1, "seat in room "+r.code)
		servertest.Contains(t, link(bea, cyd).Stdout, "now belongs to cyd")
		wantFailure(t, link(ada, cyd), 1, "seat in room "+r.code) // cyd has bea's seat now
		_, dee := r.seat("dee")
		servertest.Contains(t, r.Run(t, dee, "forget", "y\n").Stdout, "forgotten")
		servertest.Contains(t, link(servertest.NewLogin(t, "new"), ada).Stdout, "now belongs to ada") // dee's seat is not a new key's
		r.control("end")
		servertest.Contains(t, link(ada, cyd).Stdout, "now belongs to cyd")
	})
}

func TestHostPlaysAndRunsTheRoomFromOneSession(t *testing.T) {
	inRoomOnBoth(t, "--rounds 3", func(t *testing.T, r testRoom, _ string) {
		host := r.SSHLobby(t, r.host)
		host.Send("join\nstart")
		winRound(t, host)
		host.Expect("Your place: 1 of 1")
		host.Send("pause\n0\nextend 100\nresume")
		host.Expect(`paused, so that was not counted[\s\S]*hana resumed play. \d+ seconds left`)
		host.Send("next")
		host.Expect(`hana ended the round early[\s\S]*You are unranked`)
		host.Send("end")
		host.Expect("Final standings")
		if export := r.export(); export.Standings[0].Rank != nil || len(export.Actions) != 6 {
			t.Errorf("got %+v", export)
		}
	})
}

func TestWordsLeftOverAreNoGuessesInTheNextRound(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, servertest.Start(t), "--rounds 2")
	ada, _ := r.seat("ada")
	r.control("start")
	ada.Expect(roundLine)
	for n := range 100 {
		ada.Type(strconv.Itoa(n+1) + " ")
	}
	ada.Send("0")
	ada.Expect(roundLine)
	ada.Send("end")
	ada.Expect("Only the room's host")
	r.control("end")
	if plays := r.export().Rounds[1].Plays; len(plays) > 0 {
		t.Errorf("round 2 has %+v", plays)
	}
}

func TestNoticeKeepsAHalfTypedGuess(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, servertest.Start(t), "")
	ada, err := r.DialSSH(t, servertest.NewLogin(t, "ada"), "xterm", "join "+r.code)
	servertest.Must(t, err)
	ada.Expect("You play as")
	r.control("start")
	ada.Expect(`Your guess\? `)
	ada.Type("10")
	ada.Expect("10")
	r.control("lock")
	ada.Expect(`\x1b\[Jhana locked the room.\r\nYour guess\? 10`)
	ada.Type("1\r")
	ada.Expect("lower")
	r.control("pause")
	ada.Expect(`paused the room.\r\nYour guess`)
	ada.Type("0\r")
	ada.Expect(`0\r\nThe room is paused, so that was not counted.\r\nYour guess`)
}

func TestWatchRedrawsInPlaceAndTakesCommands(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, servertest.Start(t), "--rounds 1")
	screen, err := r.DialSSH(t, r.host, "xterm", "watch")
	servertest.Must(t, err)
	screen.Expect(`\x1b\[H[\s\S]*0 players here[\s\S]*join ` + r.code)
	ada, _ := r.seat("ada")
	screen.Expect(`\x1b\[H[\s\S]*1 player here[\s\S]*ada`)
	screen.Type("kick nobody\rst")
	screen.Expect(`no seat[\s\S]*watch on. st`)
	screen.Expect(`\x1b\[H[\s\S]*watch> st`) // by itself, and with the half-typed line
	screen.Type("art\r")
	screen.Expect(`Round 1/1: \d+ seconds left, 0 of 1 done`)
	winRound(t, ada)
	servertest.Contains(t, screen.ExpectEnd(), "Gold")
}

func TestClockCountsDownWarnsAndEndsTheRound(t *testing.T) {
	t.Parallel()
	r := hostRoom(t, servertest.Start(t), "--rounds 1 --seconds 6 --break 3")
	ada, _ := r.seat("ada")
	r.control("start")
	ada.Expect(`Round 1 starts in \d seconds?\.\n(2\.\.\.\n)?(1\.\.\.\n)?\n` + roundLine)
	ada.Expect(`\d seconds? left!`)
	ada.Expect("The round is over")
	if ms := r.export().Rounds[0].Millis; ms != 6000 {
		t.Errorf("the round ran for %d ms", ms)
	}
}

func TestClockStandsWhileStorageFails(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, db string) {
		ada, _ := r.seat("ada")
		began := time.Now()
		r.control("start")
		guessZero(ada)
		r.changeDatabase(db, "ALTER TABLE room_events RENAME TO away")
		failing := time.Now()
		ada.Send("101")
		ada.Expect("Storage is failing")
		time.Sleep(2 * time.Second)
		outage := time.Since(failing)
		r.changeDatabase(db, "ALTER TABLE away RENAME TO room_events")
		r.control("end")
		round := r.export().Rounds[0]
		if served := time.Since(began) - outage; round.Millis > served.Milliseconds() || len(round.Plays[0].Guesses) != 1 {
			t.Errorf("served for %v, and got %+v", served, round)
		}
	})
}

func TestRestartPausesTheRoom(t *testing.T) {
	inRoomOnBoth(t, "", func(t *testing.T, r testRoom, db string) {
		ada, login := r.seat("ada")
		r.control("start")
		guessZero(ada)
		if r.Stop(); db != "" {
			time.Sleep(5 * time.Second) // until then, another node might take the room on
		}
		r = r.restarted(db)
		if state := r.standings().State; state != "paused" {
			t.Fatalf("the room is %s", state)
		}
		ada = r.join(login)
		ada.Expect(`You guessed 0: higher\nThe room is paused, with (600|5\d\d) seconds left`)
		r.control("resume")
		ada.Expect("hana resumed play")
		ada.Send("101")
		ada.Expect("lower")
	})
}
