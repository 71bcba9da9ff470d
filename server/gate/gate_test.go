package gate_test

import (
	"net"
	"testing"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

// wantTurnedAway checks that an address is given a reason on both ports.
func wantTurnedAway(t *testing.T, node *Node, source, reason string) {
	t.Helper()
	if got := TalkOver(t, DialFrom(t, source, node.Telnet)).ExpectEnd(); got != reason+" Please try again later.\r\n" {
		t.Fatalf("telnet got %q", got)
	}
	TalkOver(t, DialFrom(t, source, node.SSH)).Expect(`(?s)` + reason + `.*\r\nSSH-2.0-.*` + reason)
}

func awaitAdmission(t *testing.T, node *Node) {
	t.Helper()
	Eventually(t, "there is room again", func() bool {
		_, err := TalkOver(t, ByTelnet(t, node, HomeAddress)).Await(Lobby)
		return err == nil
	})
}

func TestLimitOnConnections(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Connections = 2 })
	leaver, stayer := node.TelnetLobby(t), node.SSHLobby(t, Login{})
	wantTurnedAway(t, node, OtherAddress, "The server is full.")
	AwaitRefusals(t, node, "connections", 2)
	t.Run("OpenSSH shows the reason", func(t *testing.T) {
		said, _ := RealOpenSSH(t, node, "guest@127.0.0.1", "who").CombinedOutput()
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
	wantTurnedAway(t, node, HomeAddress, "Too many connections from your address.")
	AwaitRefusals(t, node, "per_address", 2)
	Transport(BySSH).Lobby(t, node, OtherAddress)
	leaver.Close()
	awaitAdmission(t, node)
}

func TestAThousandFromOneAddressArriveAtOnce(t *testing.T) {
	t.Parallel()
	node := Start(t)
	var hall []*net.TCPConn
	for range 500 {
		hall = append(hall, DialFrom(t, HomeAddress, node.Telnet), DialFrom(t, HomeAddress, node.SSH))
	}
	for i, conn := range hall {
		TalkOver(t, conn).Expect([]string{Lobby, `\ASSH-2.0`}[i%2])
	}
	wantTurnedAway(t, node, HomeAddress, "Too many connections from your address.")
}

func TestOldestWithoutASessionMakesRoom(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		node := Start(t, func(c *server.Config) { c.Limits.Connections = 3 })
		player := connect.Lobby(t, node, HomeAddress)
		oldest := TalkOver(t, DialFrom(t, HomeAddress, node.SSH))
		oldest.Expect("SSH-2.0")
		younger := GuestSSH(t, node)
		connect.Lobby(t, node, HomeAddress)
		oldest.ExpectEnd()
		TalkOver(t, OpenChannel(t, younger, "shell")).Expect(Lobby)
		player.PlayClassic(1)
	})
}

func TestMain(m *testing.M) { Main(m) }
