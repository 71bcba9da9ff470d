package sshd_test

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

func TestKeepalivesAreNoInput(t *testing.T) {
	t.Parallel()
	client := GuestSSH(t, Start(t, func(c *server.Config) { c.Limits.Idle = 300 * time.Millisecond }))
	go keepAlive(client)
	Contains(t, TalkOver(t, OpenChannel(t, client, "shell")).ExpectEnd(), console.ErrIdle.Goodbye)
}

func TestTenSessionsOnOneConnection(t *testing.T) {
	t.Parallel()
	node := Start(t)
	client := GuestSSH(t, node)
	var sessions []*Client
	for i := range 10 {
		sessions = append(sessions, TalkOver(t, OpenChannel(t, client, "shell")))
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
	if open := MetricOf(t, node, `guess_sessions{transport="ssh"}`); open != 9 {
		t.Errorf("%d sessions are open, want 9", open)
	}
	sessions[9].PlayClassic(1)
}

func TestOnlySessionsAreServed(t *testing.T) {
	t.Parallel()
	node := Start(t)
	client := GuestSSH(t, node)
	if _, err := client.Dial("tcp", node.Telnet); err == nil || !strings.Contains(err.Error(), "forwards nothing") {
		t.Errorf("local forwarding: %v", err)
	}
	if _, err := client.Listen("tcp", "127.0.0.1:0"); err == nil {
		t.Error("remote forwarding is allowed")
	}
	channel := OpenChannel(t, client)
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
	wantRefused("pty-req", ChannelRequests["pty-req"])
	c := TalkOver(t, channel)
	c.Expect(Lobby)
	c.PlayClassic(1)
}

// Resizes and signals that nobody takes hang gliderlabs' own handler.
func TestResizesAndSignalsDuringAGame(t *testing.T) {
	t.Parallel()
	channel := OpenChannel(t, GuestSSH(t, Start(t)), "pty-req", "shell")
	c := TalkOver(t, channel)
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

// A line is shorter than its answer, so the client's window runs out first.
var pipedGame = strings.Repeat("12         \n", 999) + "77\nyes\n"

// OpenSSH keeps a whole window of input ahead, so its session never catches up.
func TestSixMegabytesPipedThroughOpenSSH(t *testing.T) {
	t.Parallel()
	const games = 500
	program := RealOpenSSH(t, &Spawn(t, t.TempDir(), "--max-rate=0").Node, "guest@127.0.0.1", pipedCommand)
	if wins := strings.Count(PipeThrough(t, program, strings.Repeat(pipedGame, games)), pipedWin); wins != games {
		t.Errorf("%d wins in %d games", wins, games)
	}
}

// A program's input runs far ahead of the answers, and the client's window
// updates queue behind it.
func TestAPipedProgramLosesNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ games, writeSize int }{"megabytes": {250, 32 << 10}, "a write a line": {130, 12}} {
		t.Run(name, func(t *testing.T) {
			node := &Spawn(t, t.TempDir(), "--max-rate=0").Node
			client := GuestSSH(t, node)
			program := OpenChannel(t, client, "shell")
			go func() {
				input := strings.NewReader(pipedCommand + "\n" + strings.Repeat(pipedGame, test.games))
				_, _ = io.CopyBuffer(program, struct{ io.Reader }{input}, make([]byte, test.writeSize))
				_ = program.CloseWrite()
			}()
			spare := OpenChannel(t, client) // has no session to catch up, and must not hold the program back
			wins := 0
			for lines := bufio.NewScanner(program); lines.Scan(); {
				if bytes.HasSuffix(lines.Bytes(), []byte(pipedWin)) {
					wins++
				}
			}
			if wins != test.games {
				t.Fatalf("%d wins in %d games", wins, test.games)
			}
			c := TalkOver(t, spare)
			c.Send("whoami")
			_, err := spare.SendRequest("shell", false, nil)
			Must(t, err)
			c.Expect("You are a guest")
		})
	}
}

func TestInputWithNoSessionToTakeItEndsTheConnection(t *testing.T) {
	t.Parallel()
	client := GuestSSH(t, Start(t))
	player := TalkOver(t, OpenChannel(t, client, "shell"))
	Flood(100, Sending(OpenChannel(t, client), strings.Repeat("x", 10_000)))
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

func TestTimeToReachASession(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Arrival = 2 * time.Second })
	players := []*Client{node.SSHLobby(t, Login{}), node.TelnetLobby(t)}
	silent := TalkOver(t, DialFrom(t, HomeAddress, node.SSH))
	unstarted := TalkOver(t, OpenChannel(t, GuestSSH(t, node)))
	for _, sessions := range []int{0, 1} { // ssh -N, and a ControlMaster whose work is done
		client := GuestSSH(t, node)
		for range sessions {
			OpenChannel(t, client, "shell").Close()
		}
		go keepAlive(client)
	}
	AwaitRefusals(t, node, "no_session", 4)
	silent.ExpectEnd()
	unstarted.ExpectEnd()
	for _, player := range players {
		player.PlayClassic(1)
	}
}

func TestFailedHandshakesAreCountedButOnlySampledInTheLog(t *testing.T) {
	t.Parallel()
	node, began := Start(t), time.Now()
	for range 200 {
		conn := DialFrom(t, HomeAddress, node.SSH)
		Must(t, Sending(conn, "GET / HTTP/1.0\r\n\r\n")())
		conn.Close()
	}
	AwaitRefusals(t, node, "handshake", 200)
	logged := strings.Count(node.Log.String(), "connection failed")
	if most := 10 * (1 + int(time.Since(began)/(10*time.Second))); logged == 0 || logged > most {
		t.Errorf("%d are in the log, want 1 to %d", logged, most)
	}
}

func TestMain(m *testing.M) { Main(m) }
