package admin_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestMain(m *testing.M) { Main(m) }

func withAdminOnBothDatabases(t *testing.T, test func(t *testing.T, node *Node, admin Login)) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		node, admin := StartWithAdmin(t, db)
		test(t, node, admin)
	})
}

// An exportedGame is part of a game in admin export.
type exportedGame struct {
	Name, Outcome string
	Charged       bool
}

func TestOnlyAProvenAdminKeyRunsAdminCommands(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	byPasscode := node.TelnetLobby(t)
	Contains(t, byPasscode.Do("login boss\n"+CodeIn(t, node.Output(t, admin, "passcode"))), "Welcome back")
	for _, command := range []string{
		"sessions", "kick boss", "ban boss", "unban boss", "bans", "rename boss x", "passcode boss", "forget boss", "announce hi", "export",
	} {
		for _, login := range []Login{{}, {User: "boss"}, NewLogin(t, "boss"), {User: "guest", Key: admin.Key}} {
			WantFailure(t, node.Run(t, login, "admin "+command, ""), 1, "Only an admin")
		}
		Contains(t, byPasscode.Do("admin "+command), "Only an admin")
	}
}

func TestAdminSeesAndKicksSessions(t *testing.T) {
	withAdminOnBothDatabases(t, func(t *testing.T, node *Node, admin Login) {
		login := NewLogin(t, "ada")
		node.Output(t, login, "whoami")
		playing, idling, guest := node.SSHLobby(t, login), node.SSHLobby(t, login), Transport(ByTelnet).Lobby(t, node, OtherAddress)
		playing.Send("classic\n0")
		playing.Expect("higher")
		console := node.SSHLobby(t, admin)
		console.Send("admin sessions")
		console.Expect(`ada +ssh +127.0.0.1 +classic`)
		id := console.Expect(`(\S+) +guest +telnet +127.0.0.2 +lobby`)[1]

		Contains(t, node.Output(t, admin, "admin kick ADA"), "Kicked")
		Contains(t, playing.ExpectEnd(), "kicked")
		Contains(t, idling.ExpectEnd(), "kicked")
		guest.Do("whoami")
		node.Output(t, admin, "admin kick "+id)
		Contains(t, guest.ExpectEnd(), "kicked")
		Eventually(t, "she is seen to be gone", func() bool { return strings.Contains(node.Output(t, admin, "admin kick ada"), "not online") })
		WantFailure(t, node.Run(t, admin, "admin kick nobody", ""), 1, "no player")
		Eventually(t, "the kicked player's game is stored, and not charged", func() bool {
			return slices.Equal(Decode[[]exportedGame](t, node.Output(t, admin, "admin export")), []exportedGame{{"ada", "abandoned", false}})
		})

		type event struct{ Player, Key, Command, Error string }
		key := ssh.FingerprintSHA256(admin.Key.PublicKey())
		for _, want := range []event{{"boss", key, "admin kick ADA", ""}, {"boss", key, "admin kick nobody", "There is no player of that name."}} {
			if events := Events[event](t, node.Log, "admin command"); !slices.Contains(events, want) {
				t.Errorf("no %v among %v", want, events)
			}
		}
	})
}

func TestAdminManagesPlayers(t *testing.T) {
	withAdminOnBothDatabases(t, func(t *testing.T, node *Node, admin Login) {
		login := NewLogin(t, "rude")
		player := node.SSHLobby(t, login)
		player.PlayClassic(2)
		node.Output(t, admin, "admin rename rude Ada L")
		Contains(t, player.Do("whoami"), "Ada_L")
		WantFailure(t, node.Run(t, admin, "admin rename Ada_L boss", ""), 1, "taken")
		rows, err := csv.NewReader(strings.NewReader(node.Output(t, admin, "admin export --csv"))).ReadAll()
		if err != nil || len(rows) != 3 || rows[2][slices.Index(rows[0], "name")] != "Ada_L" {
			t.Errorf("export: %v, %v", rows, err)
		}

		passcode := CodeIn(t, node.Output(t, admin, "admin passcode Ada_L"))
		Contains(t, player.Do("whoami"), "You are rude.") // the key is a stranger again
		Contains(t, player.Do("login Ada_L\n"+passcode), "Welcome back")
		if strings.Contains(node.Log.String(), passcode) {
			t.Error("the passcode is in the log")
		}

		node.Output(t, admin, "admin forget Ada_L")
		Contains(t, player.Do("whoami"), "a guest")
		nameless := exportedGame{Outcome: "won"}
		if games := Decode[[]exportedGame](t, node.Output(t, admin, "admin export")); !slices.Equal(games, []exportedGame{nameless, nameless}) {
			t.Errorf("export: %v", games)
		}
	})
}

