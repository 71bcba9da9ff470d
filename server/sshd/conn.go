package sshd

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/session"
)

const maxChannels = 10

// A conn is one SSH connection, which may carry several sessions.
type conn struct {
	*gate.Conn
	sessions    *session.Service
	pace        *rate.Limiter
	meter       meter
	pastVersion bool // x/crypto has written its version line
	channels    atomic.Int32

	mu      sync.Mutex
	running int // sessions
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.meter.Read(p)
	if errors.Is(err, errUnclaimed) {
		c.sessions.Metrics.Refused("no_session")
		c.Close()
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	if !c.pastVersion { // which peekOffer has sent
		c.pastVersion = true
		return len(p), nil
	}
	return c.meter.Write(p)
}

// SetDeadline does nothing. gliderlabs clears the deadline before every read
// and write, and the gate and the console keep the time here.
func (c *conn) SetDeadline(time.Time) error { return nil }

func (c *conn) serveChannel(_ *ssh.Server, client *gossh.ServerConn, offer gossh.NewChannel, _ ssh.Context) {
	defer c.Recover()
	if offer.ChannelType() != "session" {
		c.refuse(offer, "forwarding", gossh.Prohibited, "this is a game server: it forwards nothing")
		return
	}
	if c.channels.Add(1) > maxChannels {
		c.channels.Add(-1)
		c.refuse(offer, "channels", gossh.ResourceShortage, "at most "+strconv.Itoa(maxChannels)+" sessions on one connection")
		return
	}
	defer c.channels.Add(-1)
	accepted, requests, err := offer.Accept()
	if err != nil {
		return
	}
	ch := &channel{queue: c.meter.add(accepted, client), conn: c, client: client}
	defer c.meter.remove(ch.queue)
	for request := range requests {
		ch.answer(request)
	}
	if ch.console != nil {
		ch.console.Disconnected()
	}
	ch.session.Wait()
}

// refuse turns a channel down. That blocks while the client does not read.
func (c *conn) refuse(offer gossh.NewChannel, label string, reason gossh.RejectionReason, message string) {
	c.meter.refusing.Add(1)
	defer c.meter.refusing.Add(-1)
	c.sessions.Metrics.Refused(label)
	_ = offer.Reject(reason, message)
}

// countSessions marks the connection idle while it runs none.
func (c *conn) countSessions(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running += change
	if c.running > 0 {
		c.MarkActive()
	} else {
		c.MarkIdle()
	}
}
