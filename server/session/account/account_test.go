package account_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func TestMain(m *testing.M) { Main(m) }

// onBothServers runs a test against a server on each database.
func onBothServers(t *testing.T, test func(*testing.T, *Node)) {
	t.Helper()
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) { test(t, Start(t, func(c *server.Config) { c.DB = db })) })
}

func classicStats(t *testing.T, statsJSON string) results.ModeStats {
	t.Helper()
	return Decode[results.Stats](t, statsJSON).Modes[game.ModeClassic]
}

func TestALabEndsUpWithEachTheirOwnResults(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		class := 60 // which one address's quotas must allow
		if db != "" {
			class = 4
		}
		data, sharedKey := t.TempDir(), NewLogin(t, "lab")
		config := func(c *server.Config) { c.DB, c.Data = db, data }
		node := Start(t, config)
		passcodes, guesses := make([]string, class), make([]int, class)
		for i := range class {
			if i%2 == 0 { // no key: plays first, and keeps the game
				c := node.SSHLobby(t, Login{User: "lab"})
				guesses[i] = c.PlayClassic(1)
				passcodes[i] = CodeIn(t, c.Do(fmt.Sprint("name Student ", i)))
			} else {
				c := node.SSHLobby(t, sharedKey)
				Contains(t, c.Output(), " lab.", "name YOURNAME")
				passcodes[i] = CodeIn(t, c.Do(fmt.Sprint("name Student ", i, "\n")))
				guesses[i] = c.PlayClassic(1)
			}
		}
		node.Stop()
		stored, _ := os.ReadFile(store.Path(data))
		if kept := node.Log.String() + string(stored); strings.Contains(kept, passcodes[0]) {
			t.Error("a passcode is in the log or the database")
		}

		nextWeek := Start(t, config)
		for i := range class {
			c := nextWeek.TelnetLobby(t)
			Contains(t, c.Do(fmt.Sprintf("login STUDENT_%d\n%s", i, strings.ToLower(strings.ReplaceAll(passcodes[i], "-", "")))), "not encrypted")
			if got := classicStats(t, c.Do("stats --json")); got.Games != 1 || got.Guesses != int64(guesses[i]) {
				t.Errorf("student %d has %+v, want one game of %d guesses", i, got, guesses[i])
			}
		}
	})
}

func TestWhoIsWho(t *testing.T) {
	onBothServers(t, func(t *testing.T, node *Node) {
		ada := NewLogin(t, "ada")
		for _, c := range []struct {
			login Login
			want  string
		}{
			{ada, `"ada"`}, {Login{User: "root", Key: ada.Key}, `"ada"`}, {Login{User: "ada"}, "null"}, {Login{User: "guest", Key: ada.Key}, "null"},
			{NewLogin(t, "ADA"), `"ADA2"`}, {NewLogin(t, "ada"), `"ada3"`}, {NewLogin(t, "ada"), `"ada4"`}, {NewLogin(t, "ada"), `"ada5"`},
			{NewLogin(t, "admin"), `"player"`}, {NewLogin(t, "\x1b[2J"), `"player2"`}, {NewLogin(t, strings.Repeat("a", 20_000)), `"player3"`},
			{NewLogin(t, "abcdefghijklmnopqrst"), `"abcdefghijklmnopqrst"`}, {NewLogin(t, "abcdefghijklmnopqrst"), `"abcdefghijklmnopqrs2"`},
		} {
			WantText(t, node.Output(t, c.login, "whoami --json"), fmt.Sprintf(`{"name":%s,"guest":%v,"admin":false}`+"\n", c.want, c.want == "null"))
		}
		c := node.SSHLobby(t, ada)
		Contains(t, c.Do("name Ada L\nrename"), "You are now Ada_L.")
		Contains(t, c.Do("rename ada3"), "taken")
		Contains(t, c.Do("logout")+c.Do("whoami"), "You are a guest.")
		Contains(t, node.Output(t, ada, "whoami"), "Ada_L")
	})
}

func TestTwoClaimsOfOneNameHaveOneWinner(t *testing.T) {
	onBothServers(t, func(t *testing.T, node *Node) {
		var winners atomic.Int32
		var claims sync.WaitGroup
		start := make(chan struct{})
		for i := range 8 {
			c := node.TelnetLobby(t)
			claims.Go(func() {
				<-start
				fmt.Fprintln(c, "name", []string{"José", "JOSE\u0301"}[i%2])
				if match, err := c.Await(`(Passcode: )|is taken`); err != nil {
					t.Error(err)
				} else if match[1] != "" {
					winners.Add(1)
				}
			})
		}
		close(start)
		if claims.Wait(); winners.Load() != 1 {
			t.Errorf("%d claims won", winners.Load())
		}
	})
}

func TestAPasscodeOnlyPlaysAndLooksForAPlayerWithAKey(t *testing.T) {
	t.Parallel()
	node := Start(t)
	ada := NewLogin(t, "ada")
	passcode := CodeIn(t, node.Output(t, ada, "passcode"))
	c := node.SSHLobby(t, NewLogin(t, "eve"))
	Contains(t, c.Do("login ada\n0000-0000-0000"), "not the passcode")
	Contains(t, c.Do("login ada\n"+passcode), "Welcome back, ada.")
	for _, command := range []string{"rename eve", "name eve\nrename", "link", "unlink 1", "passcode", "forget", "host"} {
		Contains(t, c.Do(command), "only allows playing and looking")
	}
	c.PlayClassic(1)
	if got := classicStats(t, node.Output(t, ada, "stats --json")); got.Games != 1 {
		t.Errorf("ada has %+v", got)
	}
	node.Output(t, ada, "passcode")
	Contains(t, c.Do("whoami"), "You are a guest.")
}

