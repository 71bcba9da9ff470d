package results

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

const (
	// maxUnsaved bounds the games that wait for storage to come back.
	maxUnsaved = 50_000
	maxBatch   = 2000
)

// What Record says of a game that is not in the database.
var (
	ErrNotSavedYet = refusal.New(refusal.Unconfirmed, "Your result is not saved yet: storage is failing. The server keeps trying.")
	ErrAtRisk      = refusal.New(refusal.Unconfirmed, "Your result is not saved, and is lost if the server stops: its disk is failing.")
	ErrLost        = refusal.New(refusal.Unavailable, "Your result could not be saved: storage has been failing for too long.")
)

// An Entry is a game to store. Its JSON is the format of the spool files.
type Entry struct {
	Game scores.Game `json:"game"`
	// Key is set if the game belongs to the player of this SSH key, who may have
	// to be made first, and named after User.
	Key  string `json:"key,omitempty"`
	User string `json:"user,omitempty"`
}

// A pending is an entry in the queue.
type pending struct {
	Entry
	outcome chan error // takes that of the first attempt
	spooled bool       // guarded by the recorder's mutex, as is stored
	stored  bool
}

// RecorderConfig is what a recorder needs.
type RecorderConfig struct {
	Store   *store.Store
	Workers *worker.Group
	Log     zerolog.Logger
	Metrics *metrics.Metrics
	// Dir is the folder in which games wait while storage fails.
	Dir string
	// PlayerForKey finds or makes a key's player.
	PlayerForKey func(key, user string) (store.Player, error)
	// Crowd counts the sessions that may share a commit.
	Crowd func() int
}

// A Recorder stores games in batches: whatever has queued since the last commit.
// Games that storage does not take in time are also written to a spool file.
type Recorder struct {
	config  RecorderConfig
	wake    chan struct{}
	failing atomic.Bool

	spooling sync.Mutex // guards spool, and is taken before mu
	spool    spool

	mu         sync.Mutex
	queue      []*pending // a game leaves it only once it is stored
	maxUnsaved int
	dropped    int
}

// StartRecorder returns a running recorder, which begins with the games that an earlier one left.
func StartRecorder(config RecorderConfig) (*Recorder, error) {
	r := &Recorder{config: config, wake: make(chan struct{}, 1), spool: spool{dir: config.Dir}, maxUnsaved: maxUnsaved}
	left, err := r.spool.load()
	if err != nil {
		return nil, fmt.Errorf("cannot read the unsaved games: %w", err)
	}
	for _, entry := range left {
		r.queue = append(r.queue, &pending{Entry: entry, spooled: true})
	}
	if len(left) > 0 {
		config.Log.Info().Int("games", len(left)).Msg("storing the games that were left unsaved")
		r.saveQueue()
	}
	config.Workers.Go(r.run)
	return r, nil
}

// Failing reports whether the last attempt to store games failed.
func (r *Recorder) Failing() bool { return r.failing.Load() }

// Record returns once a game is on disk: in the database, or else, with
// ErrNotSavedYet, in the spool.
func (r *Recorder) Record(entry Entry) error {
	p := &pending{Entry: entry, outcome: make(chan error, 1)}
	if !r.enqueue(p) {
		r.config.Metrics.Refused("unsaved_games")
		return ErrLost
	}
	timeout := time.NewTimer(worker.StorageTimeout)
	defer timeout.Stop()
	select {
	case err := <-p.outcome:
		if err == nil {
			return nil
		}
	case <-timeout.C:
	}
	if err := r.spoolQueue(); err != nil {
		r.config.Workers.Report("writing unsaved games to the data folder", err)
		return ErrAtRisk
	}
	return ErrNotSavedYet
}

func (r *Recorder) enqueue(p *pending) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) >= r.maxUnsaved {
		r.dropped++
		return false
	}
	r.queue = append(r.queue, p)
	r.config.Metrics.UnsavedGames.Set(float64(len(r.queue)))
	worker.Wake(r.wake)
	return true
}

// Secure is for a server that stops. It makes sure that all queued games are in
// the spool, without waiting for the database, and says how many games are lost.
func (r *Recorder) Secure() error {
	err := r.spoolQueue()
	r.mu.Lock()
	defer r.mu.Unlock()
	if lost := len(r.unspooled()); err != nil && lost > 0 {
		return fmt.Errorf("games lost: %d; neither the database nor the data folder took them: %w", lost+r.dropped, err)
	}
	if r.dropped > 0 {
		return fmt.Errorf("games lost: %d; storage failed for longer than the queue lasted", r.dropped)
	}
	if len(r.queue) > 0 {
		r.config.Log.Warn().Int("games", len(r.queue)).Msg("unsaved games stay in the data folder until the next start")
	}
	return nil
}

