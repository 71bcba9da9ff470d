package sshd

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

// x/crypto/ssh queues whatever a client sends: up to 2 MiB a channel, at 47
// bytes of memory for a one-byte packet. Metering the raw bytes bounds it all.
const (
	// allowance is what is read before the sessions must have caught up.
	allowance = 128 << 10
	// A session whose output waits for the client's window cannot catch up until
	// we read that far, behind all that the client's kernel holds. A few
	// connections at a time may overdraw by that much; the others wait, and may stall.
	overdraftLimit = 5 << 20
	maxOverdrafts  = 16
	// maxRefusing bounds the refusals of channels that are under way, since each
	// has a goroutine.
	maxRefusing = 16
	// claimTime is how long input may hold a connection up with no session to take it.
	claimTime = 2 * time.Second
)

// A meter is used by the one goroutine that reads the connection, but for its atomics.
type meter struct {
	taken     int          // of the allowance
	owed      int          // from earlier allowances: at least what is still queued
	consumed  atomic.Int64 // by the sessions, and not yet taken off what is owed
	overdrawn bool
	refusing  atomic.Int32
	probing   atomic.Bool
	writes    calls
}

// calls counts entries to and returns from a function that has one caller at a time.
type calls struct{ count atomic.Uint32 }

func (c *calls) mark() { c.count.Add(1) }

// stuck reports whether a call that was under way at an earlier count still is.
func (c *calls) stuck(earlier uint32) bool { return earlier%2 == 1 && c.count.Load() == earlier }

func (c *conn) Read(p []byte) (n int, err error) {
	for pause := shortestPause; c.refusing.Load() > maxRefusing && !c.Closed(); pause = longer(pause) {
		time.Sleep(pause)
	}
	if c.taken >= allowance {
		err = c.awaitSessions()
	}
	if err == nil {
		n, err = c.Conn.Read(p)
	}
	if c.taken += n; err != nil {
		c.repay()
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	if !c.pastVersion { // which peekOffer has sent
		c.pastVersion = true
		return len(p), nil
	}
	c.writes.mark()
	defer c.writes.mark()
	return c.Conn.Write(p)
}

const shortestPause = 200 * time.Microsecond

func longer(pause time.Duration) time.Duration { return min(2*pause, 100*time.Millisecond) }

// awaitSessions returns once more may be read.
func (c *conn) awaitSessions() error {
	began := time.Now()
	for pause, probed := shortestPause, began; !c.Closed(); pause = longer(pause) {
		if time.Since(probed) > time.Second && !c.probing.Swap(true) {
			probed = time.Now()
			go c.probe()
		}
		seen := c.observe(pause)
		c.owed, c.taken = max(0, c.owed+c.taken-int(c.consumed.Swap(0))), 0
		switch {
		case seen == caughtUp:
			c.repay()
			return nil
		case seen == needsWindow && c.owed < overdraftLimit && c.overdraw():
			return nil
		case seen == unclaimed && time.Since(began) > claimTime:
			c.sessions.Metrics.Refused("no_session")
			c.Close()
		}
	}
	return net.ErrClosed
}

// probe finds out by writing whether the client has gone, which a connection
// that is not being read would not show.
func (c *conn) probe() {
	defer c.probing.Store(false)
	if channels := c.accepted(); len(channels) > 0 {
		if _, _, err := channels[0].client.SendRequest("keepalive@openssh.com", false, nil); err != nil {
			c.Close()
		}
	}
}

// A backlog is why reading must wait, if it must. The later ones outweigh the earlier.
type backlog uint8

const (
	caughtUp    backlog = iota
	busy                // a session has input to get through
	needsWindow         // a session waits for the client's window
	unclaimed           // a channel has input, but no session
	unread              // replies pile up for a client that does not read
)

// observe watches the connection for a moment. A channel that spends all of it
// in one read has nothing queued.
func (c *conn) observe(moment time.Duration) (seen backlog) {
	channels := c.accepted()
	var reads, writes [maxChannels]uint32
	for i, ch := range channels {
		ch.discardUnread()
		if reads[i], writes[i] = ch.reads.count.Load(), ch.writes.count.Load(); reads[i] == 0 {
			go ch.firstRead.Do(ch.peek)
		}
	}
	socketWrites := c.writes.count.Load()
	time.Sleep(moment)
	if c.writes.stuck(socketWrites) {
		return unread
	}
	for i, ch := range channels {
		switch {
		case ch.reads.stuck(reads[i]) || ch.inputOver.Load():
		case ch.writes.stuck(writes[i]):
			seen = max(seen, needsWindow)
		case !ch.started.Load() && reads[i] == 2:
			seen = max(seen, unclaimed)
		default:
			seen = max(seen, busy)
		}
	}
	return seen
}

// peek stands in for a session that has not read yet. Without it, a new channel
// would look busy for ever: its request to start may be among the unread bytes.
func (ch *channel) peek() {
	n, _ := ch.read(ch.firstByte[:])
	ch.peeked = n > 0
}

func (c *conn) overdraw() bool {
	if !c.overdrawn {
		select {
		case c.overdrafts <- struct{}{}:
			c.overdrawn = true
		default:
		}
	}
	return c.overdrawn
}

func (c *conn) repay() {
	if c.overdrawn {
		<-c.overdrafts
	}
	c.owed, c.overdrawn = 0, false
}

// discardUnread empties the queues that no session reads: the client's stderr,
// and input after its end. Honest clients never get here with either, so an idle
// session is spared the goroutines.
func (ch *channel) discardUnread() {
	discard := func(running *atomic.Bool, queue io.Reader) {
		if !running.Swap(true) {
			go func() {
				_, _ = io.Copy(io.Discard, queue)
				running.Store(false)
			}()
		}
	}
	discard(&ch.discardingStderr, ch.Stderr())
	if ch.inputOver.Load() {
		discard(&ch.discardingInput, ch.Channel)
	}
}
