// Package throttle keeps costly queries, such as long boards and exports, to a
// small share of one core for each address. Play is never throttled.
package throttle

import (
	"context"
	"io"
	"maps"
	"net/netip"
	"sync"
	"time"

	"guess.example.org/guess/server/peer"
)

const (
	// slowdown is how much time an address pays for each moment of work.
	slowdown = 7
	// burst is the work that an address which has rested gets at full speed. No
	// single stretch counts for more, since a longer one was mostly waiting.
	burst = 250 * time.Millisecond
	// leastRest spares the server many short sleeps.
	leastRest = 20 * time.Millisecond
	// sendingByte is the most work that it is to send a byte. The rest of a slow write is the client's.
	sendingByte = 10 * time.Nanosecond
)

// A Throttle holds what each address owes. The zero Throttle is ready, and a nil
// one holds nobody back.
type Throttle struct {
	mu       sync.Mutex
	accounts map[netip.Prefix]account
	swept    time.Time
}

type account struct {
	charged time.Time // up to when its work has been counted
	paid    time.Time // when it will have rested enough
	busy    time.Time // until when one of its jobs works alone
}

// A Job is one costly query under way.
type Job struct {
	throttle *Throttle
	ctx      context.Context
	group    netip.Prefix
	resumed  time.Time
}

// Begin waits while the address is over its share, or until ctx ends. The caller must End the job.
func (t *Throttle) Begin(ctx context.Context, addr netip.Addr) *Job {
	j := &Job{throttle: t, ctx: ctx, group: peer.Group(addr)}
	j.rest()
	j.resumed = time.Now()
	return j
}

// Write passes a part of the job's answer on, after any rest that is due. The
// time that the client takes to read it is not counted.
func (j *Job) Write(w io.Writer, p []byte) (int, error) {
	j.throttle.charge(j.group, j.resumed)
	j.rest()
	began := time.Now()
	n, err := w.Write(p)
	sending := min(time.Since(began), time.Duration(n)*sendingByte)
	j.resumed = time.Now().Add(-sending)
	return n, err
}

// End counts the last of the job's work, for the address's next job to wait for.
func (j *Job) End() { j.throttle.charge(j.group, j.resumed) }

func (j *Job) rest() {
	for wait := j.throttle.wait(j.group); wait > 0; wait = j.throttle.wait(j.group) {
		select {
		case <-time.After(max(wait, leastRest)):
		case <-j.ctx.Done():
			return
		}
	}
}

// wait is how long a job must rest before it asks again. Once an address has used
// much of its burst, its jobs work one at a time, or it would get a share of each core.
func (t *Throttle) wait(group netip.Prefix) time.Duration {
	if t == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	a, now := t.accounts[group], time.Now()
	switch {
	case a.paid.After(now):
		return a.paid.Sub(now)
	case a.busy.After(now):
		return leastRest
	case a.paid.After(now.Add(-slowdown * burst * 3 / 4)):
		a.busy = now.Add(burst)
		t.accounts[group] = a
	}
	return 0
}

// charge counts work that has gone on since a time.
func (t *Throttle) charge(group netip.Prefix, since time.Time) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	rested := now.Add(-slowdown * burst)
	if t.accounts == nil {
		t.accounts = map[netip.Prefix]account{}
	}
	if now.Sub(t.swept) > time.Minute {
		t.swept = now
		maps.DeleteFunc(t.accounts, func(_ netip.Prefix, a account) bool { return a.paid.Before(rested) })
	}
	// Jobs that overlap count once: a hall behind one address may all be waiting
	// for the same commit.
	a := t.accounts[group]
	work := min(now.Sub(since), now.Sub(a.charged), burst)
	if a.paid.Before(rested) {
		a.paid = rested
	}
	t.accounts[group] = account{paid: a.paid.Add(slowdown * work), charged: now}
}