func (r *Recorder) unspooled() []*pending {
	return slices.DeleteFunc(slices.Clone(r.queue), func(p *pending) bool { return p.spooled })
}

// spoolQueue writes the queued games that are in no spool file yet. Those who
// call it together share one file.
func (r *Recorder) spoolQueue() error {
	r.spooling.Lock()
	defer r.spooling.Unlock()
	r.mu.Lock()
	waiting := r.unspooled()
	r.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	entries := make([]Entry, len(waiting))
	for i, p := range waiting {
		entries[i] = p.Entry
	}
	if err := r.spool.write(entries); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range waiting {
		p.spooled = true
	}
	return nil
}

// clearSpool deletes the spool files once all of their games are stored.
func (r *Recorder) clearSpool() error {
	r.spooling.Lock()
	defer r.spooling.Unlock()
	r.mu.Lock()
	needed := slices.ContainsFunc(r.queue, func(p *pending) bool { return p.spooled })
	r.mu.Unlock()
	if needed {
		return nil
	}
	return r.spool.clear()
}

// run empties the queue until the workers stop, and then once more.
func (r *Recorder) run() {
	ctx, lastCommit := r.config.Workers.Context(), time.Time{}
	for ctx.Err() == nil {
		if r.failing.Load() {
			worker.Sleep(ctx, worker.RetryDelay)
		} else {
			select {
			case <-r.wake:
			case <-ctx.Done():
			}
		}
		time.Sleep(worker.CommitSpacing(r.config.Crowd()) - time.Since(lastCommit))
		lastCommit = time.Now()
		r.saveQueue()
	}
	r.saveQueue()
}

// saveQueue makes one attempt at all that is queued.
func (r *Recorder) saveQueue() {
	r.mu.Lock()
	queued := slices.Clone(r.queue)
	r.mu.Unlock()
	if len(queued) == 0 {
		return
	}
	var err error
	stored := 0
	for batch := range slices.Chunk(queued, maxBatch) {
		count, failure := r.save(batch)
		stored += count
		err = errors.Join(err, failure)
		if count == 0 {
			break
		}
	}
	wasFailing := r.failing.Swap(err != nil)
	if wasFailing && err == nil {
		r.config.Log.Info().Int("games", stored).Msg("storage works again")
	}
	r.config.Workers.Report("saving games", err)
	r.finish(queued, err)
	r.config.Workers.Report("deleting the files of unsaved games", r.clearSpool())
}

// finish takes the stored games off the queue, and answers all of an attempt's players.
func (r *Recorder) finish(attempted []*pending, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = slices.DeleteFunc(r.queue, func(p *pending) bool { return p.stored })
	r.config.Metrics.UnsavedGames.Set(float64(len(r.queue)))
	for _, p := range attempted {
		outcome := failure
		if p.stored {
			outcome = nil
		}
		select {
		case p.outcome <- outcome:
		default:
		}
	}
}

// save stores the games of a batch whose owners are known. A key whose player
// cannot be made holds up no game but its own.
func (r *Recorder) save(batch []*pending) (stored int, err error) {
	owners, ownersErr := r.findOwners(batch)
	var ready []*pending
	games := make([]scores.Game, 0, len(batch))
	for _, p := range batch {
		g := p.Game
		if p.Key != "" {
			g.Owner = owners[p.Key]
		}
		if g.Owner != store.Nobody {
			ready, games = append(ready, p), append(games, g)
		}
	}
	if len(games) == 0 {
		return 0, ownersErr
	}
	if err := r.config.Store.Write(func(tx store.Tx) error { return tx.AddGames(games) }); err != nil {
		return 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range ready {
		p.stored = true
	}
	return len(ready), ownersErr
}

// findOwners asks for all keys at once, so that their writes share a commit.
func (r *Recorder) findOwners(batch []*pending) (owners map[string]int64, err error) {
	users := map[string]string{}
	for _, p := range batch {
		if p.Key != "" {
			users[p.Key] = p.User
		}
	}
	owners = map[string]int64{}
	var asking sync.WaitGroup
	var mu sync.Mutex
	for key, user := range users {
		asking.Go(func() {
			player, failure := r.config.PlayerForKey(key, user)
			mu.Lock()
			defer mu.Unlock()
			if failure != nil {
				err = failure
				return
			}
			owners[key] = player.ID
		})
	}
	asking.Wait()
	return owners, err
}
