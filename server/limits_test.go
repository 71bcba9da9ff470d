package server_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/access"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/session"
)

// wantTurnedAway checks that an address is given a reason on both ports.
func wantTurnedAway(t *testing.T, node *Node, source, reason string) {
	t.Helper()
	if got := talkOver(t, dialFrom(t, source, node.Telnet)).ExpectEnd(); got != reason+" Please try again later.\r\n" {
		t.Fatalf("telnet got %q", got)
	}
	talkOver(t, dialFrom(t, source, node.SSH)).Expect(`(?s)` + reason + `.*\r\nSSH-2.0-.*` + reason)
}

func awaitAdmission(t *testing.T, node *Node) {
	t.Helper()
	Eventually(t, "there is room again", func() bool {
		_, err := talkOver(t, byTelnet(t, node, homeAddress)).Await(Lobby)
		return err == nil
	})
}

func TestLimitOnConnections(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Connections = 2 })
	leaver, stayer := node.TelnetLobby(t), node.SSHLobby(t, Login{})
	wantTurnedAway(t, node, otherAddress, "The server is full.")
	awaitRefusals(t, node, "connections", 2)
	t.Run("OpenSSH shows the reason", func(t *testing.T) {
		said, _ := realOpenSSH(t, node, "guest@127.0.0.1", "who").CombinedOutput()
		Contains(t, string(said), "The server is full.")
	})
	leaver.Close()
	awaitAdmission(t, node)
	stayer.PlayClassic(1)
}

func TestLimitOnOneAddress(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.PerAddress = 2 })
	leaver, _ := node.TelnetLobby(t), node.SSHLobby(t, Login{})
	wantTurnedAway(t, node, homeAddress, "Too many connections from your address.")
	awaitRefusals(t, node, "per_address", 2)
	wayIn(bySSH).lobby(t, node, otherAddress)
	leaver.Close()
	awaitAdmission(t, node)
}

func TestAThousandFromOneAddressArriveAtOnce(t *testing.T) {
	t.Parallel()
	node := Start(t)
	var hall []*net.TCPConn
	for range 500 {
		hall = append(hall, dialFrom(t, homeAddress, node.Telnet), dialFrom(t, homeAddress, node.SSH))
	}
	for i, conn := range hall {
		talkOver(t, conn).Expect([]string{Lobby, `\ASSH-2.0`}[i%2])
	}
	wantTurnedAway(t, node, homeAddress, "Too many connections from your address.")
}

func TestOldestWithoutASessionMakesRoom(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		node := Start(t, func(c *server.Config) { c.Limits.Connections = 3 })
		player := way.lobby(t, node, homeAddress)
		oldest := talkOver(t, dialFrom(t, homeAddress, node.SSH))
		oldest.Expect("SSH-2.0")
		younger := guestSSH(t, node)
		way.lobby(t, node, homeAddress)
		oldest.ExpectEnd()
		talkOver(t, openChannel(t, younger, "shell")).Expect(Lobby)
		player.PlayClassic(1)
	})
}

func TestTimeToReachASession(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Arrival = 2 * time.Second })
	players := []*Client{node.SSHLobby(t, Login{}), node.TelnetLobby(t)}
	silent := talkOver(t, dialFrom(t, homeAddress, node.SSH))
	unstarted := talkOver(t, openChannel(t, guestSSH(t, node)))
	for _, sessions := range []int{0, 1} { // ssh -N, and a ControlMaster whose work is done
		client := guestSSH(t, node)
		for range sessions {
			openChannel(t, client, "shell").Close()
		}
		go keepAlive(client)
	}
	awaitRefusals(t, node, "no_session", 4)
	silent.ExpectEnd()
	unstarted.ExpectEnd()
	for _, player := range players {
		player.PlayClassic(1)
	}
}

func TestIdleLimitSparesRoomsAndWatchers(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		node := Start(t, func(c *server.Config) { c.Limits.Idle = 2 * time.Second })
		host := NewLogin(t, "host")
		code := hostRoomAs(t, node, host)
		var patient []*Client
		for _, lines := range []string{"watch " + code, "name ada\njoin " + code} {
			c := talkOver(t, way(t, node, homeAddress))
			c.Send(lines)
			c.Expect("Guess tournament")
			patient = append(patient, c)
		}
		idler := talkOver(t, way(t, node, homeAddress))
		idler.Send("classic")
		Contains(t, idler.ExpectEnd(), console.ErrIdle.Goodbye)
		awaitRefusals(t, node, "idle", 1)
		node.Output(t, host, "room start")
		for _, c := range patient {
			c.Expect("Round 1 of 10")
		}
	})
}

func hostRoomAs(t *testing.T, node *Node, host Login) string {
	t.Helper()
	return Decode[struct{ Code string }](t, node.Output(t, host, "host --json")).Code
}

func TestLongLineIsDroppedAndPlayGoesOn(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		c := way.lobby(t, Start(t), homeAddress)
		longest := strings.Repeat(" ", console.MaxLine-1) + "1"
		c.Send("classic --secrets 7\n" + longest + "\n7" + longest + "\n7")
		c.Expect(`higher\s+Your guess\? \s*That line is too long.*\s+Your guess\? You got it right in 2 guesses`)
	})
}

