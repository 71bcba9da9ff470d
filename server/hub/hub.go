// Package hub is what a visitor can do, and who may do it. It is the only way
// in for the terminal and the pages, and hands the work to its sub-packages.
//
// The database is the authority. What is kept in memory is a copy that can be read
// again, or sessions of this node. Mutexes that exist to share a database call are
// taken first, then the store's write turn, then any one of the others.
package hub

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/store"
)

var (
	errNoStorage    = refusal.New(refusal.Unavailable, "The server cannot reach its storage just now. Please try again soon.")
	errUnconfirmed  = refusal.New(refusal.Unconfirmed, "Storage failed just then, so that may have taken effect. Check before a retry.")
	errShuttingDown = refusal.New(refusal.Unavailable, "The server is shutting down. Goodbye!")
)

// Config is what a hub needs.
type Config struct {
	Store   *store.Store
	Log     zerolog.Logger
	Metrics *metrics.Metrics
	// Data is the folder in which games wait while storage fails.
	Data string
	// AdminsFile holds the admins' keys, if there are any.
	AdminsFile string
	Quotas     access.Quotas
	// Idle is the time without a move after which a resumable game is charged.
	Idle time.Duration
}

// A Hub is one node's view of the whole server.
type Hub struct {
	store   *store.Store
	log     zerolog.Logger
	sampled zerolog.Logger
	metrics *metrics.Metrics
	workers *worker.Group
	counter atomic.Int64 // numbers sessions and games

	admins     *access.Admins
	bans       *access.Bans
	limiter    *access.Limiter
	node       *cluster.Node
	presence   *cluster.Presence[*Visitor]
	players    *players.Registry
	recorder   *results.Recorder
	totals     *results.Totals
	resumables results.Resumables
	rooms      *rooms.List

	health struct {
		sync.Mutex
		checked time.Time
		err     error
	}
}

// New starts a hub. The caller closes the store, after the hub.
func New(config Config) (*Hub, error) {
	h := &Hub{store: config.Store, log: config.Log, sampled: metrics.Sample(config.Log), metrics: config.Metrics}
	h.workers = worker.NewGroup(h.sampled)
	h.store.OnCommit = func(took time.Duration, err error) {
		h.metrics.CommitSeconds.Observe(took.Seconds())
		if err != nil {
			h.metrics.CommitFailures.Inc()
		}
	}
	if err := h.start(config); err != nil {
		h.workers.Stop()
		return nil, err
	}
	return h, nil
}

func (h *Hub) start(config Config) (err error) {
	if h.admins, err = access.LoadAdmins(config.AdminsFile, h.log); err != nil {
		return err
	}
	if h.node, err = cluster.NewNode(h.store, h.workers); err != nil {
		return err
	}
	if h.bans, err = access.LoadBans(h.store, h.metrics); err != nil {
		return err
	}
	h.limiter = access.NewLimiter(config.Quotas, h.sampled, h.metrics)
	h.players = players.NewRegistry(h.store, h.node)
	h.presence = cluster.NewPresence[*Visitor](h.node)
	h.recorder, err = results.StartRecorder(results.RecorderConfig{
		Store: h.store, Workers: h.workers, Log: h.log, Metrics: h.metrics,
		Dir: config.Data, PlayerForKey: h.players.ForKey, Crowd: h.presence.Count,
	})
	if err != nil {
		return err
	}
	if h.totals, err = results.StartTotals(h.store, h.workers, h.recorder.Failing); err != nil {
		return err
	}
	h.rooms = rooms.NewList(rooms.Config{Store: h.store, Node: h.node, Workers: h.workers, Log: h.log, Online: h.presence.Online})
	h.resumables = results.NewResumables(h.store)
	h.subscribe()
	h.node.Start()

	h.workers.Every(time.Hour, "housekeeping", func() error {
		h.limiter.Reset()
		return h.store.Prune(h.workers.Context(), h.store.Now())
	})
	idle := cmp.Or(config.Idle, 24*time.Hour) // even without a limit, a daily must end
	h.workers.Every(min(idle/2, time.Minute), "charging idle games", func() error { return h.resumables.Expire(idle) })
	if config.AdminsFile != "" { // so that the log tells of a bad line at once
		h.workers.Every(time.Second, "reading the admins file", func() error {
			h.admins.Refresh()
			return nil
		})
	}
	return nil
}

// Dismiss ends every session and admits no more. The channel closes once they
// have all left, each with its open game recorded.
func (h *Hub) Dismiss() <-chan struct{} {
	empty := h.presence.Close()
	for _, v := range h.presence.Members() {
		v.client.End("shutdown", errShuttingDown.Text)
	}
	return empty
}

// Close stores what is still queued, if it can, and stops the hub's work.
func (h *Hub) Close() {
	h.workers.Stop()
	h.workers.Report("leaving the cluster", h.presence.Withdraw())
}

// SecureGames is the last step of a stop, whether or not Close has returned. It
// fails if games are lost, being neither in the database nor in the data folder.
func (h *Hub) SecureGames() error { return h.recorder.Secure() }

// Healthy reports whether results can be stored. It tries a write, at most once a second.
func (h *Hub) Healthy() bool {
	if h.recorder.Failing() || h.rooms.Failing() {
		return false
	}
	h.health.Lock()
	defer h.health.Unlock()
	if time.Since(h.health.checked) > time.Second {
		_, h.health.err = worker.WithTimeout(func() (struct{}, error) { return struct{}{}, h.store.Probe() })
		h.health.checked = time.Now()
		h.workers.Report("checking health", h.health.err)
	}
	return h.health.err == nil
}

// Sampled is the log for what may recur without end.
func (h *Hub) Sampled() *zerolog.Logger { return &h.sampled }

// Explain turns any error of the hub into a refusal that is safe to show. Failed
// reports that there is more to it, which the caller should log.
func Explain(err error) (refused refusal.Error, failed bool) {
	if refused, ok := errors.AsType[refusal.Error](err); ok {
		return refused, false
	}
	if rule, ok := errors.AsType[tournament.Refusal](err); ok {
		return refusal.Error{Code: refusal.Conflict, Text: rule.Error()}, false
	}
	if errors.Is(err, store.ErrUnknownOutcome) {
		return errUnconfirmed, true
	}
	return errNoStorage, true
}

// CheckAddress refuses an address that is banned.
func (h *Hub) CheckAddress(addr netip.Addr) error { return h.bans.CheckAddress(addr) }

// Find returns a player's name as it is spelled.
func (h *Hub) Find(typed string) (string, error) {
	player, err := players.Find(h.store.Reader, typed)
	return player.Name, err
}

// Who lists the sessions on all nodes, players first, without their addresses.
func (h *Hub) Who() ([]cluster.Session, error) {
	sessions, err := h.presence.Sessions()
	for i := range sessions {
		sessions[i].Peer = ""
	}
	return sessions, err
}

// WatchRoom opens a room for an onlooker who is no visitor. The caller must Close it.
func (h *Hub) WatchRoom(ctx context.Context, addr netip.Addr, code string) (*rooms.Room, error) {
	return h.openRoom(ctx, &access.Attempts{Addr: addr}, code)
}

// openRoom is slow to refuse a wrong code.
func (h *Hub) openRoom(ctx context.Context, attempts *access.Attempts, code string) (room *rooms.Room, err error) {
	err = h.limiter.TryCode(ctx, attempts, refusal.NoSuchRoom, func() (err error) {
		room, err = h.rooms.Open(code)
		return err
	})
	return room, err
}
