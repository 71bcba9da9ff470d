package sshd

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	gossh "golang.org/x/crypto/ssh"
)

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

	shortestPause, longestPause = 200 * time.Microsecond, 100 * time.Millisecond
)

var errUnclaimed = errors.New("input with no session to take it")

// A meter bounds what x/crypto/ssh queues for a connection, by ceasing to read
// the socket until the sessions have caught up.
//
// The SSH window is no bound: it is 2 MiB a channel, and a one-byte packet takes
// 47 bytes of memory. A fixed cap on unread bytes deadlocks a piped program, whose
// window updates wait behind its input. x/crypto shows neither its queues nor
// the client's window, so the meter looks at which calls stay blocked.
type meter struct {
	socket interface {
		io.ReadWriteCloser
		Closed() bool
	}
	overdrafts chan struct{} // a semaphore that all connections share

	// For the one goroutine that reads.
	taken     int // of the allowance
	owed      int // from earlier allowances: at least what is still queued
	overdrawn bool

	consumed atomic.Int64 // by the sessions, and not yet taken off what is owed
	refusing atomic.Int32
	probing  atomic.Bool
	writes   calls

	mu     sync.Mutex
	client gossh.Conn
	queues []*queue
}

func (m *meter) add(channel gossh.Channel, client gossh.Conn) *queue {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := &queue{Channel: channel, consumed: &m.consumed}
	m.client, m.queues = client, append(m.queues, q)
	return q
}

func (m *meter) remove(q *queue) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queues = slices.DeleteFunc(m.queues, func(other *queue) bool { return other == q })
}

func (m *meter) Write(p []byte) (int, error) {
	m.writes.mark()
	defer m.writes.mark()
	return m.socket.Write(p)
}

func (m *meter) Read(p []byte) (n int, err error) {
	for pause := shortestPause; m.refusing.Load() > maxRefusing && !m.socket.Closed(); pause = min(2*pause, longestPause) {
		time.Sleep(pause)
	}
	if m.taken >= allowance {
		err = m.awaitSessions()
	}
	if err == nil {
		n, err = m.socket.Read(p)
	}
	m.taken += n
	if err != nil {
		m.repay()
	}
	return n, err
}

// awaitSessions returns once more may be read.
func (m *meter) awaitSessions() error {
	began := time.Now()
	for pause, probed := shortestPause, began; !m.socket.Closed(); pause = min(2*pause, longestPause) {
		if time.Since(probed) > time.Second && !m.probing.Swap(true) {
			probed = time.Now()
			go m.probe()
		}
		seen := m.observe(pause)
		m.owed = max(0, m.owed+m.taken-int(m.consumed.Swap(0)))
		m.taken = 0
		switch {
		case seen == caughtUp:
			m.repay()
			return nil
		case seen == needsWindow && m.owed < overdraftLimit && m.overdraw():
			return nil
		case seen == unclaimed && time.Since(began) > claimTime:
			return errUnclaimed
		}
	}
	return net.ErrClosed
}

// probe finds out by writing whether the client has gone, which a connection
// that is not being read would not show.
func (m *meter) probe() {
	defer m.probing.Store(false)
	m.mu.Lock()
	client := m.client
	m.mu.Unlock()
	if client == nil {
		return
	}
	if _, _, err := client.SendRequest(keepalive, false, nil); err != nil {
		m.socket.Close()
	}
}

// observe watches the connection for a moment, and returns its worst backlog.
func (m *meter) observe(moment time.Duration) (seen backlog) {
	m.mu.Lock()
	queues := slices.Clone(m.queues)
	m.mu.Unlock()
	m.writes.sample()
	for _, q := range queues {
		q.sample()
	}
	time.Sleep(moment)
	if m.writes.stuck() {
		return unread
	}
	for _, q := range queues {
		seen = max(seen, q.backlog())
	}
	return seen
}

func (m *meter) overdraw() bool {
	if !m.overdrawn {
		select {
		case m.overdrafts <- struct{}{}:
			m.overdrawn = true
		default:
		}
	}
	return m.overdrawn
}

func (m *meter) repay() {
	if m.overdrawn {
		<-m.overdrafts
	}
	m.owed, m.overdrawn = 0, false
}
