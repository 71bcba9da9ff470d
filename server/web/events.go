package web

import (
	"bytes"
	"fmt"
	"net/http"
	"sync"
	"time"

	"guess.example.org/guess/server/hub/rooms"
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
		return time.Since(f.at) >= heartbeat
	}
}

// A feed keeps a room's newest frame. Nothing queues for a slow watcher, who
// only misses the frames in between.
type feed struct {
	watchers int // guarded by the mutex of feeds

	mu     sync.Mutex
	newest *frame
}

func (f *feed) frame(room *rooms.Room) (*frame, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.newest == nil || f.newest.stale() {
		wall, at := newWall(room), time.Now()
		var html bytes.Buffer
		if err := templates.ExecuteTemplate(&html, "wall", wall); err != nil {
			return nil, err
		}
		lines := bytes.FieldsFunc(html.Bytes(), func(r rune) bool { return r == '\n' || r == '\r' })
		f.newest = &frame{wall.Status, at, bytes.Join(lines, []byte(" "))}
	}
	return f.newest, nil
}

// feeds are those of the rooms that are being watched.
type feeds struct {
	mu     sync.Mutex
	byRoom map[*rooms.Room]*feed
}

func (all *feeds) join(room *rooms.Room) *feed {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRoom[room] == nil {
		all.byRoom[room] = &feed{}
	}
	all.byRoom[room].watchers++
	return all.byRoom[room]
}

func (all *feeds) leave(room *rooms.Room) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byRoom[room].watchers--; all.byRoom[room].watchers == 0 {
		delete(all.byRoom, room)
	}
}

// roomEvents streams a room's wall as server-sent events, each complete in itself.
func (s *Site) roomEvents(w http.ResponseWriter, r request, room *rooms.Room) error {
	feed := s.feeds.join(room)
	defer s.feeds.leave(room)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	// Without chunks, a frame is one write.
	w.Header().Set("Transfer-Encoding", "identity")
	out, beat := http.NewResponseController(w), time.NewTimer(heartbeat)
	defer beat.Stop()
	for r.Method != http.MethodHead && room.Err() == nil && s.hub.CheckAddress(r.client.Addr()) == nil {
		frame, err := feed.frame(room)
		if err != nil {
			s.log.Error().Err(err).Msg("rendering a room")
			break
		}
		// Flush reports what any of these meets.
		_ = out.SetWriteDeadline(time.Now().Add(patience))
		fmt.Fprintf(w, "data: %d\ndata: %s\n\n", frame.left().Milliseconds(), frame.html)
		if out.Flush() != nil {
			break
		}
		beat.Reset(heartbeat - time.Since(frame.at))
		select {
		case <-frame.status.ForWatchers:
		case <-beat.C:
		case <-r.Context().Done():
			return nil
		}
	}
	return nil
}
