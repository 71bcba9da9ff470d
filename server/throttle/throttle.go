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
	if t != nil {
		t.mu.Lock()
		paid := t.accounts[j.group].paid
		t.mu.Unlock()
		j.rest(time.Until(paid))
	}
	j.resumed = time.Now()
	return j
}

// Write passes a part of the job's answer on, after any rest that is due. The
// time that the client takes to read it is not counted.
func (j *Job) Write(w io.Writer, p []byte) (int, error) {
	j.rest(j.throttle.charge(j.group, j.resumed))
	defer func() { j.resumed = time.Now() }()
	return w.Write(p)
}

// End counts the last of the job's work, for the address's next job to wait for.
func (j *Job) End() { j.throttle.charge(j.group, j.resumed) }

func (j *Job) rest(owed time.Duration) {
	if owed > 0 {
		select {
		case <-time.After(max(owed, leastRest)):
		case <-j.ctx.Done():
		}
	}
}

// charge counts work that has gone on since a time, and returns the rest that is due.
func (t *Throttle) charge(group netip.Prefix, since time.Time) time.Duration {
	if t == nil {
		return 0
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
	a.paid, a.charged = a.paid.Add(slowdown*work), now
	t.accounts[group] = a
	return a.paid.Sub(now)
}
