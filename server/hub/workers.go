package hub

import (
	"errors"
	"sync"
	"time"

	"guess.example.org/guess/server/store"
)

func (h *Hub) startWorkers() {
	h.workers.Go(h.record)
	h.every(time.Hour, "housekeeping", h.keepHouse)
	if h.admins.path != "" {
		h.every(time.Second, "reading the admins file", func() error {
			h.admins.refresh()
			return nil
		})
	}
	if h.store.Shared() {
		h.every(time.Second, "listening to the other nodes", func() error { return h.store.Listen(h.ctx, h.heard) })
		h.every(time.Second, "keeping up with the other nodes", func() error {
			return errors.Join(h.store.SetClock(), h.readNews(), h.adoptRooms())
		})
		h.every(presenceInterval, "listing this node's sessions", h.publishPresence)
	}
}

// every does work now, and again after each rest, until the hub closes.
func (h *Hub) every(rest time.Duration, doing string, work func() error) {
	h.workers.Go(func() {
		for again := true; again; again = sleep(h.ctx, rest) {
			h.report(doing, unpanicked(work))
		}
	})
}

func (h *Hub) keepHouse() error {
	h.quotas.reset()
	return errors.Join(
		h.store.Append(func(tx store.Tx) error { return errors.Join(tx.Tally(), tx.Prune(h.store.Now())) }),
		h.expireRooms(),
	)
}

type health struct {
	mu      sync.Mutex
	checked time.Time
	err     error
}

// Healthy reports whether results can be stored. It tries a write, at most once a second.
func (h *Hub) Healthy() bool {
	if h.recorder.failing.Load() {
		return false
	}
	h.health.mu.Lock()
	defer h.health.mu.Unlock()
	if time.Since(h.health.checked) > time.Second {
		_, h.health.err = within(func() (struct{}, error) { return struct{}{}, h.store.Probe() })
		h.health.checked = time.Now()
		h.report("checking health", h.health.err)
	}
	return h.health.err == nil
}
