package cluster_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/worker"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func TestMain(m *testing.M) { Main(m) }

// newNode returns a node of the database at url, or of one in memory.
func newNode(t *testing.T, url string) *cluster.Node {
	t.Helper()
	open := store.OpenMemory
	if url != "" {
		open = func() (*store.Store, error) { return store.OpenPostgres(url) }
	}
	db, err := open()
	Must(t, err)
	t.Cleanup(func() { db.Close() })
	workers := worker.NewGroup(zerolog.Nop())
	t.Cleanup(workers.Stop)
	node, err := cluster.NewNode(db, workers)
	Must(t, err)
	return node
}

func announce(t *testing.T, node *cluster.Node, text string) {
	t.Helper()
	Must(t, node.Write(func(tx store.Tx) error {
		return node.Publish(tx, store.Broadcast{Kind: store.Announcement, Text: text})
	}))
}

func listen(node *cluster.Node) *Buffer {
	heard := &Buffer{}
	node.Subscribe(store.Announcement, func(broadcast store.Broadcast) error {
		_, err := fmt.Fprint(heard, broadcast.Text)
		return err
	})
	node.Start()
	return heard
}

func TestEveryNodeHearsEachBroadcastOnceAndInOrder(t *testing.T) {
	t.Parallel()
	url := NewDatabase(t)
	first := newNode(t, url)
	heardByFirst := listen(first)
	announce(t, first, "a")
	WantText(t, heardByFirst.String(), "a")

	second := newNode(t, url)
	heardBySecond := listen(second)
	announce(t, first, "b")
	announce(t, second, "c")
	WantText(t, heardBySecond.String(), "bc")
	Eventually(t, "the first node has heard all", func() bool { return heardByFirst.String() == "abc" })
}

func TestABroadcastIsDeliveredAgainAfterAnError(t *testing.T) {
	t.Parallel()
	node, failure := newNode(t, ""), errors.New("not now")
	node.Subscribe(store.Announcement, func(store.Broadcast) error { return failure })
	heard := listen(node)
	announce(t, node, "a")
	WantText(t, heard.String(), "")
	failure = nil
	announce(t, node, "b")
	WantText(t, heard.String(), "ab")
}

type member cluster.Session

func (m member) Session() cluster.Session { return cluster.Session(m) }

func TestPresenceSpansNodes(t *testing.T) {
	t.Parallel()
	url := NewDatabase(t)
	here, there := cluster.NewPresence[member](newNode(t, url)), cluster.NewPresence[member](newNode(t, url))
	here.Add("1", member{ID: "1", Since: time.Now()})
	there.Add("2", member{ID: "2", Name: "ada", Since: time.Now()})
	listed := func() (ids string) {
		sessions, err := here.Sessions()
		Must(t, err)
		for _, session := range sessions {
			ids += session.ID
		}
		return ids
	}
	Eventually(t, "both are listed, the player first", func() bool { return listed() == "21" })
	there.Remove("2")
	Eventually(t, "the one who left is gone", func() bool { return listed() == "1" })
}
