package gate

import (
	"runtime"
	"runtime/debug"
	"time"
)

const (
	// A rush adds at least this many connections, and a quarter to those that
	// there were, so tidying after it costs each of them a bounded share.
	smallestRush = 100
	rushOver     = 200 * time.Millisecond
)

// noteArrival sets a tidying for when a rush of arrivals is over.
func (g *Gate) noteArrival() {
	g.calm = min(g.calm, len(g.open))
	if len(g.open)-g.calm < max(smallestRush, g.calm/4) {
		return
	}
	if g.tidying == nil {
		g.tidying = time.AfterFunc(rushOver, g.tidy)
	}
	g.tidying.Reset(rushOver)
}

// tidy gives memory back. A key exchange needs several times the heap and stack
// of the session that follows, and idle sessions allocate too little for Go to
// collect either. Each collection halves the stacks that are too large.
func (g *Gate) tidy() {
	g.mu.Lock()
	g.calm = len(g.open)
	g.mu.Unlock()
	runtime.GC()
	debug.FreeOSMemory()
}
