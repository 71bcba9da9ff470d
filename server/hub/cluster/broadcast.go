// Package cluster is what the nodes of one server tell each other through the
// database: broadcasts, and who is online. A lone server is a cluster of one.
package cluster

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"
	"sync"
	"time"

	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

// broadcastTopic is the topic of the notification that follows a broadcast.
const broadcastTopic = "broadcast"

// A Node is this process's part in the cluster. Subscribe to it before Start.
type Node struct {
	// ID is new at each start.
	ID string

	store    *store.Store
	workers  *worker.Group
	handlers map[store.BroadcastKind][]func(store.Broadcast) error
	resyncs  []func() error
	onTopic  func(topic string)

	mu         sync.Mutex // held while broadcasts are read and delivered
	last       store.Broadcast
	generation int64
}

// NewNode returns a node that will hear the broadcasts from now on.
func NewNode(db *store.Store, workers *worker.Group) (*Node, error) {
	var id [8]byte
	rand.Read(id[:])
	n := &Node{
		ID: hex.EncodeToString(id[:]), store: db, workers: workers, generation: db.Generation(),
		handlers: map[store.BroadcastKind][]func(store.Broadcast) error{}, onTopic: func(string) {},
	}
	var err error
	n.last.At = db.Now().UnixMilli()
	n.last.Seq, err = db.LastBroadcast()
	return n, err
}

// Subscribe has handle called for each broadcast of a kind. After an error it is called again.
func (n *Node) Subscribe(kind store.BroadcastKind, handle func(store.Broadcast) error) {
	n.handlers[kind] = append(n.handlers[kind], handle)
}

// OnResync has reload called when copies in memory can no longer be trusted:
// broadcasts were missed, or the database has gone back to an earlier state.
func (n *Node) OnResync(reload func() error) { n.resyncs = append(n.resyncs, reload) }

// OnNotify has handle called for each Notify of another node.
func (n *Node) OnNotify(handle func(topic string)) { n.onTopic = handle }

// Start begins to follow the other nodes, if there can be any.
func (n *Node) Start() {
	if !n.store.Shared() {
		return
	}
	n.workers.Every(time.Second, "listening to the other nodes", func() error {
		return n.store.Listen(n.workers.Context(), n.notified)
	})
	n.workers.Every(time.Second, "keeping up with the other nodes", func() error {
		return errors.Join(n.store.SetClock(), n.deliver())
	})
}

// Publish stores a broadcast for every node, this one included. Call it within Write.
func (n *Node) Publish(tx store.Tx, broadcast store.Broadcast) error {
	if err := tx.AddBroadcast(broadcast, n.store.Now()); err != nil {
		return err
	}
	return n.Notify(tx, broadcastTopic)
}

// Notify tells the other nodes, on commit, that a topic has something new. It may be lost.
func (n *Node) Notify(tx store.Tx, topic string) error { return tx.Notify(n.ID + " " + topic) }

// Write is the store's Write for work that may publish. This node's subscribers
// have acted by the time that it returns.
func (n *Node) Write(work func(store.Tx) error) error {
	if err := n.store.Write(work); err != nil {
		return err
	}
	n.workers.Report("reading broadcasts", n.deliver())
	return nil
}

func (n *Node) notified(notification string) {
	sender, topic, _ := strings.Cut(notification, " ")
	switch {
	case sender == n.ID:
	case topic == broadcastTopic:
		n.workers.Report("reading broadcasts", n.deliver())
	default:
		n.onTopic(topic)
	}
}

// deliver hands the unread broadcasts to their subscribers.
func (n *Node) deliver() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if err := n.rewind(); err != nil {
		return err
	}
	unread, err := n.store.BroadcastsAfter(n.last.Seq)
	if err != nil {
		return err
	}
	// A node that was cut off for long has missed broadcasts that are pruned by now.
	if len(unread) > 0 && unread[0].Seq > n.last.Seq+1 {
		if err := n.resync(); err != nil {
			return err
		}
	}
	for _, broadcast := range unread {
		for _, handle := range n.handlers[broadcast.Kind] {
			if err := handle(broadcast); err != nil {
				return err
			}
		}
		n.last = broadcast
	}
	return nil
}

// rewind finds this node's place in a database that has gone back. Sequence
// numbers may have been used again there, so it goes by time.
func (n *Node) rewind() error {
	generation := n.store.Generation()
	if generation == n.generation {
		return nil
	}
	all, err := n.store.BroadcastsAfter(0)
	if err != nil {
		return err
	}
	if err := n.resync(); err != nil {
		return err
	}
	n.generation, n.last.Seq = generation, 0
	for _, broadcast := range all {
		if broadcast.At <= n.last.At {
			n.last.Seq = broadcast.Seq
		}
	}
	return nil
}

func (n *Node) resync() error {
	for _, reload := range n.resyncs {
		if err := reload(); err != nil {
			return err
		}
	}
	return nil
}
