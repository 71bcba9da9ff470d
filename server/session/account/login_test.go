package account_test

import (
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/game"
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
	c := terminalLobby(t, node)
	Contains(t, c.Do("login ada\n0000-0000-0000"), "not the passcode", "hidden")
	Contains(t, c.Do(passcode[:13]), "not the passcode")
	Contains(t, c.Do(strings.ToLower(strings.ReplaceAll(passcode, "-", " "))), "Welcome back, ada.")
	c.Type(upArrow)
	c.Expect("login ada")
	if seen := c.Output() + node.Log.String(); regexp.MustCompile("(?i)" + passcode[:4] + "." + passcode[5:9]).MatchString(seen) {
		t.Errorf("the passcode shows in:\n%s", seen)
	}
}

func TestAScriptGoesOnAfterAMiss(t *testing.T) {
	t.Parallel()
	node := Start(t)
	node.Output(t, Login{}, "name ada")
	for line, want := range map[string]string{"WHOAMI": "You are a guest.", "\nquit": "Your guess?"} {
		c := node.TelnetLobby(t)
		Contains(t, c.Do("login ada\nwrong"), "not the passcode")
		Contains(t, c.Do(line), want)
		Contains(t, c.Do("dance"), "Unknown command")
	}
}

func TestAPasscodeInTheWrongPlaceIsNotQuotedOrRecalled(t *testing.T) {
	t.Parallel()
	const passcode = "7K3M-9QXA-B2DE"
	node := Start(t)
	c := terminalLobby(t, node)
	c.Do("whoami")
	for _, lead := range []string{"", "login ada ", "login ", "name ", "whoami ", "stats ", "help ", "join ", "top --by "} {
		if got := c.Do(lead + passcode); strings.Count(strings.ToUpper(got), passcode) != 1 { // which is the typing itself
			t.Errorf("got %q", got)
		}
	}
	Contains(t, c.Do(upArrow), "You are a guest.")
	if strings.Contains(node.Log.String(), passcode) {
		t.Errorf("the log is:\n%s", node.Log)
	}
}

func TestARevokedLoginIsToldOnce(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	ada := NewLogin(t, "ada")
	byPasscode, byKey := node.TelnetLobby(t), node.SSHLobby(t, ada)
	byPasscode.Do("login ada\n" + CodeIn(t, byKey.Do("passcode")))
	node.Output(t, admin, "admin passcode ada")
	Contains(t, byPasscode.Do("whoami"), "was revoked", "You are a guest.")
	Contains(t, byKey.Do("sequences"), "key no longer belongs")
	if got := byPasscode.Do("whoami") + byKey.Do("logout") + byKey.Do("whoami"); strings.Contains(got, "log in again") {
		t.Errorf("told again:\n%s", got)
	}
}

func TestALoginThatIsRevokedInMidGameLosesNoGameAndAddsNone(t *testing.T) {
	t.Parallel()
	node := Start(t)
	playing, other := node.TelnetLobby(t), node.TelnetLobby(t)
	other.Do("login ada\n" + CodeIn(t, playing.Do("name ada")))
	playing.Send("classic")
	playing.Expect("thinking of a number")
	passcode := CodeIn(t, other.Do("passcode"))
	_, err := playing.Search(ClassicSpan, game.Span.Median)
	Must(t, err)
	Contains(t, playing.Do("n"), "was revoked")
	if games := classicStats(t, other.Do("stats --json")).Games; games != 0 {
		t.Errorf("the old passcode has added %d games", games)
	}
	Contains(t, playing.Do("login ada\n"+passcode), "played 1 game before")
	Contains(t, playing.Do("bring"), "1 game came along to ada.")
}

