package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guess.example.org/guess/server/store"
)

const (
	presenceInterval = 500 * time.Millisecond
	// nodeSilence is how long a node may be unheard before its sessions count as gone.
	nodeSilence = 3 * time.Second

	errShuttingDown Refusal = "The server is shutting down. Goodbye!"
)

// presence is this node's sessions.
type presence struct {
	changed atomic.Bool // since the other nodes were last told
	present sync.WaitGroup

	mu       sync.Mutex
	visitors map[string]*Visitor
	closed   bool
}

// A Session is somebody who is online, on any node.
type Session struct {
	ID        string    `json:"id"`
	Name      string    `json:"name,omitempty"`
	Activity  string    `json:"activity"`
	Transport string    `json:"transport"`
	Peer      string    `json:"peer,omitempty"`
	Since     time.Time `json:"since"`
}

func (p *presence) add(v *Visitor) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errShuttingDown
	}
	p.visitors[v.ID] = v
	p.present.Add(1)
	p.changed.Store(true)
	return nil
}

func (p *presence) remove(v *Visitor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.visitors, v.ID)
	p.present.Done()
	p.changed.Store(true)
}

func (p *presence) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.visitors)
}

func (p *presence) all() []*Visitor {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.visitors))
}

func (p *presence) sessions() []Session {
	visitors := p.all()
	sessions := make([]Session, len(visitors))
	for i, v := range visitors {
		v.mu.Lock()
		sessions[i] = Session{v.ID, v.identity.player.Name, v.activity, v.Transport, v.Peer.Addr().String(), v.since}
		v.mu.Unlock()
	}
	return sessions
}

// Dismiss ends every session and admits no more. The channel closes once they
// have all left, each with its open game queued for storing.
func (h *Hub) Dismiss() <-chan struct{} {
	h.presence.mu.Lock()
	h.presence.closed = true
	h.presence.mu.Unlock()
	for _, v := range h.presence.all() {
		v.client.End("shutdown", errShuttingDown.Error())
	}
	gone := make(chan struct{})
	go func() {
		h.presence.present.Wait()
		close(gone)
	}()
	return gone
}

// Who lists the sessions on all nodes, players first, without their addresses.
func (h *Hub) Who() ([]Session, error) {
	sessions, err := h.sessions()
	for i := range sessions {
		sessions[i].Peer = ""
	}
	return sessions, err
}

func (h *Hub) sessions() ([]Session, error) {
	sessions := h.presence.sessions()
	if h.store.Shared() {
		lists, err := h.store.SessionsElsewhere(h.node, h.store.Now().Add(-nodeSilence))
		if err != nil {
			return nil, err
		}
		for _, list := range lists {
			var theirs []Session
			if err := json.Unmarshal(list, &theirs); err != nil {
				return nil, err
			}
			sessions = append(sessions, theirs...)
		}
	}
	behind := time.Since(h.store.Now()) // callers reckon by this machine's clock
	for i := range sessions {
		sessions[i].Since = sessions[i].Since.Add(behind)
	}
	slices.SortFunc(sessions, func(a, b Session) int {
		return cmp.Or(min(len(b.Name), 1)-min(len(a.Name), 1), strings.Compare(a.Name, b.Name), a.Since.Compare(b.Since))
	})
	return sessions, nil
}

// publishPresence tells the other nodes that this one lives, and who is on it.
func (h *Hub) publishPresence() error {
	now, listed := h.store.Now(), false
	if !h.presence.changed.Swap(false) {
		err := h.store.Append(func(tx store.Tx) (err error) {
			listed, err = tx.TouchNode(h.node, now)
			return err
		})
		if listed || err != nil {
			return err
		}
	}
	list, err := json.Marshal(h.presence.sessions())
	if err == nil {
		err = h.store.Append(func(tx store.Tx) error { return tx.SetNode(h.node, list, now) })
	}
	if err != nil {
		h.presence.changed.Store(true)
	}
	return err
}

// holder names a session across all nodes, for the seat that it sits in.
func (v *Visitor) holder() string { return v.hub.node + "/" + v.ID }

// live reports whether a seat's holder is still there. Of another node it awaits
// fresh word, since one that has just died looks as well as any.
func (h *Hub) live(ctx context.Context, holder string) (bool, error) {
	node, session, held := strings.Cut(holder, "/")
	if !held || node == h.node || !h.store.Shared() {
		h.presence.mu.Lock()
		defer h.presence.mu.Unlock()
		return node == h.node && h.presence.visitors[session] != nil, nil
	}
	for asked := h.store.Now(); ; {
		seen, listed, err := h.store.NodeLists(node, session)
		switch {
		case err != nil || h.store.Now().Sub(seen) > nodeSilence:
			return false, err
		case seen.After(asked):
			return listed, nil
		case !sleep(ctx, presenceInterval/2):
			return false, context.Cause(ctx)
		}
	}
}
