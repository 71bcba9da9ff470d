package servertest

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// Two addresses for clients to come from.
const (
	HomeAddress  = "127.0.0.1"
	OtherAddress = "127.0.0.2"
)

// A Duplex is a telnet connection or an SSH channel.
type Duplex interface {
	io.ReadWriteCloser
	CloseWrite() error
}

// TalkOver starts reading a stream.
func TalkOver(t *testing.T, d Duplex) *Client {
	return NewClient(t, d, d, func() error {
		go d.Close() // a channel's goodbye would wait behind a Flood
		return nil
	})
}

// DialFrom connects from a loopback address of the test's choice.
func DialFrom(t *testing.T, source, address string) *net.TCPConn {
	t.Helper()
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}}).Dial("tcp", address)
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		Lack(t, "the loopback address "+source)
	}
	Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.(*net.TCPConn)
}

// SSHOver logs in over a connection.
func SSHOver(t *testing.T, conn net.Conn, login Login) *ssh.Client {
	t.Helper()
	client, channels, requests, err := ssh.NewClientConn(conn, "", login.Config())
	Must(t, err)
	return ssh.NewClient(client, channels, requests)
}

// GuestSSH logs in as a guest, and opens no channel.
func GuestSSH(t *testing.T, node *Node) *ssh.Client {
	t.Helper()
	return SSHOver(t, DialFrom(t, HomeAddress, node.SSH), Login{})
}

// ChannelRequests are well-formed payloads, by the type of request.
var ChannelRequests = map[string][]byte{"shell": nil, "pty-req": ssh.Marshal(struct {
	Term                      string
	Columns, Rows, XPix, YPix uint32
	Modes                     string
}{Term: "xterm", Columns: 80, Rows: 24})}

// OpenChannel opens a session channel, and makes requests that must succeed.
func OpenChannel(t *testing.T, client *ssh.Client, requests ...string) ssh.Channel {
	t.Helper()
	channel, incoming, err := client.OpenChannel("session", nil)
	Must(t, err)
	go ssh.DiscardRequests(incoming)
	for _, request := range requests {
		if ok, err := channel.SendRequest(request, true, ChannelRequests[request]); !ok {
			t.Fatalf("%s was refused: %v", request, err)
		}
	}
	return channel
}

// A Transport connects a guest from an address, and reads nothing.
type Transport func(t *testing.T, node *Node, source string) Duplex

// ByTelnet is a Transport.
func ByTelnet(t *testing.T, node *Node, source string) Duplex {
	return DialFrom(t, source, node.Telnet)
}

// BySSH is a Transport without a terminal.
func BySSH(t *testing.T, node *Node, source string) Duplex {
	return OpenChannel(t, SSHOver(t, DialFrom(t, source, node.SSH), Login{}), "shell")
}

// BySSHTerminal is a Transport with a terminal of 80 by 24.
func BySSHTerminal(t *testing.T, node *Node, source string) Duplex {
	return OpenChannel(t, SSHOver(t, DialFrom(t, source, node.SSH), Login{}), "pty-req", "shell")
}

// Lobby connects, and waits for the lobby's prompt.
func (connect Transport) Lobby(t *testing.T, node *Node, source string) *Client {
	t.Helper()
	c := TalkOver(t, connect(t, node, source))
	c.Expect(Lobby)
	return c
}

// EachTransport runs a test in parallel by telnet and by SSH.
func EachTransport(t *testing.T, test func(*testing.T, Transport)) {
	t.Parallel()
	for name, transport := range map[string]Transport{"telnet": ByTelnet, "ssh": BySSH} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, transport)
		})
	}
}

// Flood sends so many times, and returns early once the server holds it back.
func Flood(times int, send func() error) {
	var sent atomic.Int64
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; times > 0 && send() == nil; times-- {
			sent.Add(1)
		}
	}()
	for before := int64(-1); sent.Load() > before; {
		before = sent.Load()
		select {
		case <-done:
			return
		case <-time.After(300 * time.Millisecond):
		}
	}
}

// Sending returns a function that sends text once.
func Sending(w io.Writer, text string) func() error {
	p := []byte(text)
	return func() error {
		_, err := w.Write(p)
		return err
	}
}

// MonitorPage gets a page from the metrics port.
func MonitorPage(t *testing.T, node *Node, path string) string {
	t.Helper()
	response, err := http.Get("http://" + node.Metrics + path)
	Must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	Must(t, err)
	return string(page)
}

// MetricOf is zero for a series that does not exist yet.
func MetricOf(t *testing.T, node *Node, series string) int {
	t.Helper()
	_, rest, _ := strings.Cut(MonitorPage(t, node, "/metrics"), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	Must(t, err)
	return int(value)
}

// AwaitRefusals waits until the metrics count so many refusals.
func AwaitRefusals(t *testing.T, node *Node, reason string, count int) {
	t.Helper()
	Eventually(t, "the metrics count the refusals for "+reason, func() bool {
		return MetricOf(t, node, `guess_refusals_total{reason="`+reason+`"}`) >= count
	})
}
