//go:build unix

package server_test

import (
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

func TestShutdownTellsPlayersAndStoresTheirGames(t *testing.T) {
	t.Parallel()
	t.Run("SIGINT on SQLite", func(t *testing.T) { testShutdown(t, syscall.SIGINT, "") })
	t.Run("SIGTERM on PostgreSQL", func(t *testing.T) { testShutdown(t, syscall.SIGTERM, NewDatabase(t)) })
}

func testShutdown(t *testing.T, signal os.Signal, db string) {
	t.Parallel()
	data, admin := t.TempDir(), NewLogin(t, "boss")
	flags := []string{"--db", db, "--max-rate=0", "--admins", admin.Key.Save(t) + ".pub"}
	process := Spawn(t, data, flags...)
	node := &process.Node
	told, games := []*Client{node.TelnetLobby(t)}, 0
	for _, connect := range []Transport{ByTelnet, BySSH, BySSHTerminal} {
		player := connect.Lobby(t, node, HomeAddress)
		player.Send("classic\n0")
		player.Expect("higher")

		stalled := connect(t, node, HomeAddress)
		Must(t, Sending(stalled, "classic\n0\n")())
		for seen, b := "", make([]byte, 1); !strings.HasSuffix(seen, "\nhigher") && !strings.HasSuffix(seen, "? higher"); seen += string(b) {
			_, err := stalled.Read(b)
			Must(t, err)
		}
		Flood(1000, Sending(stalled, strings.Repeat("x\n", 10_000)))
		told, games = append(told, player), games+2
	}
	DeafSSH(t, node) // ssh -N
	OpenChannel(t, GuestSSH(t, node))
	for address, sent := range map[string]string{node.SSH: "SSH-2.0-half\r\n\x00\x00", node.Telnet: "\xff\xfa", node.Web: "GET / HT", node.Metrics: "GET"} {
		DialFrom(t, HomeAddress, address)
		Must(t, Sending(DialFrom(t, HomeAddress, address), sent)())
	}

	Must(t, process.Process.Signal(signal))
	for _, c := range told {
		Contains(t, c.ExpectEnd(), "The server is shutting down.")
	}
	if conn, err := net.Dial("tcp", node.Telnet); err == nil {
		conn.Close()
		t.Error("the server still admits")
	}
	<-process.Exited
	// Running out of its five seconds is an error in the log.
	if !process.ProcessState.Success() || strings.Contains(node.Log.String(), `"level":"error"`) {
		t.Errorf("%v, after:\n%s", process.ProcessState, node.Log)
	}
	stored := Decode[[]storedGame](t, Spawn(t, data, flags...).Node.Output(t, admin, "admin export"))
	if !slices.Equal(stored, slices.Repeat([]storedGame{{Outcome: "abandoned"}}, games)) {
		t.Errorf("stored %v, want %d games abandoned and not charged", stored, games)
	}
}

// A storedGame is part of a game in admin export.
type storedGame struct {
	Name, Outcome string
	Charged       bool
}