func TestBansFollowThePlayerAndSurviveARestart(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		node, admin := StartWithAdmin(t, db)
		login := NewLogin(t, "mallory")
		passcode := CodeIn(t, node.Output(t, login, "passcode"))
		named, abroad := node.SSHLobby(t, login), Transport(ByTelnet).Lobby(t, node, OtherAddress)
		node.Output(t, admin, "admin ban mallory")
		node.Output(t, admin, "admin ban 127.0.0.3/31 --for 7d")
		node.Output(t, admin, "admin rename mallory eve")
		Contains(t, named.ExpectEnd(), "This player is banned")
		Contains(t, abroad.ExpectEnd(), "Your address is banned from this server until")

		node.Stop()
		node, admin = StartWithAdmin(t, db, func(c *server.Config) { c.Data = node.Data })
		Contains(t, node.Output(t, admin, "admin bans"), "eve", "127.0.0.2/31", "2 bans")
		WantFailure(t, node.Run(t, login, "whoami", ""), 1, "banned")
		Contains(t, node.TelnetLobby(t).Do("login eve\n"+passcode), "banned") // from her address, which is not
		for _, way := range []Transport{ByTelnet, BySSH} {
			Contains(t, TalkOver(t, way(t, node, OtherAddress)).ExpectEnd(), "banned")
		}
		TalkOver(t, OpenChannel(t, SSHOver(t, DialFrom(t, OtherAddress, node.SSH), admin), "shell")).Expect(Lobby)

		node.Output(t, admin, "admin unban eve")
		Contains(t, node.Output(t, login, "whoami"), "eve")
		WantFailure(t, node.Run(t, admin, "admin unban eve", ""), 1, "no such ban")
		WantFailure(t, node.Run(t, admin, "admin ban 10.0.0.0/99", ""), 1, "no network")
		WantFailure(t, node.Run(t, admin, "admin ban eve --for ever", ""), 2, "duration")
		node.Output(t, admin, "admin ban 127.0.0.2/31 --for 50ms")
		Eventually(t, "the ban runs out", func() bool { return strings.Contains(node.Output(t, admin, "admin bans"), "0 bans") })
		Transport(ByTelnet).Lobby(t, node, OtherAddress)
	})
}

func TestAnnouncementWaitsForTheGameToEnd(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	const shown = "Announcement: It's 5 o'clock --go home"
	idling, playing := node.TelnetLobby(t), node.TelnetLobby(t)
	alone, err := node.DialSSH(t, Login{}, "", "nine --secrets 7")
	Must(t, err)
	alone.Expect("terminate")
	playing.Send("classic --secrets 7")
	playing.Expect(`Your guess\? `)
	node.Run(t, admin, "admin announce It's 5 o'clock --go home", "")
	idling.Expect(shown + "\r\n" + Lobby)
	playing.Send("1\n7\nno")
	playing.Expect(`(?s)max guesses.*` + shown + "\r\n" + Lobby)
	alone.Send("7")
	Contains(t, alone.ExpectEnd(), shown, "Congratulations")
	if strings.Count(playing.Output(), shown) != 1 {
		t.Errorf("the game was interrupted:\n%s", playing.Output())
	}
	for _, text := range []string{`""`, strings.Repeat("x", 301)} {
		WantFailure(t, node.Run(t, admin, "admin announce "+text, ""), 1, "1 to 300 characters")
	}
}

func TestAdminsFileIsReadAgain(t *testing.T) {
	t.Parallel()
	path, ada, bob := filepath.Join(t.TempDir(), "admins"), NewLogin(t, "ada"), NewLogin(t, "bob")
	line := func(login Login) string {
		return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(login.Key.PublicKey())))
	}
	if _, err := server.Start(server.Config{Data: t.TempDir(), SSH: "0", Admins: path}); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("starting without the file: %v", err)
	}
	text := "\ufeff# staff\r\n\r\nssh-ed25519 SECRET\r\n" + `no-pty,from="127.0.0.1",environment="A=a b" ` + line(ada) + " ada@home\r\n# " + line(bob)
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	node := Start(t, func(c *server.Config) { c.Admins = path })
	Contains(t, node.Log.String(), "line 3 of the admins file")
	if strings.Contains(node.Log.String(), "SECRET") {
		t.Error("the bad line is in the log")
	}
	adas, bobs := node.SSHLobby(t, ada), node.SSHLobby(t, bob)
	Contains(t, adas.Do("admin bans"), "0 bans")
	Contains(t, bobs.Do("admin bans"), "Only an admin")
	abroad := TalkOver(t, OpenChannel(t, SSHOver(t, DialFrom(t, OtherAddress, node.SSH), ada), "shell"))
	abroad.Expect(Lobby)
	Contains(t, abroad.Do("admin bans"), "does not allow your address")
	Must(t, os.WriteFile(path, []byte(line(bob)), 0o600))
	Contains(t, adas.Do("admin bans"), "Only an admin")
	Contains(t, bobs.Do("admin bans"), "0 bans")
	Must(t, os.Remove(path))
	Contains(t, bobs.Do("admin bans"), "Only an admin")
}

func TestAPasscodeGivenToAnAdminCommandIsNotLogged(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	WantFailure(t, node.Run(t, admin, "admin passcode ada 7K3M-9QXA-B2DE", ""), 1, "no player")
	WantText(t, Events[struct{ Command string }](t, node.Log, "admin command")[0].Command, "admin passcode ada (hidden)")
}
