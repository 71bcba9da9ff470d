package account_test

import (
	"strings"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

const upArrow = "\x1b[A"

func terminalLobby(t *testing.T, node *Node) *Client {
	t.Helper()
	c, err := node.DialSSH(t, Login{}, "xterm", "")
	Must(t, err)
	c.Expect(Lobby)
	return c
}

func TestAPasscodeTypedAgainAfterAMissIsHiddenAndLogsIn(t *testing.T) {
	t.Parallel()
	node := Start(t)
	passcode := CodeIn(t, node.Output(t, Login{}, "name ada"))
	for _, again := range []string{passcode, strings.ToLower(strings.ReplaceAll(passcode, "-", " "))} {
		c := terminalLobby(t, node)
		Contains(t, c.Do("login ada\n0000-0000-0000"), "not the passcode", "hidden")
		Contains(t, c.Do(passcode[:13]), "not the passcode")
		Contains(t, c.Do(again), "Welcome back, ada.")
		Contains(t, c.Do(upArrow+"\x15whoami"), "You are ada.")
		c.Type(upArrow + upArrow)
		c.Expect("login ada")
		if seen := strings.ToUpper(c.Output() + node.Log.String()); strings.Contains(seen, passcode[:9]) || strings.Contains(seen, strings.ToUpper(again)) {
			t.Errorf("the passcode shows in:\n%s", seen)
		}
	}
}

func TestAScriptGoesOnAfterAMiss(t *testing.T) {
	t.Parallel()
	node := Start(t)
	node.Output(t, Login{}, "name ada")
	c := node.TelnetLobby(t)
	for line, want := range map[string]string{"WHOAMI": "You are a guest.", "6": "No games yet.", "\nquit": "Your guess?"} {
		Contains(t, c.Do("login ada\nwrong"), "not the passcode")
		Contains(t, c.Do(line), want)
	}
	Contains(t, c.Do("dance"), "Unknown command")
}
