package hub

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store"
)

const (
	// maxUnsaved bounds the games that wait for storage to come back.
	maxUnsaved = 50_000
	maxBatch   = 2000
	retryTime  = 250 * time.Millisecond
	// tallyAfter bounds the games that a read of totals has to add by itself.
	tallyAfter = 4096

	errNotSaved  Refusal = "Your result could not be saved: storage has been failing for too long."
	errOverQuota Refusal = "Your address is over its hourly limit, so that game was practice: not stored."
)

// spacing keeps commits apart by a little for each of a crowd, so that its
// players share them. A lone player never notices.
func spacing(crowd int) time.Duration { return time.Duration(min(crowd, 1000)) * 40 * time.Microsecond }

// A recorder stores games in batches: whatever has queued since the last commit.
type recorder struct {
	wake    chan struct{}
	failing atomic.Bool

	mu      sync.Mutex
	queue   []unsavedGame // a game leaves it only once it is stored
	receipt *receipt      // for the games that the next attempt will be the first to cover
}

type unsavedGame struct {
	store.Game
	// newKey is set if the game's player is still to be made, or to be found.
	newKey *Visitor
}

// A receipt tells the players of one batch whether it was stored in time.
type receipt struct {
	once  sync.Once
	done  chan struct{}
	timer *time.Timer
	saved bool
}

func (r *receipt) give(saved bool) {
	r.once.Do(func() {
		r.saved = saved
		close(r.done)
	})
}

// Record stores a game, and returns once it is on disk. If that takes too long
// it returns ErrNotSavedYet and keeps trying. Cut says that the server ended it.
func (v *Visitor) Record(result game.Result, cut bool) error {
	h, id := v.hub, v.current()
	g := unsavedGame{Game: store.NewGame(fmt.Sprintf("%s%010x", h.node, h.counter.Add(1)), v.owner(), result, cut, h.store.Now())}
	if id.proof == byKey && id.player.ID == store.Nobody {
		g.newKey = v
	}
	// While storage fails every key looks new, so it counts once, not once a game.
	v.keyCounted = v.keyCounted || (g.newKey != nil && h.allow(v.asker.Addr, newPlayers))
	if (g.newKey != nil && !v.keyCounted) || !h.allow(v.asker.Addr, storedGames) {
		return errOverQuota
	}
	v.played = v.played || v.Guest()
	receipt := h.recorder.add(g)
	if receipt == nil {
		h.metrics.Refused("unsaved_games")
		return errNotSaved
	}
	if <-receipt.done; !receipt.saved {
		return ErrNotSavedYet
	}
	v.savedAt = time.Now()
	return nil
}

// add returns nil if the queue is full.
func (r *recorder) add(g unsavedGame) *receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) >= maxUnsaved {
		return nil
	}
	r.queue = append(r.queue, g)
	if r.receipt == nil {
		next := &receipt{done: make(chan struct{})}
		next.timer = time.AfterFunc(patience, func() { r.expire(next) })
		r.receipt = next
		nudge(r.wake)
	}
	return r.receipt
}

func (r *recorder) expire(late *receipt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.receipt == late {
		r.receipt = nil
	}
	late.give(false)
}

// record is the goroutine that empties the queue.
func (h *Hub) record() {
	r, untallied, lastCommit := &h.recorder, 0, time.Time{}
	for h.ctx.Err() == nil {
		if r.failing.Load() {
			sleep(h.ctx, retryTime)
		} else {
			select {
			case <-r.wake:
			case <-h.ctx.Done():
			}
		}
		time.Sleep(spacing(h.presence.count()) - time.Since(lastCommit))
		lastCommit = time.Now()
		if untallied += h.saveQueue(); untallied >= tallyAfter {
			untallied = 0
			h.report("adding up totals", h.store.Append(store.Tx.Tally))
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) > 0 {
		h.log.Error().Int("games", len(r.queue)).Msg("stopping with games that could not be stored")
	}
}

// saveQueue makes one attempt at all that is queued, and counts what it stored.
func (h *Hub) saveQueue() (saved int) {
	r := &h.recorder
	r.mu.Lock()
	games, receipt := r.queue, r.receipt
	r.receipt = nil
	r.mu.Unlock()

	var err error
	for batch := range slices.Chunk(games, maxBatch) {
		if err = unpanicked(func() error { return h.save(batch) }); err != nil {
			break
		}
		saved += len(batch)
	}

	r.mu.Lock()
	r.queue = slices.Delete(r.queue, 0, saved)
	r.mu.Unlock()
	h.metrics.UnsavedGames.Set(float64(len(games) - saved))
	if wasFailing := r.failing.Swap(err != nil); wasFailing && err == nil {
		h.log.Info().Int("games", saved).Msg("storage works again")
	}
	h.report("saving games", err)
	if receipt != nil {
		receipt.timer.Stop()
		receipt.give(err == nil)
	}
	return saved
}

func (h *Hub) save(batch []unsavedGame) error {
	games := make([]store.Game, len(batch))
	found := map[*Visitor]store.Player{}
	err := h.store.Append(func(tx store.Tx) error {
		for i, g := range batch {
			if games[i] = g.Game; g.newKey == nil {
				continue
			}
			player, err := h.playerForKey(tx, g.newKey.Key, g.newKey.User)
			if err != nil {
				return err
			}
			games[i].Owner, found[g.newKey] = player.ID, player
		}
		return tx.AddGames(games)
	})
	if err != nil {
		return err
	}
	for v, player := range found {
		v.confirm(identity{secret: v.Key}, player)
	}
	return nil
}
