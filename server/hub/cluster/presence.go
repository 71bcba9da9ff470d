package cluster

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

	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

const (
	publishInterval = 500 * time.Millisecond
	// nodeTimeout is how long a node may be silent before its sessions count as gone.
	nodeTimeout = 3 * time.Second
)

// A Session is somebody who is online, on any node.
type Session struct {
	ID        string    `json:"id"`
	Player    int64     `json:"player,omitempty"`
	Name      string    `json:"name,omitempty"`
	Activity  string    `json:"activity"`
	Transport string    `json:"transport"`
	Peer      string    `json:"peer,omitempty"`
	Since     time.Time `json:"since"`
	// Guesses are those of the game in progress. MovedAt is the time of the last one,
	// or of the activity's start, on the store's clock.
	Guesses int       `json:"guesses,omitempty"`
	MovedAt time.Time `json:"moved_at,omitzero"`
}

// A Member is a session of this node. Any goroutine may ask it to describe itself.
type Member interface{ Session() Session }

// Presence is this node's sessions, and what it can read of the other nodes'.
type Presence[M Member] struct {
	node    *Node
	changed atomic.Bool // since the list was last published
	present sync.WaitGroup

	mu      sync.Mutex
	members map[string]M
	closed  bool
}

// NewPresence returns an empty list, which it publishes for the other nodes from now on.
func NewPresence[M Member](node *Node) *Presence[M] {
	p := &Presence[M]{node: node, members: map[string]M{}}
	if node.store.Shared() {
		node.workers.Every(publishInterval, "listing this node's sessions", p.publish)
	}
	return p
}

// Add lists a session, or reports false after Close.
func (p *Presence[M]) Add(id string, member M) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	p.members[id] = member
	p.present.Add(1)
	p.Changed()
	return true
}

// Remove takes a listed session off the list.
func (p *Presence[M]) Remove(id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.members, id)
	p.present.Done()
	p.Changed()
}

// Changed notes that a member would now describe itself differently.
func (p *Presence[M]) Changed() { p.changed.Store(true) }

// Close takes no more members. The channel closes once all have been removed.
func (p *Presence[M]) Close() <-chan struct{} {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	empty := make(chan struct{})
	go func() {
		p.present.Wait()
		close(empty)
	}()
	return empty
}

// Withdraw tells the other nodes that this one has gone.
func (p *Presence[M]) Withdraw() error {
	if !p.node.store.Shared() {
		return nil
	}
	return p.node.store.Write(func(tx store.Tx) error { return tx.DeleteNode(p.node.ID) })
}

// Count is the number of this node's sessions.
func (p *Presence[M]) Count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.members)
}

// Members returns this node's sessions.
func (p *Presence[M]) Members() []M {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.members))
}

func (p *Presence[M]) local() []Session {
	members := p.Members()
	sessions := make([]Session, len(members))
	for i, member := range members {
		sessions[i] = member.Session()
	}
	return sessions
}

// Sessions lists the sessions on all nodes, players first. Their times are on this machine's clock.
func (p *Presence[M]) Sessions() ([]Session, error) {
	db, sessions := p.node.store, p.local()
	if db.Shared() {
		lists, err := db.SessionsElsewhere(p.node.ID, db.Now().Add(-nodeTimeout))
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
	skew := time.Since(db.Now())
	for i := range sessions {
		sessions[i].Since = sessions[i].Since.Add(skew)
	}
	slices.SortFunc(sessions, func(a, b Session) int {
		namedFirst := min(len(b.Name), 1) - min(len(a.Name), 1)
		return cmp.Or(namedFirst, strings.Compare(a.Name, b.Name), a.Since.Compare(b.Since))
	})
	return sessions, nil
}

// publish tells the other nodes that this one lives, and who is on it.
func (p *Presence[M]) publish() error {
	db := p.node.store
	now := db.Now()
	if !p.changed.Swap(false) {
		var listed bool
		err := db.Write(func(tx store.Tx) (err error) {
			listed, err = tx.TouchNode(p.node.ID, now)
			return err
		})
		if listed || err != nil {
			return err
		}
	}
	list, err := json.Marshal(p.local())
	if err == nil {
		err = db.Write(func(tx store.Tx) error { return tx.SetNode(p.node.ID, list, now) })
	}
	if err != nil {
		p.Changed()
	}
	return err
}

// Address names one of this node's sessions across the cluster.
func (p *Presence[M]) Address(id string) string { return p.node.ID + "/" + id }

// NodeOf returns the ID of the node that a session with an Address is on.
func NodeOf(address string) string {
	node, _, _ := strings.Cut(address, "/")
	return node
}

// Alive reports whether another node is still there, and when it was last heard
// of. That time is zero if it is not known.
func (n *Node) Alive(id string) (alive bool, seen time.Time, err error) {
	if !n.store.Shared() {
		return false, time.Time{}, nil
	}
	seen, sessions, err := n.store.Node(id)
	if sessions == nil || err != nil {
		return false, time.Time{}, err
	}
	return n.store.Now().Sub(seen) <= nodeTimeout, seen, nil
}

// Online reports whether the session with an Address is still there. Of another
// node it waits for a fresh list, since one that has just died looks as well as any.
func (p *Presence[M]) Online(ctx context.Context, address string) (bool, error) {
	db := p.node.store
	node, id, valid := strings.Cut(address, "/")
	if !valid || node == p.node.ID || !db.Shared() {
		p.mu.Lock()
		defer p.mu.Unlock()
		_, listed := p.members[id]
		return listed && node == p.node.ID, nil
	}
	asked := db.Now()
	for {
		seen, list, err := db.Node(node)
		switch {
		case err != nil || db.Now().Sub(seen) > nodeTimeout:
			return false, err
		case seen.After(asked):
			var sessions []Session
			err := json.Unmarshal(list, &sessions)
			return slices.ContainsFunc(sessions, func(s Session) bool { return s.ID == id }), err
		case !worker.Sleep(ctx, publishInterval/2):
			return false, context.Cause(ctx)
		}
	}
}
