// Package hub is what sessions share: players, results, boards, rooms, who is
// online and who may do what. The database is the authority. What the hub keeps
// in memory is a copy that it can read again, or sessions of its own node.
//
// Lock order: first the mutexes that exist to share a database call (a table's
// and then tallying, the news', the health check's, Room.following), then the
// store's write turn, then any one of the rest, which are held only briefly.
package hub

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/store"
)

// patience is how long a player waits for storage before play goes on.
const patience = 1800 * time.Millisecond

// Config is what a hub needs.
type Config struct {
	Store   *store.Store
	Log     zerolog.Logger
	Metrics *metrics.Metrics
	// AdminsFile holds the admins' keys, if there are any.
	AdminsFile string
	Quotas     Quotas
}

// A Hub is one node's view of the whole server.
type Hub struct {
	store   *store.Store
	log     zerolog.Logger
	sampled zerolog.Logger
	metrics *metrics.Metrics

	node    string // new at each start
	visits  int64  // where this node's guests are numbered from
	counter atomic.Int64

	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	admins   adminKeys
	bans     atomic.Pointer[[]ban]
	boards   boards
	health   health
	news     newsReader
	presence presence
	quotas   quotaBook
	recorder recorder
	rooms    roomList
}

// New starts a hub. The caller closes the store, after the hub.
func New(config Config) (*Hub, error) {
	var random [16]byte
	rand.Read(random[:])
	h := &Hub{
		store: config.Store, log: config.Log, metrics: config.Metrics,
		sampled:  metrics.Sample(config.Log),
		node:     fmt.Sprintf("%x", random[:8]),
		visits:   -int64(binary.BigEndian.Uint64(random[8:])>>2) - 1,
		admins:   adminKeys{path: config.AdminsFile, log: config.Log},
		boards:   newBoards(),
		presence: presence{visitors: map[string]*Visitor{}},
		quotas:   quotaBook{limits: config.Quotas, used: map[usage]int{}},
		recorder: recorder{wake: make(chan struct{}, 1)},
		rooms:    roomList{loaded: map[string]*Room{}},
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.store.OnCommit = func(took time.Duration, err error) {
		h.metrics.CommitSeconds.Observe(took.Seconds())
		if err != nil {
			h.metrics.CommitFailures.Inc()
		}
	}
	err := h.admins.reload()
	if err == nil {
		h.news.last, err = h.store.LastNews()
	}
	if err == nil {
		err = h.loadBans()
	}
	if err != nil {
		return nil, err
	}
	h.startWorkers()
	return h, nil
}

// Close stores what is still queued, if it can, and stops the hub's work.
func (h *Hub) Close() {
	h.rooms.mu.Lock() // no room starts after this
	h.stop()
	h.rooms.mu.Unlock()
	h.workers.Wait()
	if h.store.Shared() {
		h.report("leaving the cluster", h.store.Append(func(tx store.Tx) error { return tx.DeleteNode(h.node) }))
	}
}

// Sampled is the log for what may recur without end.
func (h *Hub) Sampled() *zerolog.Logger { return &h.sampled }

// report logs a failure that no player is waiting on.
func (h *Hub) report(doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		h.sampled.Error().Err(err).Str("doing", doing).Msg("storage failed")
	}
}

// within gives up on work that outlasts patience, so that a database that hangs
// holds no game up. The work's own goroutine also spares the session's stack.
func within[T any](work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = unpanicked(func() (err error) {
			o.value, err = work()
			return err
		})
		done <- o
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(patience):
		var nothing T
		return nothing, errSlowStorage
	}
}

// unpanicked turns a panic into an error, so that it does not end the server.
func unpanicked(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// nudge wakes the goroutine that waits on wake, now or when it next looks.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
