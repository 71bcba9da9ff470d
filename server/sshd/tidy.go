package sshd

import (
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// A rush adds at least this many connections, and a quarter to those that
	// there were, so tidying after it costs each of them a bounded share.
	smallestRush = 100
	rushOver     = 200 * time.Millisecond
)

// A tidier gives memory back once a rush of arrivals is over. A key exchange
// needs several times the heap and stack of the session that follows, and idle
// sessions allocate too little for Go to collect either.
type tidier struct {
	mu    sync.Mutex
	open  int
	calm  int // connections before the latest rush
	timer *time.Timer
}

func (t *tidier) count(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open += change
	t.calm = min(t.calm, t.open)
	if change < 0 || t.open-t.calm < max(smallestRush, t.calm/4) {
		return
	}
	if t.timer == nil {
		t.timer = time.AfterFunc(rushOver, t.tidy)
	}
	t.timer.Reset(rushOver)
}

func (t *tidier) tidy() {
	t.mu.Lock()
	t.calm = t.open
	t.mu.Unlock()
	runtime.GC() // each collection only halves a stack that is too large
	debug.FreeOSMemory()
}
