package room_test

import (
	"strings"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

func TestMain(m *testing.M) { Main(m) }

// refuses runs a command, in which CODE is the room's, that must fail with a reason.
func refuses(t *testing.T, r Room, login Login, command, reason string) {
	t.Helper()
	result := r.Run(t, login, strings.ReplaceAll(command, "CODE", r.Code), "")
	if result.Status != 1 || !strings.Contains(result.Stderr, reason) {
		t.Errorf("%s: got %+v, want %q", command, result, reason)
	}
}

func TestRoomRefusals(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	stranger := NewLogin(t, "sam")
	refuses(t, r, stranger, "join AAAAA", "no room with that code")
	refuses(t, r, r.Host, "room CODE start", "Nobody has joined")
	ada, adaLogin := r.Seat("ada")
	bob, bobLogin := r.Seat("bob")
	for _, command := range []string{"start", "pause", "resume", "next", "extend 5", "void 1", "kick bob", "lock", "unlock", "reseat bob", "end"} {
		refuses(t, r, adaLogin, "room CODE "+command, "Only the room's host or an admin")
	}
	refuses(t, r, Login{}, "host", "Take a name first")
	refuses(t, r, r.Host, "room CODE pause", "not started yet")
	refuses(t, r, r.Host, "room CODE export", "once it has finished")
	refuses(t, r, r.Host, "room CODE kick hana", "no seat in this room")

	r.Control("kick bob")
	bob.Expect("The host has removed you")
	refuses(t, r, bobLogin, "join CODE", "The host has removed you")
	r.Control("lock")
	refuses(t, r, stranger, "join CODE", "This room is locked")
	ada.Do("quit")
	r.Join(adaLogin)

	r.Control("start")
	refuses(t, r, r.Host, "room CODE start", "already started")
	refuses(t, r, r.Host, "room CODE resume", "not paused")
	refuses(t, r, r.Host, "room CODE void 2", "Only a round that has begun")
	refuses(t, r, r.Host, "room CODE extend 0", "Extend by 1 to")
	for range 4 {
		r.Output(t, r.Host, "host")
	}
	refuses(t, r, r.Host, "host", "You have 5 open rooms")
	r.Control("end")
	refuses(t, r, adaLogin, "join CODE", "has finished. For the results")
	refuses(t, r, r.Host, "room CODE next", "has finished")
}

func TestAForgottenPlayersSeatCanBeKicked(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	troll, login := r.Seat("troll")
	r.Run(t, login, "forget", "y")
	r.Control("kick " + r.Standings().Standings[0].Name)
	troll.Expect("The host has removed you")
}

func TestAHostNeedsNoCodeAfterTheEndAndNobodyWinsWithoutAGuess(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	ada := r.TelnetLobby(t)
	ada.Send("join " + r.Code + "\nname ada")
	ada.Expect("You play as ada")
	screen, err := r.DialSSH(t, r.Host, "xterm", "watch")
	Must(t, err)
	screen.Type("help\rstart\rend\r")
	if podium := ada.Expect("Your place")[0]; strings.Contains(podium, "Gold") {
		t.Errorf("got %s", podium)
	}
	Contains(t, r.Output(t, r.Host, "room export --csv"), "1,ada,3")
}

func TestHostPlaysAndRunsTheRoomFromOneSession(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "--rounds 3")
	host := r.SSHLobby(t, r.Host)
	host.Send("join\nstart")
	host.WinRound()
	host.Expect("Your place: 1 of 1")
	host.Send("pause\n" + host.Expect(`between (\d+)`)[1] + "\nextend 100\nresume")
	host.Expect(`paused, so that was not counted[\s\S]*hana resumed play. \d+ seconds left`)
	host.Send("next")
	host.Expect(`hana ended the round early[\s\S]*You are unranked`)
	host.Send("end")
	host.Expect("Final standings")
	if export := r.Export(); export.Standings[0].Rank != nil || len(export.Actions) != 6 {
		t.Errorf("got %+v", export)
	}
}

func TestTheChoiceOfTwists(t *testing.T) {
	t.Parallel()
	node, host := Start(t), NewLogin(t, "hana")
	for options, want := range map[string]bool{"": true, "--twists MIXED": true, "--twists off": false, "--scoring guesses": false} {
		if got := node.Output(t, host, "host "+options); strings.Contains(got, "with twists") != want {
			t.Errorf("host %s: got %s", options, got)
		}
	}
	WantFailure(t, node.Run(t, host, "host --twists toll", ""), 2, "Twists are mixed or off")
}

func TestHelpInsideARoomSuitsTheReader(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	ada, _ := r.Seat("ada")
	ada.Send("help\nhelp waste")
	if help := ada.Expect(`standings[\s\S]*37 to 64`)[0]; strings.Contains(help, "kick") {
		t.Errorf("a player got:\n%s", help)
	}
	host := r.Join(r.Host)
	host.Send("help")
	host.Expect("kick NAME")
}

func TestTheHostSeesWhomTheRoundWaitsFor(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	host := r.Join(r.Host)
	r.Seat("ada")
	gone, _ := r.Seat("bob")
	gone.Do("quit")
	host.Send("start")
	host.WinRound()
	host.Expect(`1 of 2 done.\nWaiting for ada.\n`)
	host.Send("standings")
	host.Expect(`hana +0.00 +- +done\n.*ada +0.00 +-\n.*bob +0.00 +- +away\n`)
}
