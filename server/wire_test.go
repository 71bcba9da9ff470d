package server_test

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

	. "guess.example.org/guess/server/servertest"
)

// Clients for the tests of limits, which choose their address and may not read.

const homeAddress, otherAddress = "127.0.0.1", "127.0.0.2"

// A duplex is a telnet connection or an SSH channel.
type duplex interface {
	io.ReadWriteCloser
	CloseWrite() error
}

func talkOver(t *testing.T, d duplex) *Client {
	return NewClient(t, d, d, func() error {
		go d.Close() // a channel's goodbye would wait behind a flood
		return nil
	})
}

func dialFrom(t *testing.T, source, address string) *net.TCPConn {
	t.Helper()
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}}).Dial("tcp", address)
	if errors.Is(err, syscall.EADDRNOTAVAIL) {
		Lack(t, "the loopback address "+source)
	}
	Must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn.(*net.TCPConn)
}

func sshOver(t *testing.T, conn net.Conn, login Login) *ssh.Client {
	t.Helper()
	client, channels, requests, err := ssh.NewClientConn(conn, "", login.Config())
	Must(t, err)
	return ssh.NewClient(client, channels, requests)
}

func guestSSH(t *testing.T, node *Node) *ssh.Client {
	t.Helper()
	return sshOver(t, dialFrom(t, homeAddress, node.SSH), Login{})
}

var channelRequests = map[string][]byte{"shell": nil, "pty-req": ssh.Marshal(struct {
	Term                      string
	Columns, Rows, XPix, YPix uint32
	Modes                     string
}{Term: "xterm", Columns: 80, Rows: 24})}

// openChannel opens a session channel, and makes requests that must succeed.
func openChannel(t *testing.T, client *ssh.Client, requests ...string) ssh.Channel {
	t.Helper()
	channel, incoming, err := client.OpenChannel("session", nil)
	Must(t, err)
	go ssh.DiscardRequests(incoming)
	for _, request := range requests {
		if ok, err := channel.SendRequest(request, true, channelRequests[request]); !ok {
			t.Fatalf("%s was refused: %v", request, err)
		}
	}
	return channel
}

// A wayIn leads a guest from an address to the lobby.
type wayIn func(t *testing.T, node *Node, source string) duplex

func byTelnet(t *testing.T, node *Node, source string) duplex {
	return dialFrom(t, source, node.Telnet)
}

func bySSH(t *testing.T, node *Node, source string) duplex {
	return openChannel(t, sshOver(t, dialFrom(t, source, node.SSH), Login{}), "shell")
}

func bySSHTerminal(t *testing.T, node *Node, source string) duplex {
	return openChannel(t, sshOver(t, dialFrom(t, source, node.SSH), Login{}), "pty-req", "shell")
}

func (way wayIn) lobby(t *testing.T, node *Node, source string) *Client {
	t.Helper()
	c := talkOver(t, way(t, node, source))
	c.Expect(Lobby)
	return c
}

func eachWayIn(t *testing.T, test func(*testing.T, wayIn)) {
	t.Parallel()
	for name, way := range map[string]wayIn{"telnet": byTelnet, "ssh": bySSH} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, way)
		})
	}
}

// flood sends so many times, and returns early once the server holds it back.
func flood(times int, send func() error) {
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

func sending(w io.Writer, text string) func() error {
	p := []byte(text)
	return func() error {
		_, err := w.Write(p)
		return err
	}
}

func monitorPage(t *testing.T, node *Node, path string) string {
	t.Helper()
	response, err := http.Get("http://" + node.Metrics + path)
	Must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	Must(t, err)
	return string(page)
}

// metricOf is zero for a series that does not exist yet.
func metricOf(t *testing.T, node *Node, series string) int {
	t.Helper()
	_, rest, _ := strings.Cut(monitorPage(t, node, "/metrics"), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
	Must(t, err)
	return int(value)
}

func awaitRefusals(t *testing.T, node *Node, reason string, count int) {
	t.Helper()
	Eventually(t, "the metrics count the refusals for "+reason, func() bool {
		return metricOf(t, node, `guess_refusals_total{reason="`+reason+`"}`) >= count
	})
}
