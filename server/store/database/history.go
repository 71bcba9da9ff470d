package database

import (
	"sync"
	"sync/atomic"
)

// A history notices when a shared database may have gone back in time.
type history struct {
	writer     string // this node's row in the writers table
	generation atomic.Int64
	commits    atomic.Int64 // of this node's, that the database is known to have

	mu       sync.Mutex
	instance string
}

// observe takes what the database says of itself: which instance it is, and
// whether it lacks commits of this node. Another instance may lack those of any node.
func (h *history) observe(instance string, behind bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if behind || (h.instance != "" && h.instance != instance) {
		h.generation.Add(1)
		h.commits.Store(0)
	}
	h.instance = instance
}

// Generation goes up when the database may be behind what this node has seen or
// written, as after a failover or a restore. It does so before any write runs on
// that database, and at SetClock. What was read before must then be read again.
func (db *DB) Generation() int64 {
	if !db.Shared() {
		return 0
	}
	return db.postgres.history.generation.Load()
}
