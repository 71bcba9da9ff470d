package rooms_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/tournamenttest"
	"guess.example.org/guess/game/tournament/verify"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/hub/worker"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func TestMain(m *testing.M) { Main(m) }

// A node is a list of rooms on a database, without a hub.
type node struct {
	*rooms.List
	t       testing.TB
	db      *store.Store
	place   Node // of the database
	workers *worker.Group
	id      string
	players map[tournament.PlayerID]int64 // the ids of p1, p2 and so on
}

// newNode opens a database, which is SQLite if url is empty. It serves no rooms before start.
func newNode(t testing.TB, url string) *node {
	t.Helper()
	n := &node{t: t, place: Node{Data: t.TempDir(), DB: url}}
	var err error
	if url == "" {
		n.db, err = store.OpenSQLite(n.place.Data)
	} else {
		n.db, err = store.OpenPostgres(url)
	}
	Must(t, err)
	t.Cleanup(func() { n.db.Close() })
	return n
}

// newMemoryNode is for a test with many commits.
func newMemoryNode(t testing.TB) *node {
	t.Helper()
	db, err := store.OpenMemory()
	Must(t, err)
	t.Cleanup(func() { db.Close() })
	return &node{t: t, db: db}
}

// start starts the node, or stops it and starts it again.
func (n *node) start() {
	n.t.Helper()
	if n.workers != nil {
		n.workers.Stop()
	}
	var config rooms.Config
	n.workers = worker.NewGroup(config.Log)
	n.t.Cleanup(n.workers.Stop)
	member, err := cluster.NewNode(n.db, n.workers)
	Must(n.t, err)
	config.Store, config.Node, config.Workers = n.db, member, n.workers
	config.Online = func(context.Context, string) (bool, error) { return false, nil }
	n.List, n.id = rooms.NewList(config), member.ID
}

// store writes a room and its events as a server would have, up to a crash. The
// last event is some time ago. Players 1 to seats sit, and play does the rest.
func (n *node) store(code string, settings tournament.Settings, seats int, ago time.Duration, play func(*tournamenttest.Room)) *tournamenttest.Room {
	n.t.Helper()
	var events []tournament.Event
	room := tournamenttest.NewRoom(n.t, settings, tournament.Seed("seed"), 0)
	room.OnEvent = func(e tournament.Event) { events = append(events, e) }
	room.SeatPlayers(seats)
	if play != nil {
		play(room)
	}
	last := n.db.Now().Add(-ago).UnixMilli()
	n.players = map[tournament.PlayerID]int64{}
	Must(n.t, n.db.Write(func(tx store.Tx) error {
		for i := range seats {
			name := fmt.Sprint("p", i+1)
			player, err := tx.AddPlayer(store.Name{Text: name, Key: name}, "", n.db.Now())
			if err != nil {
				return err
			}
			n.players[tournament.PlayerID(i+1)] = player.ID
		}
		for i := range events {
			events[i].At += last - room.Now
			events[i].Player = tournament.PlayerID(n.players[events[i].Player])
		}
		if _, err := tx.AddRoom(store.Room{Code: code, Host: 1, Settings: settings, Seed: room.Seed, CreatedAt: last}); err != nil {
			return err
		}
		return tx.AddEvents(code, 0, events)
	}))
	return room
}

func (n *node) open(code string) *rooms.Room {
	n.t.Helper()
	room, err := n.Open(code)
	Must(n.t, err)
	n.t.Cleanup(room.Close)
	return room
}

func (n *node) sitter(player tournament.PlayerID) rooms.Sitter {
	return rooms.Sitter{Player: cmp.Or(n.players[player], int64(player)), Holder: fmt.Sprint(n.id, "/", player), Allow: func() error { return nil }}
}

func (n *node) sit(room *rooms.Room, player tournament.PlayerID) *rooms.Seat {
	n.t.Helper()
	seat, err := room.Sit(n.t.Context(), n.sitter(player), false)
	Must(n.t, err)
	return seat
}

func (n *node) control(room *rooms.Room, kinds ...tournament.Kind) {
	n.t.Helper()
	for _, kind := range kinds {
		_, err := room.Control(int64(tournamenttest.Host), rooms.Command{Kind: kind})
		Must(n.t, err)
	}
}

func (n *node) export(room *rooms.Room) tournament.Export {
	n.t.Helper()
	report, err := room.Export()
	Must(n.t, err)
	var text strings.Builder
	Must(n.t, report.WriteJSON(&text))
	export, err := verify.Export(strings.NewReader(text.String()))
	Must(n.t, err)
	return export
}

// games returns all that are stored.
func (n *node) games() (all []scores.Game) {
	n.t.Helper()
	for seq := int64(0); ; seq = all[len(all)-1].Seq {
		page, err := n.db.GamesAfter(seq)
		Must(n.t, err)
		if len(page) == 0 {
			return all
		}
		all = append(all, page...)
	}
}

func settings(rounds, seconds int) tournament.Settings {
	s := tournament.Defaults
	s.Rounds, s.Seconds, s.Break = rounds, seconds, 0
	return s
}

func begin(r *tournamenttest.Room) { r.Command(tournament.Start, 0) }

// playRounds has everybody halve through some rounds.
func playRounds(rounds int) func(*tournamenttest.Room) {
	return func(r *tournamenttest.Room) {
		begin(r)
		for range rounds {
			for _, seat := range r.Seats {
				r.Play(seat.Player, tournamenttest.Halve)
			}
		}
	}
}
