package session_test

import (
	"strings"
	"testing"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/server/servertest"
)

func TestTheLobby(t *testing.T) {
	t.Parallel()
	node := Start(t)
	c := node.SSHLobby(t, Login{})
	c.Send("")
	c.Expect(`between 1 and 100`)
	c.Do("QUIT")
	Contains(t, c.Do("5"), game.Sequences())
	Contains(t, c.Do("dance"), "help")
	if got := c.Do("nine --secrets 3\n3 sequences"); strings.Contains(got, "256") {
		t.Errorf("a word left over from a game was run: %q", got)
	}
	c.Send("classic --secrets 7\n7 y 1")
	c.Expect("higher")
	c.Type("\x03")
	Contains(t, c.Expect(Lobby)[0], "total games   = 1\n")
	for line := range strings.Lines(c.Output() + "\n" + c.Do("help") + c.Do("help room") + c.Do("help admin") + c.Do("help host")) {
		if len(strings.TrimPrefix(line, Lobby)) > 81 && !strings.Contains(line, "secret integer") {
			t.Errorf("too wide: %q", line)
		}
	}
	c.Type("\x03")
	Contains(t, c.ExpectEnd(), "Goodbye")
}

func TestTheLobbyCommentsOnAGame(t *testing.T) {
	t.Parallel()
	node := Start(t)
	c := node.TelnetLobby(t)
	c.PlayClassic(1)
	c.PlayClassic(3)
	if strings.Count(c.Output(), "To keep your results") != 1 || strings.Count(c.Output(), "waste 0.00") != 2 {
		t.Errorf("got %s", c.Output())
	}
	c.Do("name ada")
	c.PlayClassic(1)
	Contains(t, c.Output(), "Your place: 1 of 1.")
}
