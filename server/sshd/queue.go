package sshd

import (
	"io"
	"net"
	"sync"
	"sync/atomic"

	gossh "golang.org/x/crypto/ssh"
)

// calls counts entries to and returns from a function that has one caller at a time.
type calls struct {
	count   atomic.Uint32
	sampled uint32
}

func (c *calls) mark()   { c.count.Add(1) }
func (c *calls) sample() { c.sampled = c.count.Load() }

// stuck reports whether a call that was under way at the last sample still is.
func (c *calls) stuck() bool { return c.sampled%2 == 1 && c.count.Load() == c.sampled }

// A queue is a channel whose reads and writes the meter can watch.
type queue struct {
	gossh.Channel
	consumed *atomic.Int64

	reads, writes                     calls
	started, inputOver                atomic.Bool
	discardingStderr, discardingInput atomic.Bool
	firstRead                         sync.Once
	peeked                            []byte
}

func (q *queue) Read(p []byte) (int, error) {
	q.firstRead.Do(func() {}) // waits for a peek, or rules one out
	if len(q.peeked) > 0 {
		n := copy(p, q.peeked)
		q.peeked = q.peeked[n:]
		return n, nil
	}
	return q.read(p)
}

func (q *queue) read(p []byte) (int, error) {
	q.reads.mark()
	n, err := q.Channel.Read(p)
	q.reads.mark()
	q.consumed.Add(int64(n))
	if err != nil {
		q.inputOver.Store(true)
		// A lost connection reads as the end of input too. Only writing tells them apart.
		if _, lost := q.SendRequest(keepalive, false, nil); lost != nil {
			err = net.ErrClosed
		}
	}
	return n, err
}

// peek stands in for a session that has not read yet. Without it, a new channel
// would look busy for ever: its request to start may be among the unread bytes.
func (q *queue) peek() {
	first := make([]byte, 1)
	n, _ := q.read(first)
	q.peeked = first[:n]
}

func (q *queue) Write(p []byte) (int, error) { return q.write(q.Channel, p) }

func (q *queue) write(to io.Writer, p []byte) (int, error) {
	q.writes.mark()
	defer q.writes.mark()
	return to.Write(p)
}

type stderr struct{ queue *queue }

func (e stderr) Write(p []byte) (int, error) { return e.queue.write(e.queue.Stderr(), p) }

// sample begins an observation. It also empties what no session reads: the
// client's stderr, and input after its end. Doing that only here spares an
// ordinary session the goroutines.
func (q *queue) sample() {
	discard(q.Stderr(), &q.discardingStderr)
	if q.inputOver.Load() {
		discard(q.Channel, &q.discardingInput)
	}
	q.reads.sample()
	q.writes.sample()
	if q.reads.sampled == 0 {
		go q.firstRead.Do(q.peek)
	}
}

func discard(input io.Reader, running *atomic.Bool) {
	if !running.Swap(true) {
		go func() {
			_, _ = io.Copy(io.Discard, input)
			running.Store(false)
		}()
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

// backlog ends an observation. A channel that spent all of it in one read has nothing queued.
func (q *queue) backlog() backlog {
	switch {
	case q.reads.stuck() || q.inputOver.Load():
		return caughtUp
	case q.writes.stuck():
		return needsWindow
	case !q.started.Load() && q.reads.sampled == 2: // the peek has returned
		return unclaimed
	}
	return busy
}
