// Package gate admits connections, within the limits that all transports share.
package gate

import (
	"cmp"
	"container/list"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/peer"
)

// Limits bound the open connections. Zero is no bound.
type Limits struct {
	Connections, PerAddress int
	// Arrival is how long a connection may stay without a session.
	Arrival time.Duration
	// Keepalive is the interval of Conn.KeepAlive. Zero is 45 seconds.
	Keepalive time.Duration
}

// The reasons for turning a connection away, in words for the client.
var (
	errFull        = errors.New("The server is full. Please try again later.")
	errAddressFull = errors.New("Too many connections from your address. Please try again later.")
)

// A Gate counts the open connections.
type Gate struct {
	limits   Limits
	log      zerolog.Logger // sampled
	metrics  *metrics.Metrics
	refusing chan struct{} // bounds the refusals that are being delivered

	mu        sync.Mutex
	open      map[*Conn]bool
	byAddress map[netip.Prefix]int
	idle      list.List // of *Conn: those without a session, oldest first
	closed    bool
}

// New returns a gate. Whatever the limits, it admits no more than the open-file
// limit allows, so that the database and the refusals never want for a file.
func New(limits Limits, log zerolog.Logger, counters *metrics.Metrics) *Gate {
	files := openFileLimit()
	refusals := min(files/16, 1000)
	allowed := max(files-refusals-reservedFiles, 1)
	if limits.Connections > allowed {
		log.Warn().Int("connections", allowed).Int("open_files", files).Msg("the open-file limit lowers the limit on connections")
	}
	limits.Connections = min(cmp.Or(limits.Connections, allowed), allowed)
	limits.Keepalive = cmp.Or(limits.Keepalive, defaultKeepalive)
	return &Gate{
		limits: limits, metrics: counters, refusing: make(chan struct{}, refusals),
		log:  metrics.Sample(log),
		open: map[*Conn]bool{}, byAddress: map[netip.Prefix]int{},
	}
}

// reservedFiles are kept for the database, the listeners and the logs.
const reservedFiles = 48

// admit counts a connection. When full, the oldest without a session makes room.
func (g *Gate) admit(c *Conn) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	full := len(g.open) >= g.limits.Connections
	if g.closed || (full && !g.evict(func(*Conn) bool { return true })) {
		g.metrics.Refused("connections")
		return errFull
	}
	g.open[c] = true
	g.markIdle(c)
	return nil
}

// Claim counts a connection against an address until Release. If the address is
// at its limit, one of its connections that is merely kept alive makes room.
func (g *Gate) Claim(addr netip.Addr) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.claim(peer.Group(addr))
}

// Release undoes Claim.
func (g *Gate) Release(addr netip.Addr) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.release(peer.Group(addr))
}

func (g *Gate) claim(group netip.Prefix) error {
	full := g.limits.PerAddress > 0 && g.byAddress[group] >= g.limits.PerAddress
	if full && !g.evict(func(c *Conn) bool { return c.served && c.group == group }) {
		g.metrics.Refused("per_address")
		return errAddressFull
	}
	g.byAddress[group]++
	return nil
}

func (g *Gate) release(group netip.Prefix) {
	g.byAddress[group]--
	if g.byAddress[group] == 0 {
		delete(g.byAddress, group)
	}
}

// evict closes the oldest idle connection that is eligible, if there is one.
func (g *Gate) evict(eligible func(*Conn) bool) bool {
	for e := g.idle.Front(); e != nil; e = e.Next() {
		c := e.Value.(*Conn)
		if eligible(c) {
			g.metrics.Refused("evicted")
			g.drop(c)
			return true
		}
	}
	return false
}

func (g *Gate) markIdle(c *Conn) {
	if !g.open[c] || c.idle != nil {
		return
	}
	c.idle = g.idle.PushBack(c)
	if g.limits.Arrival > 0 {
		c.idleTimer = time.AfterFunc(g.limits.Arrival, func() {
			g.metrics.Refused("no_session")
			c.Close()
		})
	}
}

func (g *Gate) unmarkIdle(c *Conn) {
	if c.idle != nil {
		g.idle.Remove(c.idle)
	}
	if c.idleTimer != nil {
		c.idleTimer.Stop()
	}
	c.idle, c.idleTimer = nil, nil
}

// forget stops counting a connection.
func (g *Gate) forget(c *Conn) {
	g.unmarkIdle(c)
	delete(g.open, c)
	if c.keepaliveTimer != nil {
		c.keepaliveTimer.Stop()
		c.keepaliveTimer = nil
	}
	if c.group.IsValid() {
		g.release(c.group)
		c.group = netip.Prefix{}
	}
}

func (g *Gate) drop(c *Conn) {
	g.forget(c)
	c.closed.Store(true)
	c.tcp.Close()
}

// Close waits a while for the connections that had a session to hang up, closes
// them all, and admits no more.
func (g *Gate) Close(wait time.Duration) {
	for deadline := time.Now().Add(wait); g.hangingUp() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	for c := range g.open {
		g.drop(c)
	}
}

func (g *Gate) hangingUp() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for c := range g.open {
		if c.served {
			return true
		}
	}
	return false
}
