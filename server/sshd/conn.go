package sshd

import (
	"net"
	"slices"
	"sync"
	"time"

	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/session"
)

const maxChannels = 10

// A conn is one SSH connection, which may carry several sessions.
type conn struct {
	*gate.Conn
	sessions *session.Service
	pace     *rate.Limiter
	meter
	overdrafts  chan struct{}
	pastVersion bool // x/crypto has written its version line

	mu       sync.Mutex
	channels []*channel
	running  int // sessions
}

// SetDeadline does nothing. gliderlabs clears the deadline before every read
// and write, and the gate and the console keep the time here.
func (c *conn) SetDeadline(time.Time) error { return nil }

// An address leads back to the connection from gliderlabs' wrapper around it.
type address struct {
	net.Addr
	conn *conn
}

func (c *conn) RemoteAddr() net.Addr { return address{c.Conn.RemoteAddr(), c} }

// refuse turns a channel down. That blocks while the client does not read.
func (c *conn) refuse(offer gossh.NewChannel, label string, reason gossh.RejectionReason, message string) {
	c.refusing.Add(1)
	defer c.refusing.Add(-1)
	c.sessions.Metrics.Refused(label)
	_ = offer.Reject(reason, message)
}

// add reports false if the connection has all the channels that it may.
func (c *conn) add(ch *channel) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.channels) == maxChannels {
		return false
	}
	c.channels = append(c.channels, ch)
	return true
}

func (c *conn) remove(ch *channel) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.channels = slices.DeleteFunc(c.channels, func(other *channel) bool { return other == ch })
}

// accepted lists the channels that may have input.
func (c *conn) accepted() []*channel {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.channels), func(ch *channel) bool { return !ch.accepted.Load() })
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