func TestRateSlowsAndDropsNothing(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		node := Start(t)
		began, words := time.Now(), session.Burst+server.DefaultLimits.Rate
		c := way.lobby(t, node, homeAddress)
		c.Send("classic --secrets 7\n" + strings.Repeat("1 1\n", words/2) + "7")
		c.Expect(fmt.Sprintf("You got it right in %d guesses", words+1))
		if took := time.Since(began); took < time.Second {
			t.Errorf("a second's words past the burst took %v", took)
		}
	})
}

func TestGameEndsAfterTooManyGuesses(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		c := way.lobby(t, Start(t, withoutRate), homeAddress)
		Contains(t, c.Do("classic\n"+strings.Repeat("0\n", game.MaxGuesses)+"no"), "10000 guesses, the most that a game allows")
		if stats := classicStats(t, c.Do("stats --json")); stats.Abandoned != 1 || stats.Games != 0 {
			t.Errorf("stats: %+v", stats)
		}
	})
}

func TestClientThatDoesNotReadIsDisconnected(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		node := Start(t, func(c *server.Config) { c.Limits.Stall, c.Limits.Rate = time.Second, 0 })
		player, deaf := way.lobby(t, node, homeAddress), way(t, node, homeAddress)
		flood(20, sending(deaf, strings.Repeat("help\n", 1000)))
		player.PlayClassic(1)
		awaitRefusals(t, node, "unread_output", 1)
		talkOver(t, deaf).ExpectEnd()
	})
}

func TestTelnetClientThatDoesNotReadItsNegotiationIsDisconnected(t *testing.T) {
	t.Parallel()
	conn := dialFrom(t, homeAddress, Start(t, func(c *server.Config) { c.Limits.Stall = time.Second }).Telnet)
	Must(t, conn.SetDeadline(time.Now().Add(Patience)))
	_, err := io.WriteString(conn, strings.Repeat("\xff\xfd\x01", 10<<20))
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the flood ended with %v", err)
	}
}

// Closing with input unread would reset the connection, and lose the goodbye.
func TestTelnetGoodbyeOutlivesUnreadInput(t *testing.T) {
	t.Parallel()
	conn := dialFrom(t, homeAddress, Start(t).Telnet)
	Must(t, errors.Join(sending(conn, "quit\n"+strings.Repeat("unread\n", 2000))(), conn.CloseWrite()))
	output, err := io.ReadAll(conn)
	Must(t, err)
	Contains(t, string(output), "Goodbye!")
}

func TestHourlyQuotas(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		OnBothDatabases(t, func(t *testing.T, db string) {
			node := Start(t, func(c *server.Config) {
				c.DB, c.Limits.Quotas = db, access.Quotas{access.NewPlayers: 1, access.Renames: 1, access.StoredGames: 1, access.NewRooms: 1, access.RoomEvents: 1}
			})
			for i, source := range []string{homeAddress, otherAddress} {
				c := way.lobby(t, node, source)
				Contains(t, c.Do(fmt.Sprint("name ada", i)), "Passcode:")
				c.PlayClassic(2)
				Contains(t, c.Output(), "that game was practice")
				if stats := classicStats(t, c.Do("stats --json")); stats.Games != 1 {
					t.Errorf("stats: %+v", stats)
				}
				Contains(t, c.Do(fmt.Sprint("rename bea", i))+c.Do("rename cy"), "You are now bea", "renamed too often")
				Contains(t, c.Do("host"), "Your room's code")
				Contains(t, c.Do("host"), "too many rooms")
				Contains(t, c.Do("room lock"), "Done")
				Contains(t, c.Do("room unlock"), "hour")
				Contains(t, way.lobby(t, node, source).Do("name bob"), "too many new players")
			}
			newcomer := node.SSHLobby(t, NewLogin(t, "eve"))
			Contains(t, newcomer.Do("whoami"), "too many new players")
			newcomer.PlayClassic(1)
		})
	})
}

func TestQuotaOnTheLog(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Quotas = access.Quotas{access.LogEvents: 5} })
	Contains(t, node.Run(t, Login{}, "classic --max 1", strings.Repeat("1 y ", 100)).Stdout, "total games   = 100")
	if games := Events[struct{}](t, node.Log, "game"); len(games) != 4 {
		t.Errorf("%d games were logged", len(games))
	}
}

func TestLimitOnOpenRooms(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		c := way.lobby(t, Start(t), homeAddress)
		c.Do("name ada")
		for range 5 {
			Contains(t, c.Do("host"), "Your room's code")
		}
		Contains(t, c.Do("host"), "5 open rooms")
		c.Do("room end")
		Contains(t, c.Do("host"), "Your room's code")
	})
}

func TestWrongPasscodesSlowOnlyTheAsker(t *testing.T) {
	eachWayIn(t, func(t *testing.T, way wayIn) {
		node := Start(t)
		owner, guesser := way.lobby(t, node, homeAddress), way.lobby(t, node, homeAddress)
		passcode, began := codeIn(t, owner.Do("name ada")), time.Now()
		for range 2 {
			Contains(t, guesser.Do("login ada\nAAAA-BBBB-CCCC"), "not the passcode")
		}
		if took := time.Since(began); took < 1500*time.Millisecond {
			t.Errorf("two wrong passcodes took %v", took)
		}
		Contains(t, owner.Do("login ada\n"+passcode), "Welcome back")
		if log := node.Log.String(); strings.Contains(log, "AAAA") || strings.Contains(log, passcode) {
			t.Errorf("a passcode is in the log:\n%s", log)
		}
	})
}
