package sshd

import (
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"
)

// x/crypto/ssh queues whatever a client sends: up to 2 MiB a channel, at 47
// bytes of memory for a one-byte packet. Metering the raw bytes bounds it all.
const (
	// allowance is what is read before the sessions must have caught up.
	allowance = 128 << 10
	// A session whose output waits for the client's window cannot catch up until
	// we read that far, behind up to a window of input. A few connections at a
	// time may overdraw by that much; the others wait, and may stall.
	overdraftLimit = 3 << 20
	maxOverdrafts  = 32
)

// A meter is used by the one goroutine that reads the connection, but for writes.
type meter struct {
	taken     int // since the sessions were last seen to have caught up
	granted   int // beyond the allowance
	overdrawn bool
	writes    calls
}

// calls counts entries to and returns from a function that has one caller at a time.
type calls struct{ count atomic.Uint64 }

func (c *calls) mark() { c.count.Add(1) }

// stuck reports whether a call that was under way at an earlier count still is.
func (c *calls) stuck(earlier uint64) bool { return earlier%2 == 1 && c.count.Load() == earlier }

func (c *conn) Read(p []byte) (n int, err error) {
	if c.taken >= allowance+c.granted {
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
	c.writes.mark()
	defer c.writes.mark()
	return c.Conn.Write(p)
}

// awaitSessions returns once more may be read.
func (c *conn) awaitSessions() error {
	for pause := 200 * time.Microsecond; !c.Closed(); pause = min(2*pause, 100*time.Millisecond) {
		switch caughtUp, needsWindow := c.observe(pause); {
		case caughtUp:
			c.repay()
			return nil
		case needsWindow && c.granted < overdraftLimit && c.overdraw():
			c.granted += allowance
			return nil
		}
	}
	return net.ErrClosed
}

// observe watches the connection for a moment. A session that spends all of it
// in one Read has nothing queued.
func (c *conn) observe(moment time.Duration) (caughtUp, needsWindow bool) {
	c.mu.Lock()
	channels := slices.DeleteFunc(slices.Clone(c.channels), func(ch *channel) bool { return !ch.accepted.Load() })
	c.mu.Unlock()
	var reads, writes [maxChannels]uint64
	for i, ch := range channels {
		ch.discardUnread()
		reads[i], writes[i] = ch.reads.count.Load(), ch.writes.count.Load()
	}
	socketWrites := c.writes.count.Load()
	time.Sleep(moment)
	if c.writes.stuck(socketWrites) { // replies pile up for a client that does not read
		return false, false
	}
	caughtUp = true
	for i, ch := range channels {
		caughtUp = caughtUp && (ch.reads.stuck(reads[i]) || ch.inputOver.Load())
		needsWindow = needsWindow || ch.writes.stuck(writes[i])
	}
	return caughtUp, needsWindow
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
	c.taken, c.granted, c.overdrawn = 0, 0, false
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
