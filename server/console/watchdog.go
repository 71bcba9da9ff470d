package console

import (
	"sync"
	"sync/atomic"
	"time"
)

// A watchdog ends sessions that send nothing or read nothing. Reads and writes
// only note the time: setting a timer for each would cost more than a guess.
type watchdog struct {
	idle, stall time.Duration

	waitingSince atomic.Int64 // zero unless input is due
	writingSince atomic.Int64 // zero unless a write is under way
	stallArmed   atomic.Bool
	stopped      atomic.Bool

	mu                    sync.Mutex
	idleTimer, stallTimer *time.Timer
}

var epoch = time.Now().Add(-time.Second)

// uptime is a monotonic clock that fits an atomic and is never zero.
func uptime() int64 { return int64(time.Since(epoch)) }

// age is the time since a noted uptime, or zero if none is noted.
func age(since *atomic.Int64) time.Duration {
	if noted := since.Load(); noted != 0 {
		return time.Duration(uptime() - noted)
	}
	return 0
}

// Watch ends the session once it has waited idle for input, or stall for the
// client to take output. Zero means no limit. Call it before any I/O.
func (c *Console) Watch(idle, stall time.Duration) {
	c.watchdog.idle, c.watchdog.stall = idle, stall
	if idle > 0 {
		c.checkIdle()
	}
}

func (c *Console) checkIdle() {
	w := &c.watchdog
	if left := w.idle - age(&w.waitingSince); left > 0 {
		w.schedule(&w.idleTimer, left, c.checkIdle)
	} else {
		c.end(ErrIdle)
	}
}

func (c *Console) watchWrite(write func()) {
	w := &c.watchdog
	w.writingSince.Store(uptime())
	if w.stall > 0 && !w.stallArmed.Swap(true) {
		w.schedule(&w.stallTimer, w.stall, c.checkStall)
	}
	write()
	w.writingSince.Store(0)
}

func (c *Console) checkStall() {
	w := &c.watchdog
	w.stallArmed.Store(false)
	blocked := age(&w.writingSince)
	switch {
	case blocked >= w.stall:
		c.cancel(ErrStalled)
		c.stream.Abort()
	case blocked > 0 && !w.stallArmed.Swap(true):
		w.schedule(&w.stallTimer, w.stall-blocked, c.checkStall)
	}
}

func (w *watchdog) schedule(timer **time.Timer, after time.Duration, check func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.stopped.Load() {
		*timer = time.AfterFunc(after, check)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped.Store(true)
	for _, timer := range []*time.Timer{w.idleTimer, w.stallTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
}
