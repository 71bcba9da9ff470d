package gate

import (
	"container/list"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"
	"time"
)

// lingerTime is how long a client has to read a last word and hang up.
const lingerTime = 500 * time.Millisecond

// A Conn is an admitted connection. Closing it frees its place.
type Conn struct {
	net.Conn
	// Peer is the client's address, as told by a trusted proxy if there is one.
	Peer netip.AddrPort

	gate   *Gate
	tcp    *net.TCPConn
	early  []byte // read ahead and put back
	closed atomic.Bool

	// The gate's mutex guards these.
	group                     netip.Prefix // that it counts against, if any
	idle                      *list.Element
	idleTimer, keepaliveTimer *time.Timer
	served                    bool // it has had a session
}

func (c *Conn) Read(p []byte) (int, error) {
	if len(c.early) == 0 {
		return c.tcp.Read(p)
	}
	n := copy(p, c.early)
	c.early = c.early[n:]
	if len(c.early) == 0 {
		c.early = nil
	}
	return n, nil
}

// Unread puts bytes back for the next Read.
func (c *Conn) Unread(p []byte) { c.early = slices.Concat(p, c.early) }

// MarkActive says that the connection has a session, and so may stay.
func (c *Conn) MarkActive() {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	c.served = true
	c.gate.unmarkIdle(c)
}

// MarkIdle says that it has none any more. It is closed after Limits.Arrival, or
// sooner to make room.
func (c *Conn) MarkIdle() {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	c.gate.markIdle(c)
}

// KeepAlive calls send now and then, until that fails or the connection closes.
// Relays cut links that carry no data, and TCP's own keepalives do not cross them.
func (c *Conn) KeepAlive(send func() error) {
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	if !c.gate.open[c] || c.keepaliveTimer != nil {
		return
	}
	c.keepaliveTimer = time.AfterFunc(c.gate.limits.Keepalive, func() {
		if send() != nil {
			return
		}
		c.gate.mu.Lock()
		defer c.gate.mu.Unlock()
		if c.keepaliveTimer != nil {
			c.keepaliveTimer.Reset(c.gate.limits.Keepalive)
		}
	})
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.gate.mu.Lock()
	c.gate.forget(c)
	c.gate.mu.Unlock()
	c.closed.Store(true)
	return c.tcp.Close()
}

// Closed reports whether this side has closed the connection.
func (c *Conn) Closed() bool { return c.closed.Load() }

// CloseWrite ends the output, and soon after that any Read.
func (c *Conn) CloseWrite() error {
	_ = c.tcp.SetReadDeadline(time.Now().Add(lingerTime)) // fails only if CloseWrite does
	return c.tcp.CloseWrite()
}

// Drain follows CloseWrite, and closes. Closing with input unread would reset
// the connection, and the client would lose the last of its output.
func (c *Conn) Drain() {
	_, _ = io.Copy(io.Discard, c.Conn)
	c.Close()
}

// Recover makes a panic end this connection and not the server. Defer it.
func (c *Conn) Recover() {
	if cause := recover(); cause != nil {
		c.gate.log.Error().Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg("connection panicked")
		c.Close()
	}
}

// Failed logs a connection that came to nothing. Strangers can cause any number
// of those, so the log keeps only a sample.
func (c *Conn) Failed(transport string, err error) {
	const longest = 200 // an error may quote what the client sent
	reason := strconv.QuoteToASCII(err.Error())
	c.gate.log.Warn().Str("transport", transport).Stringer("peer", c.Peer).
		Str("error", reason[1:min(len(reason)-1, longest)]).Msg("connection failed")
}
