package sshd

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// A burst adds at least this many connections, and a quarter to those that
	// there were, so releasing memory after it costs each of them a bounded share.
	smallestBurst = 100
	burstOver     = 200 * time.Millisecond
)

// A memoryReleaser gives memory back once a burst of arrivals is over. A key exchange
// needs several times the heap and stack of the session that follows, and idle
// sessions allocate too little for Go to collect either.
type memoryReleaser struct {
	mu     sync.Mutex
	open   int
	before int // connections before the latest burst
	timer  *time.Timer
}

func (r *memoryReleaser) count(change int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open += change
	r.before = min(r.before, r.open)
	if change < 0 || r.open-r.before < max(smallestBurst, r.before/4) {
		return
	}
	if r.timer == nil {
		r.timer = time.AfterFunc(burstOver, r.release)
	}
	r.timer.Reset(burstOver)
}

func (r *memoryReleaser) release() {
	r.mu.Lock()
	r.before = r.open
	r.mu.Unlock()
	runtime.GC() // each collection only halves a stack that is too large
	debug.FreeOSMemory()
}
