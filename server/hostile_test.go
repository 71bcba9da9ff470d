package server_test

import (
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/console"
	. "guess.example.org/guess/server/servertest"
)

// The bounds that docs/operating.md states.
const (
	connectionMemory = 2 << 20
	overdraftMemory  = 12 << 20
	silentMemory     = 16 << 10
)

// playThroughout keeps guessing until the test ends, and must then win.
func playThroughout(t *testing.T, c *Client) {
	c.Send("classic --secrets 7")
	guesses, slowest, stop, stopped := 1, time.Duration(0), make(chan struct{}), make(chan error)
	go func() {
		var err error
		for ; err == nil; guesses++ {
			select {
			case <-stop:
				stopped <- nil
				return
			case <-time.After(50 * time.Millisecond):
			}
			asked := time.Now()
			if err = sending(c, "1\n")(); err == nil {
				_, err = c.Await("higher")
			}
			slowest = max(slowest, time.Since(asked))
		}
		stopped <- err
	}()
	t.Cleanup(func() {
		close(stop)
		Must(t, <-stopped)
		c.Send("7")
		c.Expect(fmt.Sprintf("You got it right in %d guesses", guesses))
		t.Logf("the good player's slowest reply of %d took %v", guesses, slowest)
	})
}

// liveMemory is the heap and the stacks after two collections, which empty the pools too.
func liveMemory(t *testing.T, node *Node) (bytes int) {
	const profile = "/debug/pprof/heap?gc=1&debug=1"
	monitorPage(t, node, profile)
	for _, match := range regexp.MustCompile(`# (?:HeapAlloc|Stack) = (\d+)`).FindAllStringSubmatch(monitorPage(t, node, profile), -1) {
		bytes += Decode[int](t, match[1])
	}
	return bytes
}

// A deafConn stops reading when told.
type deafConn struct {
	net.Conn
	deaf atomic.Bool
	over <-chan struct{}
}

func (c *deafConn) Read(p []byte) (int, error) {
	if c.deaf.Load() {
		<-c.over
	}
	return c.Conn.Read(p)
}

func deafSSH(t *testing.T, node *Node) *ssh.Client {
	conn := &deafConn{Conn: dialFrom(t, homeAddress, node.SSH), over: t.Context().Done()}
	client := sshOver(t, conn, Login{})
	conn.deaf.Store(true)
	return client
}

func endlessLine(way wayIn, start string) func(*testing.T, *Node) {
	return func(t *testing.T, node *Node) {
		c, megabyte := way.lobby(t, node, homeAddress), strings.Repeat("7", 1<<20)
		c.Type(start)
		for range 50 {
			c.Type(megabyte)
		}
		c.Send("\nwhoami")
		c.Expect(`(?s)too long.*You are a guest`)
	}
}

func neverReading(way wayIn) func(*testing.T, *Node) {
	return func(t *testing.T, node *Node) {
		flood(10_000, sending(way(t, node, homeAddress), strings.Repeat("help\n", 1000)))
	}
}

