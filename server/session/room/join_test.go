package room_test

import (
	"strings"
	"testing"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestSharedKeyTakesOverOrJoinsAnew(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	first, lab := r.Seat("lab")
	r.Control("start")
	first.Miss()
	again := func(answers string) *Client {
		c := r.SSHLobby(t, lab)
		c.Send("join " + r.Code)
		c.Expect("The seat of lab is in use")
		c.Send(answers)
		return c
	}
	again("\nbea\n").Expect(`You play as bea[\s\S]*thinking of a number...\n(\d+ seconds left.\n)?Your guess`)
	again("take").Miss()
	if last := first.Expect("taken over from another connection")[0]; strings.Contains(last, "higher") {
		t.Errorf("the first connection saw the second's hint:\n%s", last)
	}
}

func TestSeatResumesByPasscodeOrHostsCode(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	c := r.TelnetLobby(t)
	c.Send("join " + r.Code + "\ncy\n")
	passcode := c.Expect(`Passcode: (\S+)\r`)[1]
	c.Expect("You play as cy")
	r.Control("start")
	c.Miss()
	c.Do("quit")

	c = r.SSHLobby(t, Login{})
	c.Send("join " + r.Code + "\ncy\n" + passcode)
	c.Expect("You guessed 1: higher")

	words := strings.Fields(r.Control("reseat cy"))
	join := "join CODE " + words[len(words)-1]
	c = r.TelnetLobby(t)
	c.Send(strings.Replace(join, "CODE", r.Code, 1))
	c.Expect(`You play as cy[\s\S]*a new code from the host[\s\S]*You guessed 1: higher`)
	c.Do("quit")
	Contains(t, c.Do("whoami"), "You are a guest")
	refuses(t, r, Login{}, join, "does not open this seat")
}

func TestLinkingNeverGivesAPlayerTwoSeats(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	_, ada := r.Seat("ada")
	_, bea := r.Seat("bea")
	cyd := NewLogin(t, "cyd")
	link := func(from, to Login) Result {
		return r.Run(t, from, "link "+CodeIn(t, r.Output(t, to, "link")), "y\n")
	}
	WantFailure(t, link(bea, ada), 1, "seat in room "+r.Code)
	Contains(t, link(bea, cyd).Stdout, "now belongs to cyd")
	WantFailure(t, link(ada, cyd), 1, "seat in room "+r.Code) // cyd has bea's seat now
	_, dee := r.Seat("dee")
	Contains(t, r.Run(t, dee, "forget", "y\n").Stdout, "forgotten")
	Contains(t, link(NewLogin(t, "new"), ada).Stdout, "now belongs to ada") // dee's seat is not a new key's
	r.Control("end")
	Contains(t, link(ada, cyd).Stdout, "now belongs to cyd")
}

func TestNothingStandsBetweenANewPlayerAndTheRound(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	cy := r.TelnetLobby(t)
	cy.Send("join " + r.Code + "\ncy")
	cy.Expect(`Passcode: \S+[\s\S]*A round scores[\s\S]*help waste[\s\S]*You play as cy`)
	r.Seat("ada")
	r.Control("start")
	cy.Miss()
	if strings.Contains(cy.Output(), "Arrived") {
		t.Errorf("arrivals scroll the passcode away:\n%s", cy.Output())
	}
}

func TestOnlyANameWithASeatIsSentToTheHost(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	r.Seat("ada")
	c := r.TelnetLobby(t)
	c.Send("join " + r.Code + "\nhana\n\nada\n")
	c.Expect(`Pick another name\.\r\n[\s\S]*ask the host to reseat you`)
}

func TestARestartPausesTheRoom(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	ada, login := r.Seat("ada")
	r.Control("start")
	ada.Miss()
	r.Stop()
	r = r.Via(Start(t, func(c *server.Config) { c.Data = r.Data }))
	WantText(t, r.Standings().State, "paused")
	ada = r.Join(login)
	ada.Expect(`You guessed 1: higher\nThe room is paused, with (600|5\d\d) seconds left`)
	r.Control("resume")
	ada.Expect("hana resumed play")
	ada.Send("100")
	ada.Expect("lower")
}