func TestGamesComeAlongOnRequest(t *testing.T) {
	t.Parallel()
	node, shared := Start(t), NewLogin(t, "lab")
	games := func(name string) int64 { return classicStats(t, node.Output(t, Login{}, "stats --json "+name)).Games }
	c := node.TelnetLobby(t)
	c.PlayClassic(1)
	named := c.Do("name tom")
	Contains(t, named, "1 game came along.")
	Contains(t, c.Do("bring"), "no games to bring")

	c = node.TelnetLobby(t)
	c.PlayClassic(2)
	Contains(t, c.Do("login tom\n"+CodeIn(t, named)), "played 2 games before", "bring")
	Contains(t, c.Do("whoami"), "You are tom.") // a script's next line is no answer to anything
	if games("tom") != 1 {
		t.Error("games came along unasked")
	}
	Contains(t, c.Do("bring"), "2 games came along to tom.")
	Contains(t, c.Do("bring"), "no games to bring")

	node.SSHLobby(t, shared).PlayClassic(1)
	c = node.SSHLobby(t, shared)
	c.PlayClassic(3)
	Contains(t, c.Do("name ann\nnew"), "played 3 games before")
	Contains(t, c.Do("bring"), "3 games came along to ann.")

	c = node.SSHLobby(t, shared)
	c.PlayClassic(1)
	Contains(t, c.Do("login tom\n"+CodeIn(t, named))+c.Do("bring"), "no games to bring")
	if got := [...]int64{games("tom"), games("ann"), games("lab")}; got != [...]int64{3, 3, 2} {
		t.Errorf("tom, ann and lab have %v games", got)
	}
}

func TestANewKeyGetsTheNameThatItWasOffered(t *testing.T) {
	t.Parallel()
	node, alice, bob := Start(t), NewLogin(t, "alice"), NewLogin(t, "bob")
	c := node.SSHLobby(t, alice)
	Contains(t, c.Output(), "You will play as alice.")
	Contains(t, c.Do("name Alice\n"), "You are now Alice.", "Passcode: ")
	WantText(t, node.Output(t, alice, "whoami"), "You are Alice.\n")
	if got := node.Output(t, bob, "name bob"); strings.Contains(got, "ends with the command") {
		t.Errorf("got %q", got)
	}
	WantText(t, node.Output(t, bob, "whoami"), "You are bob.\n")
	cyd := NewLogin(t, "cyd")
	Contains(t, node.SSHLobby(t, cyd).Do("name cyd\nrename"), "You are now cyd.")
	WantText(t, node.Output(t, cyd, "whoami"), "You are cyd.\n")
}

func TestANewPasscodeIsShownThoughItsCommitIsUnconfirmed(t *testing.T) {
	t.Parallel()
	try := func(command, statement, player string) func(*testing.T) {
		return func(t *testing.T) {
			db := NewDatabase(t)
			relay := StartRelay(t, db)
			node, boss := StartWithAdmin(t, relay.URL)
			node.Output(t, boss, "whoami")
			relay.LoseCommitAnswer(statement, true)
			got := node.Run(t, boss, command, "")
			if got.Status != 1 || !relay.Lost() {
				t.Fatalf("got %+v, and the answer was lost: %v", got, relay.Lost())
			}
			relay.SwitchTo(t, db)
			Eventually(t, "the passcode that was shown works", func() bool {
				return node.Run(t, Login{}, "login "+player, CodeIn(t, got.Stdout)).Status == 0
			})
		}
	}
	var all sync.WaitGroup // each mostly waits, so they need no parallel slot each
	all.Go(func() { t.Run("name", try("name Bobby", "Bobby", "Bobby")) })
	all.Go(func() { t.Run("passcode", try("passcode", "SET passcode", "boss")) })
	all.Go(func() { t.Run("admin", try("admin passcode boss", "SET passcode", "boss")) })
	all.Wait()
}

func TestUnlinkNeverTakesANumberForAFingerprint(t *testing.T) {
	t.Parallel()
	node, ada := Start(t), NewLogin(t, "ada")
	for !strings.HasPrefix(ssh.FingerprintSHA256(ada.Key.PublicKey()), "SHA256:2") {
		ada = NewLogin(t, "ada")
	}
	node.Output(t, ada, "passcode")
	WantFailure(t, node.Run(t, ada, "unlink 2", ""), 1, "Name one key")
	Contains(t, node.Output(t, ada, "keys"), "SHA256:2")
}
