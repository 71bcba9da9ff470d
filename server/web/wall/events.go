package wall

import (
	"sync"
	"time"

	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/web/page"
)

// A frame is a room's wall at one moment, rendered once for all its watchers.
type frame struct {
	status rooms.Status
	at     time.Time
	html   []byte // on one line
}

// left is the room's clock by now.
func (f *frame) left() time.Duration {
	if !f.status.Running() {
		return f.status.Left
	}
	return max(f.status.Left-time.Since(f.at), 0)
}

func (f *frame) stale() bool {
	select {
	case <-f.status.ForWatchers:
		return true
	default:
		return time.Since(f.at) >= page.Heartbeat
	}
}

// A feed keeps a room's newest frame. Nothing queues for a slow watcher, who
// only misses the frames in between.
type feed struct {
	watchers int // guarded by the mutex of Feeds

	mu     sync.Mutex
	newest *frame
}

func (f *feed) frame(room *rooms.Room) (*frame, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.newest == nil || f.newest.stale() {
		wall, at := newWall(room), time.Now()
		html, err := page.OneLine(wallPage, "live", wall)
		if err != nil {
			return nil, err
		}
		f.newest = &frame{wall.Status, at, html}
	}
	return f.newest, nil
}

// Feeds are those of the rooms that are being watched.
type Feeds struct {
	mu     sync.Mutex
	byRoom map[*rooms.Room]*feed
}

// NewFeeds returns none.
func NewFeeds() *Feeds { return &Feeds{byRoom: map[*rooms.Room]*feed{}} }

func (all *Feeds) join(room *rooms.Room) *feed {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRoom[room] == nil {
		all.byRoom[room] = &feed{}
	}
	all.byRoom[room].watchers++
	return all.byRoom[room]
}

func (all *Feeds) leave(room *rooms.Room) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byRoom[room].watchers--
	if all.byRoom[room].watchers == 0 {
		delete(all.byRoom, room)
	}
}

// Events streams a room's wall as server-sent events, each complete in itself.
func (all *Feeds) Events(r *page.Request, room *rooms.Room) error {
	feed := all.join(room)
	defer all.leave(room)
	beat := time.NewTimer(page.Heartbeat)
	defer beat.Stop()
	for room.Err() == nil && r.Hub.CheckAddress(r.Client.Addr()) == nil {
		frame, err := feed.frame(room)
		if err != nil {
			r.Hub.Sampled().Error().Err(err).Msg("rendering a room")
			break
		}
		if !r.SendEvent(frame.left(), frame.html) {
			break
		}
		beat.Reset(page.Heartbeat - time.Since(frame.at))
		select {
		case <-frame.status.ForWatchers:
		case <-beat.C:
		case <-r.Context().Done():
			return nil
		}
	}
	return nil
}
