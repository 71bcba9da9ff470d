package servertest

import (
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// The bounds that docs/operating.md states.
const (
	ConnectionMemory = 2 << 20
	OverdraftMemory  = 12 << 20
	silentMemory     = 16 << 10
)

// A HostileClient misbehaves, and may cost the server so much Memory.
type HostileClient struct {
	Name   string
	Memory int
	Run    func(*testing.T, *Node)
}

// Withstand runs the clients in turn against the real binary. None may disturb a
// player, hold more than its memory, or leave a goroutine behind.
func Withstand(t *testing.T, clients []HostileClient) {
	node := &Spawn(t, t.TempDir()).Node
	PlayThroughout(t, node.SSHLobby(t, Login{}))
	PlayThroughout(t, node.TelnetLobby(t))
	goroutines := MetricOf(t, node, "go_goroutines")
	for _, hostile := range clients {
		t.Run(hostile.Name, func(t *testing.T) {
			before := liveMemory(t, node)
			hostile.Run(t, node)
			grown := liveMemory(t, node) - before
			t.Logf("holds %d KB", grown>>10)
			if grown > hostile.Memory {
				t.Errorf("that is over %d KB", hostile.Memory>>10)
			}
		})
		Eventually(t, "no goroutine is left of "+hostile.Name, func() bool { return MetricOf(t, node, "go_goroutines") <= goroutines })
	}
}

// SilentCrowd opens many connections to one of the node's ports, and sends nothing.
func SilentCrowd(port func(*Node) string) HostileClient {
	const connections = 500
	return HostileClient{"silent connections", connections * silentMemory, func(t *testing.T, node *Node) {
		for range connections {
			_, err := io.ReadFull(DialFrom(t, OtherAddress, port(node)), make([]byte, 1))
			Must(t, err)
		}
	}}
}

// PlayThroughout keeps guessing until the test ends, and must then win.
func PlayThroughout(t *testing.T, c *Client) {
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
			if err = Sending(c, "1\n")(); err == nil {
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
	MonitorPage(t, node, profile)
	for _, match := range regexp.MustCompile(`# (?:HeapAlloc|Stack) = (\d+)`).FindAllStringSubmatch(MonitorPage(t, node, profile), -1) {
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

// DeafSSH logs in, and then reads nothing from its socket.
func DeafSSH(t *testing.T, node *Node) *ssh.Client {
	conn := &deafConn{Conn: DialFrom(t, HomeAddress, node.SSH), over: t.Context().Done()}
	client := SSHOver(t, conn, Login{})
	conn.deaf.Store(true)
	return client
}

// EndlessLine sends a line of four times ConnectionMemory, after some first keys.
func EndlessLine(connect Transport, start string) func(*testing.T, *Node) {
	return func(t *testing.T, node *Node) {
		c, megabyte := connect.Lobby(t, node, HomeAddress), strings.Repeat("7", 1<<20)
		c.Type(start)
		for range 4 * ConnectionMemory >> 20 {
			c.Type(megabyte)
		}
		c.Send("\nwhoami")
		c.Expect(`(?s)too long.*You are a guest`)
	}
}

// NeverReading asks for answers, and reads none.
func NeverReading(connect Transport) func(*testing.T, *Node) {
	return func(t *testing.T, node *Node) {
		Flood(10_000, Sending(connect(t, node, HomeAddress), strings.Repeat("help\n", 1000)))
	}
}
