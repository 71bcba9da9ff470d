package sshd

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gossh "golang.org/x/crypto/ssh"
)

// A firehose is a client that sends without end, and reads nothing from its socket.
type firehose struct {
	gossh.Conn
	sent atomic.Int64
	gone atomic.Bool
	over chan struct{}
	shut atomic.Bool
}

const chunk = 4 << 10

func (f *firehose) Read([]byte) (int, error) {
	time.Sleep(50 * time.Microsecond)
	if f.Closed() {
		return 0, net.ErrClosed
	}
	f.sent.Add(chunk)
	return chunk, nil
}

func (f *firehose) Write([]byte) (int, error) {
	<-f.over
	return 0, net.ErrClosed
}

func (f *firehose) Close() error {
	if !f.shut.Swap(true) {
		close(f.over)
	}
	return nil
}

func (f *firehose) Closed() bool { return f.shut.Load() }

func (f *firehose) SendRequest(string, bool, []byte) (bool, []byte, error) {
	if f.gone.Load() {
		return false, nil, io.EOF
	}
	return false, nil, nil
}

// A fakeChannel has a byte to read for each one that a test gives it. Its window is shut.
type fakeChannel struct {
	gossh.Channel
	input  chan byte
	stderr *fakeChannel
	client *firehose
}

func (c *fakeChannel) Read(p []byte) (int, error) {
	select {
	case p[0] = <-c.input:
		return 1, nil
	case <-c.client.over:
		return 0, io.EOF
	}
}

func (c *fakeChannel) Write(p []byte) (int, error)                    { return c.client.Write(p) }
func (c *fakeChannel) Stderr() io.ReadWriter                          { return c.stderr }
func (c *fakeChannel) SendRequest(string, bool, []byte) (bool, error) { return false, nil }

// A rig is a meter that is read as x/crypto does, with one channel.
type rig struct {
	*firehose
	meter   *meter
	queue   *queue
	channel *fakeChannel
	ended   chan error
}

func newRig(t *testing.T, overdrafts chan struct{}, input string) *rig {
	r := &rig{firehose: &firehose{over: make(chan struct{})}, ended: make(chan error, 1)}
	r.meter = &meter{socket: r.firehose, overdrafts: overdrafts}
	r.channel = &fakeChannel{input: make(chan byte, 8), client: r.firehose}
	r.channel.stderr = &fakeChannel{input: make(chan byte, 8), client: r.firehose}
	for _, b := range []byte(input) {
		r.channel.input <- b
	}
	r.queue = r.meter.add(r.channel, r.firehose)
	r.queue.started.Store(true)
	go func() {
		var err error
		for err == nil {
			_, err = r.meter.Read(nil)
		}
		r.ended <- err
	}()
	t.Cleanup(func() {
		r.Close()
		time.Sleep(longestPause)
	})
	return r
}

// want fails unless the meter has read so much after a while.
func (r *rig) want(t *testing.T, least, most int64) {
	t.Helper()
	time.Sleep(3 * longestPause)
	if sent := r.sent.Load(); sent < least || sent > most {
		t.Fatalf("%d bytes were read, want %d to %d", sent, least, most)
	}
}

const unbounded = 1 << 40

func TestTheMeterWaitsForABusySessionAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, make(chan struct{}, 1), "abc")
		r.want(t, allowance, allowance)
		got := make([]byte, 3)
		if _, err := io.ReadFull(r.queue, got); err != nil || string(got) != "abc" {
			t.Fatalf("read %q, %v", got, err)
		}
		r.want(t, allowance, allowance)
		go io.Copy(io.Discard, r.queue) //nolint:errcheck // it ends with the test
		r.want(t, 2*overdraftLimit, unbounded)
	})
}

func TestTheMeterDoesNotWaitForAChannelWithNothingQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, nil, "")
		r.queue.started.Store(false)
		r.want(t, 2*overdraftLimit, unbounded)
	})
}

func TestTheMeterDiscardsWhatNoSessionReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, nil, "late")
		r.channel.stderr.input <- 'x'
		r.queue.inputOver.Store(true)
		r.want(t, 2*overdraftLimit, unbounded)
		if len(r.channel.input)+len(r.channel.stderr.input) > 0 {
			t.Error("input is still queued")
		}
	})
}

func TestOnlyAFewConnectionsOverdrawForTheirWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		overdrafts := make(chan struct{}, 1)
		first := newRig(t, overdrafts, "ab")
		go first.queue.Write(nil) //nolint:errcheck // it ends with the test
		first.want(t, overdraftLimit, overdraftLimit+allowance)
		second := newRig(t, overdrafts, "ab")
		go stderr{second.queue}.Write(nil) //nolint:errcheck // likewise
		second.want(t, allowance, allowance)
		first.Close()
		second.want(t, overdraftLimit, overdraftLimit+allowance)

		second.meter.consumed.Add(1 << 20)
		second.want(t, overdraftLimit+1<<20, overdraftLimit+1<<20+allowance)
		second.queue.inputOver.Store(true)
		second.want(t, 2*overdraftLimit, unbounded)
		if len(overdrafts) > 0 {
			t.Error("a connection that has caught up keeps its overdraft")
		}
	})
}

func TestTheMeterWaitsForAClientThatDoesNotReadItsSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replies, refusals := newRig(t, nil, ""), newRig(t, nil, "")
		go replies.meter.Write(nil) //nolint:errcheck // it ends with the test
		refusals.meter.refusing.Store(maxRefusing + 1)
		replies.want(t, allowance, allowance)
		refusals.want(t, 0, chunk)
		refusals.meter.refusing.Store(maxRefusing)
		refusals.want(t, 2*allowance, unbounded)
	})
}

func TestTheMeterEndsAConnectionThatCannotCatchUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, noSession, departed := time.Now(), newRig(t, nil, "x"), newRig(t, nil, "x")
		noSession.queue.started.Store(false)
		departed.gone.Store(true)
		if err := <-departed.ended; !errors.Is(err, net.ErrClosed) || time.Since(began) > time.Second+3*longestPause {
			t.Errorf("a client that has gone: %v after %v", err, time.Since(began))
		}
		if err := <-noSession.ended; !errors.Is(err, errUnclaimed) || time.Since(began).Truncate(time.Second) != claimTime {
			t.Errorf("input with no session: %v after %v", err, time.Since(began))
		}
	})
}
