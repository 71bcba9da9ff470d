package gate_test

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestOpenFileLimitBecomesARefusal(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--max-connections=10000", "--max-connections=0"} {
		t.Run(flag, func(t *testing.T) {
			node := &Node{Log: &Buffer{}}
			command := exec.CommandContext(t.Context(), "/bin/sh", "-c", `ulimit -n 128 && exec "$@"`, "sh",
				Binary(t), "serve", "--data", t.TempDir(), "--ssh=0", "--telnet=0", "--web=off", flag)
			command.Stderr = node.Log
			Must(t, command.Start())
			t.Cleanup(func() { _ = command.Wait() })
			Eventually(t, "the server listens", func() bool { return strings.Contains(node.Log.String(), "listening\"}\n") })
			node.Addresses = Events[server.Addresses](t, node.Log, "listening")[0]

			player := node.SSHLobby(t, NewLogin(t, "ada"))
			for range 200 {
				TalkOver(t, ByTelnet(t, node, HomeAddress)).Expect(Lobby + "|The server is full")
			}
			wantTurnedAway(t, node, HomeAddress, "The server is full.")
			player.PlayClassic(1)
			if stats := ClassicStats(t, player.Do("stats --json")); stats.Games != 1 {
				t.Errorf("stats: %+v", stats)
			}
		})
	}
}

func TestRunningOutOfFilesDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	process := Spawn(t, t.TempDir(), "--max-connections=0")
	node := &process.Node
	PlayThroughout(t, node.SSHLobby(t, Login{}))
	Must(t, unix.Prlimit(process.Process.Pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 50, Max: 50}, nil))
	var crowd []Duplex
	for range 50 {
		crowd = append(crowd, DialFrom(t, HomeAddress, node.Telnet), DialFrom(t, HomeAddress, node.SSH))
	}
	Eventually(t, "the files run out", func() bool { return strings.Contains(node.Log.String(), "too many open files") })
	for _, conn := range crowd {
		conn.Close()
	}
	node.TelnetLobby(t).PlayClassic(1)
	node.SSHLobby(t, Login{}).PlayClassic(1)
}