var hostileClients = []struct {
	name   string
	memory int
	run    func(*testing.T, *Node)
}{
	{"50 MB line by telnet", connectionMemory, endlessLine(byTelnet, "")},
	{"50 MB line by SSH", connectionMemory, endlessLine(bySSH, "")},
	{"50 MB bracketed paste", connectionMemory, endlessLine(bySSHTerminal, "\x1b[200~")},
	{"never reads telnet", connectionMemory, neverReading(byTelnet)},
	{"never reads SSH", overdraftMemory, neverReading(bySSH)},
	{"one-byte packets", connectionMemory, func(t *testing.T, node *Node) {
		flood(1_000_000, sending(wayIn(bySSH).lobby(t, node, homeAddress), "\n"))
	}},
	{"one-byte packets, never reading", overdraftMemory, func(t *testing.T, node *Node) {
		channel := bySSH(t, node, homeAddress)
		Must(t, sending(channel, strings.Repeat("help\n", 1900))())
		flood(1_000_000, sending(channel, "\n"))
	}},
	{"input before the shell", connectionMemory, func(t *testing.T, node *Node) {
		flood(1_000_000, sending(openChannel(t, guestSSH(t, node)), "x"))
	}},
	{"the client's stderr", connectionMemory, func(t *testing.T, node *Node) {
		flood(50_000, sending(openChannel(t, guestSSH(t, node), "shell").Stderr(), "x"))
	}},
	{"env requests, resizes and malformed requests", connectionMemory, func(t *testing.T, node *Node) {
		channel := openChannel(t, guestSSH(t, node))
		for request, payload := range map[string][]byte{
			"env":           ssh.Marshal(struct{ Name, Value string }{"A", strings.Repeat("x", 30_000)}),
			"window-change": make([]byte, 16), "pty-req": {0xff, 0xff, 0xff, 0xff},
		} {
			for range 200 {
				_, err := channel.SendRequest(request, true, payload)
				Must(t, err)
			}
		}
	}},
	{"1,000 channels", connectionMemory, func(t *testing.T, node *Node) {
		client := guestSSH(t, node)
		var opened atomic.Int64
		var asking sync.WaitGroup
		for range 1000 {
			asking.Go(func() {
				if channel, _, err := client.OpenChannel("session", nil); err == nil {
					opened.Add(1)
					_, _ = channel.SendRequest("shell", true, nil)
				}
			})
		}
		if asking.Wait(); opened.Load() != 10 {
			t.Errorf("%d sessions opened", opened.Load())
		}
	}},
	{"forwarding, never reading the refusals", connectionMemory, func(t *testing.T, node *Node) {
		client := deafSSH(t, node)
		for range 7000 {
			go client.OpenChannel("direct-tcpip", nil) //nolint:errcheck // no answer is read
		}
		awaitRefusals(t, node, "forwarding", 1000)
		flood(1_000_000, func() error {
			_, _, err := client.SendRequest("filler", false, make([]byte, 1000))
			return err
		})
	}},
	{"no SSH at all", connectionMemory, func(t *testing.T, node *Node) {
		for _, start := range []string{"", "SSH-2.0-x\r\n", "SSH-2.0-x\r\n\x00\x03\xff\xfc\x04\x14"} {
			conn := dialFrom(t, homeAddress, node.SSH)
			flood(100, sending(conn, start+strings.Repeat("\xff", 1<<20)))
			talkOver(t, conn).ExpectEnd()
		}
	}},
	{"5,000 silent connections", 5000 * silentMemory, func(t *testing.T, node *Node) {
		if metricOf(t, node, "process_max_fds") < 6000 {
			Lack(t, "an open-file limit of 6,000")
		}
		for i := range 5000 {
			conn := dialFrom(t, fmt.Sprint("127.0.0.", 2+i%10), []string{node.SSH, node.Telnet}[i%2])
			_, err := io.ReadFull(conn, make([]byte, 1))
			Must(t, err)
		}
	}},
}

func TestHostileClientsHarmNobodyAndLeaveNothingBehind(t *testing.T) {
	node := &Spawn(t, t.TempDir()).Node
	playThroughout(t, node.SSHLobby(t, Login{}))
	playThroughout(t, node.TelnetLobby(t))
	goroutines := metricOf(t, node, "go_goroutines")
	for _, hostile := range hostileClients {
		t.Run(hostile.name, func(t *testing.T) {
			before := liveMemory(t, node)
			hostile.run(t, node)
			grown := liveMemory(t, node) - before
			t.Logf("holds %d KB; resident %d MB", grown>>10, metricOf(t, node, "process_resident_memory_bytes")>>20)
			if grown > hostile.memory {
				t.Errorf("that is over %d KB", hostile.memory>>10)
			}
		})
		Eventually(t, "no goroutine is left of "+hostile.name, func() bool { return metricOf(t, node, "go_goroutines") <= goroutines })
	}
}

