package session_test

import (
	"slices"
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
	Contains(t, c.Output(), "Your place in classic: 1 of 1.")
}

func TestTheFirstScreenAndHelpFitOneScreen(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	first := node.SSHLobby(t, Login{}).Output()
	Contains(t, first, "  classic ", "  guesser ", "  daily ", "  join ", "  stats ", "  top ", "name YOURNAME", "login YOURNAME")
	if strings.Contains(first, "adventure") {
		t.Errorf("the first screen offers too much:\n%s", first)
	}
	c := node.SSHLobby(t, admin)
	Contains(t, c.Do("help"), "adventure", "unlink", "help waste", "help admin")
	Contains(t, c.Do("help you"), "unlink KEY")
	Contains(t, c.Do("help WASTE"), "37 to 64")
	for _, topic := range []string{"", "waste", "games", "results", "you", "rooms", "room", "admin", "top"} {
		// Of 24 lines, one holds the command and one the next prompt.
		lines := strings.Split(strings.TrimSuffix(c.Do("help "+topic), "\n"), "\n")
		if len(lines) > 22 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
			t.Errorf("help %s does not fit:\n%s", topic, strings.Join(lines, "\n"))
		}
	}
}

func TestTheLobbySaysWhatLeavingCost(t *testing.T) {
	t.Parallel()
	c := Start(t).TelnetLobby(t)
	Contains(t, c.Do("classic\n0 0\nquit"), "You left after 2 guesses. That counts as waste 3.00, with 1.00 for leaving.")
	Contains(t, c.Do("guesser\nAda\nh\nquit"), "counts as abandoned")
	for _, free := range []string{"classic\nquit", "classic --secrets 5\n1\nquit"} {
		if got := c.Do(free); strings.Contains(got, "counts as") {
			t.Errorf("%q cost nothing, but got:\n%s", free, got)
		}
	}
}

func TestACommandAtPlayAgainIsSaidNotToHaveRun(t *testing.T) {
	t.Parallel()
	node := Start(t)
	c := node.SSHLobby(t, NewLogin(t, "ada"))
	for _, line := range []string{"logout", "NAME bob", "review"} {
		Contains(t, c.Do("classic --secrets 5\n5\n"+line), "Overall results", "was not run")
	}
	Contains(t, c.Do("adventure\n9\nc\nstats"), "was not run")
	for _, line := range []string{"no", "quit"} {
		if got := c.Do("classic --secrets 5\n5\n"+line) + c.Do("whoami"); strings.Contains(got, "not run") || !strings.Contains(got, "You are ada") {
			t.Errorf("after %s:\n%s", line, got)
		}
	}
}