func TestLinkingKeys(t *testing.T) {
	onBothServers(t, func(t *testing.T, node *Node) {
		laptop, desktop, phone := NewLogin(t, "ada"), NewLogin(t, "ada"), NewLogin(t, "ada")
		node.SSHLobby(t, laptop).PlayClassic(1)
		node.SSHLobby(t, desktop).PlayClassic(2)
		Contains(t, node.Run(t, laptop, "unlink 1", "").Stderr, "last way in")

		link := "link " + CodeIn(t, node.Output(t, laptop, "link"))
		Contains(t, node.Run(t, Login{}, link, "").Stderr, "no SSH key")
		declined := node.Run(t, desktop, link, "\n")
		Contains(t, declined.Stdout+declined.Stderr, "ada2, who has 2 games", "Cancelled")
		Contains(t, node.Run(t, desktop, link, "y\n").Stdout, "now belongs to ada.")
		Contains(t, node.Run(t, phone, link, "").Stderr, "used")
		node.Output(t, phone, "link "+CodeIn(t, node.Output(t, desktop, "link")))

		if got := classicStats(t, node.Output(t, phone, "stats --json")); got.Games != 3 {
			t.Errorf("the merged player has %+v", got)
		}
		Contains(t, node.Run(t, Login{}, "stats ada2", "").Stderr, "no player")
		keys := strings.Split(node.Output(t, laptop, "keys"), "\n")
		wayBack := "link " + CodeIn(t, node.Output(t, phone, "link"))
		node.Output(t, laptop, "unlink "+strings.Fields(keys[2])[1])
		Contains(t, node.Output(t, phone, "whoami"), "ada2")
		WantFailure(t, node.Run(t, phone, wayBack, "y\n"), 1, "wrong, used or expired")
	})
}

func TestACommandAloneSaysThatItsLoginDoesNotLast(t *testing.T) {
	t.Parallel()
	node, bob := Start(t), NewLogin(t, "bob")
	WantFailure(t, node.Run(t, Login{}, "host", ""), 1, "Connect with no command")
	named := node.Output(t, Login{}, "name ada")
	for _, output := range []string{named, node.Run(t, Login{}, "login ada", CodeIn(t, named)).Stdout, node.Output(t, bob, "logout")} {
		Contains(t, output, "ends with the command")
	}
	node.Output(t, bob, "whoami")
	Contains(t, node.Run(t, bob, "name BOB", "new\n").Stderr, "You are bob already")
}

func TestForgetting(t *testing.T) {
	onBothServers(t, func(t *testing.T, node *Node) {
		ada := NewLogin(t, "ada")
		c := node.SSHLobby(t, ada)
		c.PlayClassic(5)
		Contains(t, c.Do("top"), "ada")
		Contains(t, c.Do("forget\nno"), "5 games", "Cancelled")
		Contains(t, c.Do("forget\nYES"), "forgotten")
		Contains(t, c.Do("stats ada"), "no player")
		Eventually(t, "the board is empty", func() bool { return node.Output(t, Login{}, "top --json") == "[]\n" })
		WantText(t, node.Output(t, ada, "history --json"), "[]\n")
		if got := classicStats(t, c.Do("stats --global --json")); got.Games != 5 {
			t.Errorf("everyone has %+v", got)
		}
	})
}

func TestAKeyGetsANameWhicheverAreTaken(t *testing.T) {
	t.Parallel()
	node := Start(t)
	for power := range 22 {
		node.Output(t, Login{}, "name "+strings.TrimSuffix(fmt.Sprint("lab", 1<<power), "1"))
	}
	Contains(t, node.Output(t, NewLogin(t, "lab"), "whoami"), "You are lab")
}

func TestAPasscodeTypedAgainNeverBecomesAName(t *testing.T) {
	t.Parallel()
	node := Start(t)
	room := node.HostRoom(t, NewLogin(t, "hana"))
	passcode := CodeIn(t, node.Output(t, Login{}, "name ada"))
	c := node.TelnetLobby(t)
	c.Send(strings.Join([]string{"join " + room, passcode, "ada", "0000-0000-0000", passcode}, "\n"))
	c.Expect("looks like a passcode")
	c.Expect("Try again")
	c.Expect("You play as ada")
}

func TestLinkingDoesNotLiftABan(t *testing.T) {
	t.Parallel()
	admin, troll := NewLogin(t, "root"), NewLogin(t, "troll")
	node := Start(t, func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" })
	c := node.SSHLobby(t, troll)
	c.Do("whoami")
	c.Do("name fresh\nnew")
	node.Output(t, admin, "admin ban troll")
	Contains(t, c.Do("link "+CodeIn(t, c.Do("link"))), "banned")
}

func TestALostConnectionEntersNothing(t *testing.T) {
	t.Parallel()
	node, ada := Start(t), NewLogin(t, "ada")
	for i, keys := range []string{"forget\ry", "rename Ki", "name Ghost\rn"} {
		c, err := node.DialSSH(t, ada, "xterm", "")
		Must(t, err)
		c.Expect(Lobby)
		c.Type(keys)
		c.Expect(keys[len(keys)-1:] + "$")
		c.Close()
		Eventually(t, "the session has ended", func() bool { return len(Events[struct{}](t, node.Log, "disconnected")) > i })
	}
	WantText(t, node.Output(t, ada, "whoami"), "You are ada.\n")
	Contains(t, node.Run(t, Login{}, "stats Ghost", "").Stderr, "no player")
	WantText(t, Events[struct{ Player string }](t, node.Log, "disconnected")[0].Player, "ada")
}