func TestControlBytesAndTheEndOfInputAtEveryPrompt(t *testing.T) {
	t.Parallel()
	node, admin := startWithAdmin(t, "")
	code := hostRoomAs(t, node, NewLogin(t, "host"))
	var editing string
	for b := range byte(' ') {
		if !slices.Contains([]byte("\x03\x04\r\n"), b) {
			editing += string(b) + "x"
		}
	}
	var clients []*Client
	for lines, prompt := range map[string]string{
		"":                         Lobby,
		"classic\n":                `Your guess\? `,
		"classic --secrets 1\n1\n": `play again\? `,
		"guesser\n":                `your name\? `,
		"guesser\nAda\n":           `CORRECT\? `,
		"adventure\n":              `(?s)guess> .*[?:] $`,
		"nine\n":                   `terminate\) `,
		"login host\n":             `Passcode for host: `,
		"name NEW\nname other\n":   `Type new or rename`,
		"name NEW\nforget\n":       `\[y/N\] `,
		"join CODE\n":              `Your name\? `,
		"join CODE\nhost\n":        `Passcode for host: `,
		"join CODE\nNEW\n":         `noted your passcode`,
		"name NEW\njoin CODE\n":    `Guess tournament`,
		"watch CODE\n":             `Guess tournament`,
		"name NEW\nhost\njoin\n":   `host> `,
	} {
		for _, way := range []wayIn{byTelnet, bySSH, bySSHTerminal} {
			for _, keys := range []string{"", "\x03", "\x04", "\r", "\n", editing + "\x7f"} {
				stream := way(t, node, homeAddress)
				c := talkOver(t, stream)
				c.Type(strings.NewReplacer("NEW", fmt.Sprint("p", len(clients)), "CODE", code).Replace(lines))
				c.Expect(prompt)
				c.Type(keys)
				_ = stream.CloseWrite() // Ctrl-C or Ctrl-D may have ended it all
				clients = append(clients, c)
			}
		}
	}
	for _, made := range Events[struct{ Room string }](t, node.Log, "room made") {
		node.Run(t, admin, "room "+made.Room+" end", "") // a room may keep a session past the end of its input
	}
	for _, c := range clients {
		c.ExpectEnd()
	}
	if strings.Contains(node.Log.String(), `"level":"error"`) {
		t.Errorf("errors in the log:\n%s", node.Log)
	}
}

// wantHarmless fails on anything that could command a terminal or reorder text.
func wantHarmless(t *testing.T, text string) {
	t.Helper()
	if text = strings.NewReplacer("\r\n", " ", "\n", " ").Replace(text); console.Plain(text) != text || hugeWord.MatchString(text) {
		t.Errorf("harmful text: %q", text)
	}
}

var hugeWord = regexp.MustCompile(`x{1000}`)

func TestHostileTextHarmsNoTerminalAndNoLog(t *testing.T) {
	t.Parallel()
	node, admin := startWithAdmin(t, "")
	witness := node.TelnetLobby(t)
	for i, text := range []string{
		"\x1b[2J\x1b]0;owned\a", "\x00\b\r\x7f", "\u202e\u2066\u200f", "\u009b31m\xff\x9b", "\n{\"level\":\"fatal\"}\n", strings.Repeat("x", 5000),
	} {
		text = fmt.Sprint("a", i, text, "z")
		stranger := NewLogin(t, text)
		for _, command := range []string{"whoami", "rename " + text, "host --title " + text, "room standings", "stats " + text, text, "guesser"} {
			result := node.Run(t, stranger, command, text[:min(len(text), 100)]+"\n")
			wantHarmless(t, result.Stdout+result.Stderr)
		}
		node.Run(t, admin, "admin announce "+text, "")
		talkOver(t, dialFrom(t, homeAddress, node.SSH)).Type("SSH-2.0-" + text + "\r\n" + text)
	}
	witness.Expect("Announcement: a4")
	wantHarmless(t, witness.Output())
	wantHarmless(t, node.Log.String())
	for line := range strings.Lines(node.Log.String()) {
		event := Decode[struct{ Level, Player, Title, Command, Error string }](t, line)
		if wantHarmless(t, fmt.Sprint(event)); event.Level == "fatal" {
			t.Errorf("a forged event: %s", line)
		}
	}
}
