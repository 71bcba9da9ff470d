package server_test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	. "guess.example.org/guess/server/servertest"
)

func keepAlive(client *ssh.Client) {
	for err := error(nil); err == nil; time.Sleep(50 * time.Millisecond) {
		_, _, err = client.SendRequest("keepalive@openssh.com", true, nil)
	}
}

func withoutRate(c *server.Config) { c.Limits.Rate = 0 }

func TestKeepalivesAreNoInput(t *testing.T) {
	t.Parallel()
	client := guestSSH(t, Start(t, func(c *server.Config) { c.Limits.Idle = 300 * time.Millisecond }))
	go keepAlive(client)
	Contains(t, talkOver(t, openChannel(t, client, "shell")).ExpectEnd(), console.ErrIdle.Goodbye)
}

func TestTenSessionsOnOneConnection(t *testing.T) {
	t.Parallel()
	node := Start(t)
	client := guestSSH(t, node)
	var sessions []*Client
	for i := range 10 {
		sessions = append(sessions, talkOver(t, openChannel(t, client, "shell")))
		sessions[i].Expect(Lobby)
	}
	_, err := client.NewSession()
	if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); !ok || !strings.Contains(refusal.Message, "at most 10") {
		t.Fatalf("the eleventh: %v", err)
	}
	sessions[0].Close() // as under ControlMaster: the connection stays
	Eventually(t, "the closed session makes room", func() bool {
		_, err := client.NewSession()
		return err == nil
	})
	if open := metricOf(t, node, `guess_sessions{transport="ssh"}`); open != 9 {
		t.Errorf("%d sessions are open, want 9", open)
	}
	sessions[9].PlayClassic(1)
}

func TestOnlySessionsAreServed(t *testing.T) {
	t.Parallel()
	node := Start(t)
	client := guestSSH(t, node)
	if _, err := client.Dial("tcp", node.Telnet); err == nil || !strings.Contains(err.Error(), "forwards nothing") {
		t.Errorf("local forwarding: %v", err)
	}
	if _, err := client.Listen("tcp", "127.0.0.1:0"); err == nil {
		t.Error("remote forwarding is allowed")
	}
	channel := openChannel(t, client)
	wantRefused := func(request string, payload []byte) {
		if ok, err := channel.SendRequest(request, true, payload); ok || err != nil {
			t.Errorf("%s %q: allowed %v, error %v", request, payload, ok, err)
		}
	}
	for _, request := range []string{"subsystem", "x11-req", "auth-agent-req@openssh.com", "signal"} {
		wantRefused(request, ssh.Marshal(struct{ Name string }{"sftp"}))
	}
	for _, request := range []string{"pty-req", "window-change", "env", "exec"} {
		for _, malformed := range []string{"", "\x00", "\xff\xff\xff\xff", "\x00\x00\x00\x09x"} {
			wantRefused(request, []byte(malformed))
		}
	}
	_, err := channel.SendRequest("shell", true, nil)
	Must(t, err)
	wantRefused("shell", nil)
	wantRefused("pty-req", channelRequests["pty-req"])
	c := talkOver(t, channel)
	c.Expect(Lobby)
	c.PlayClassic(1)
}

// Resizes and signals that nobody takes hang gliderlabs' own handler.
func TestResizesAndSignalsDuringAGame(t *testing.T) {
	t.Parallel()
	channel := openChannel(t, guestSSH(t, Start(t)), "pty-req", "shell")
	c := talkOver(t, channel)
	c.Send("classic --secrets 7")
	for i := range 200 {
		size := []uint32{0, 1, 2, 80, 1<<32 - 1}[i%5]
		_, err := channel.SendRequest("window-change", false, ssh.Marshal(struct{ Columns, Rows, X, Y uint32 }{Columns: size, Rows: size}))
		Must(t, err)
		_, err = channel.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"INT"}))
		Must(t, err)
		c.Send("1")
	}
	c.Send("7\nno\nquit")
	Contains(t, c.ExpectEnd(), "You got it right in 201 guesses\r\n", "Goodbye!")
}

const pipedCommand, pipedWin = "classic --secrets 77", "You got it right in 1000 guesses"

var pipedGame = strings.Repeat("12\n", 999) + "77\nyes\n"

// OpenSSH keeps a whole window of input ahead, so its session never catches up.
func TestSixMegabytesPipedThroughOpenSSH(t *testing.T) {
	t.Parallel()
	const games = 2000
	program := realOpenSSH(t, &Spawn(t, t.TempDir(), "--max-rate=0").Node, "guest@127.0.0.1", pipedCommand)
	if wins := strings.Count(pipeThrough(t, program, strings.Repeat(pipedGame, games)), pipedWin); wins != games {
		t.Errorf("%d wins in %d games", wins, games)
	}
}

// A program's input runs far ahead of the answers, and the client's window
// updates queue behind it.
func TestAPipedProgramLosesNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ games, writeSize int }{"megabytes": {700, 32 << 10}, "a write a line": {300, 3}} {
		t.Run(name, func(t *testing.T) {
			node := &Spawn(t, t.TempDir(), "--max-rate=0").Node
			client := guestSSH(t, node)
			program := openChannel(t, client, "shell")
			go func() {
				input := strings.NewReader(pipedCommand + "\n" + strings.Repeat(pipedGame, test.games))
				_, _ = io.CopyBuffer(program, struct{ io.Reader }{input}, make([]byte, test.writeSize))
				_ = program.CloseWrite()
			}()
			spare := openChannel(t, client) // has no session to catch up, and must not hold the program back
			wins := 0
			for lines := bufio.NewScanner(program); lines.Scan(); {
				if bytes.HasSuffix(lines.Bytes(), []byte(pipedWin)) {
					wins++
				}
			}
			if wins != test.games {
				t.Fatalf("%d wins in %d games", wins, test.games)
			}
			c := talkOver(t, spare)
			c.Send("whoami")
			_, err := spare.SendRequest("shell", false, nil)
			Must(t, err)
			c.Expect("You are a guest")
		})
	}
}

func TestInputWithNoSessionToTakeItEndsTheConnection(t *testing.T) {
	t.Parallel()
	client := guestSSH(t, Start(t))
	player := talkOver(t, openChannel(t, client, "shell"))
	flood(100, sending(openChannel(t, client), strings.Repeat("x", 10_000)))
	player.ExpectEnd()
}

func TestSSHAuditFindsNoFailingAlgorithm(t *testing.T) {
	t.Parallel()
	host, port, _ := net.SplitHostPort(Start(t).SSH)
	report, _ := exec.Command(Need(t, "ssh-audit"), "--no-colors", "--port", port, host).CombinedOutput() // a warning is a status too
	Contains(t, string(report), "(kex) curve25519-sha256", "(key) ssh-ed25519", "(enc) ", "(mac) ")
	if bytes.Contains(report, []byte("[fail]")) {
		t.Errorf("%s", report)
	}
}
