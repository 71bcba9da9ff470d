package console

import (
	"math"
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
	w := &c.watchdog
	w.idle, w.stall = idle, stall
	w.idleTimer = time.AfterFunc(math.MaxInt64, c.checkIdle)
	w.stallTimer = time.AfterFunc(math.MaxInt64, c.checkStall)
	if idle > 0 {
		w.idleTimer.Reset(idle)
	}
}

func (c *Console) checkIdle() {
	w := &c.watchdog
	left := w.idle - age(&w.waitingSince)
	if left <= 0 {
		c.end(ErrIdle)
	} else if !w.stopped.Load() {
		w.idleTimer.Reset(left)
	}
}

func (c *Console) watchWrite(write func()) {
	w := &c.watchdog
	w.writingSince.Store(uptime())
	if w.stall > 0 && !w.stallArmed.Swap(true) {
		w.stallTimer.Reset(w.stall)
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
		w.stallTimer.Reset(w.stall - blocked)
	}
}

func (w *watchdog) stop() {
	w.stopped.Store(true)
	if w.idleTimer != nil {
		w.idleTimer.Stop()
		w.stallTimer.Stop()
	}
}
