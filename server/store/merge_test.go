package store_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func merge(t *testing.T, s *store.Store, source, target int64) {
	t.Helper()
	servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.Merge(source, target) }))
}

func wins(prefix string, owner int64, count int) (games []scores.Game) {
	for i := range count {
		games = append(games, played(fmt.Sprint(prefix, i), owner, false, time.Now(), 50))
	}
	return games
}

func history(t *testing.T, page func(after int64) ([]scores.Game, error)) (all []scores.Game) {
	t.Helper()
	for after := int64(0); ; after = all[len(all)-1].Seq {
		games, err := page(after)
		if servertest.Must(t, err); len(games) == 0 {
			return all
		}
		all = append(all, games...)
	}
}

// A ledger is the plainest account of who owns which won games.
type ledger struct {
	t     *testing.T
	s     *store.Store
	games []scores.Game
}

func (l *ledger) play(random *rand.Rand, owner int64, count int) {
	first := len(l.games)
	for range count {
		guesses := append(make([]int, random.IntN(1+random.IntN(25))), 50)
		at := time.Now().AddDate(0, 0, -random.IntN(2))
		l.games = append(l.games, played(fmt.Sprint(len(l.games)), owner, false, at, guesses...))
	}
	addGames(l.t, l.s, l.games[first:]...)
}

func (l *ledger) merge(source, target int64) {
	merge(l.t, l.s, source, target)
	for i := range l.games {
		if l.games[i].Owner == source {
			l.games[i].Owner = target
		}
	}
}

func (l *ledger) of(owner int64, period scores.Period) (ids []string, totals scores.Totals) {
	for _, g := range l.games {
		if turns := int64(g.Turns); g.Owner == owner && period.Slot(time.UnixMilli(g.EndedAt)) == period.Slot(time.Now()) {
			ids = append(ids, g.ID)
			totals = totals.Plus(scores.Totals{Games: 1, Guesses: turns, MaxGuesses: turns, ScoredGames: 1, ScoredGuesses: turns, Waste: g.Waste})
		}
	}
	return ids, totals
}

func (l *ledger) check(players ...int64) {
	t := l.t
	t.Helper()
	if !slices.EqualFunc(history(t, l.s.GamesAfter), l.games, func(a, b scores.Game) bool { return a.ID == b.ID && a.Owner == b.Owner }) {
		t.Error("the export of all games has wrong owners")
	}
	hasID := func(g scores.Game, id string) bool { return g.ID == id }
	for _, player := range players {
		ids, totals := l.of(player, scores.AllTime)
		wantTotals(t, l.s, player, totals)
		if !slices.EqualFunc(history(t, func(after int64) ([]scores.Game, error) { return l.s.GamesOfAfter(player, after) }), ids, hasID) {
			t.Errorf("the history of %d is wrong", player)
		}
		slices.Reverse(ids)
		if latest, err := l.s.LatestGames(player, 7); !slices.EqualFunc(latest, ids[:min(7, len(ids))], hasID) {
			t.Errorf("the latest games of %d are wrong: %v", player, err)
		}
	}
}

func (l *ledger) checkBoards() {
	l.t.Helper()
	servertest.Must(l.t, l.s.Tally(l.t.Context()))
	for _, period := range []scores.Period{scores.AllTime, scores.Day} {
		rows, err := l.s.BoardRows(game.ModeClassic, period, period.Slot(time.Now()), 0)
		servertest.Must(l.t, err)
		for _, row := range rows {
			if _, want := l.of(row.Player, period); row.Totals != want {
				l.t.Errorf("%s: %q has %+v, want %+v", period, row.Name, row.Totals, want)
			}
		}
	}
}

func TestALargeMergeIsExactWhileItsRowsFollow(t *testing.T) {
	t.Parallel()
	servertest.OnBothDatabases(t, func(t *testing.T, db string) {
		const visit = -7
		dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
		l := &ledger{t: t, s: mustOpen(t, dir, db)}
		ada, bob, eve := addPlayer(t, l.s, "ada").ID, addPlayer(t, l.s, "bob").ID, addPlayer(t, l.s, "eve").ID
		for round := range 2 { // the second round stays untallied
			servertest.Must(t, l.s.Tally(t.Context()))
			for _, owner := range []int64{visit, bob, eve} {
				l.play(random, owner, []int{store.Piece + 30, 20}[round])
			}
			l.play(random, ada, 3)
		}
		l.merge(bob, ada)
		l.merge(eve, store.Nobody)
		l.check(ada)
		l.checkBoards()

		zed := addPlayer(t, l.s, "zed").ID
		l.merge(visit, ada)
		l.merge(ada, zed)
		servertest.Must(t, l.s.Close())
		l.s = mustOpen(t, dir, db)
		l.check(zed)

		servertest.Must(t, l.s.CatchUp(t.Context()))
		l.check(zed, ada, bob, eve)
		l.checkBoards()
	})
}

func TestMovedGamesLeaveBothPlayersTotalsExact(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		l, random := &ledger{t: t, s: s}, rand.New(rand.NewPCG(3, 4))
		players := []int64{addPlayer(t, s, "lab").ID, addPlayer(t, s, "tom").ID}
		for range 15 {
			l.play(random, players[0], 3)
			if random.IntN(2) == 0 {
				l.checkBoards()
			}
			from := random.IntN(2)
			var ids []string
			var want int
			for i, g := range l.games {
				if random.IntN(2) == 0 {
					continue
				}
				ids = append(ids, g.ID)
				if g.Owner == players[from] {
					l.games[i].Owner = players[1-from]
					want++
				}
			}
			servertest.Must(t, s.Write(func(tx store.Tx) error {
				moved, err := tx.MoveGames(ids, players[from], players[1-from])
				if moved != want {
					t.Errorf("%d games moved, want %d", moved, want)
				}
				return err
			}))
			l.check(players...)
		}
		l.checkBoards()
	})
}

func TestARoomsEventsHaveNoGapsAndGoWithIt(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		addRoom := func() (added bool) {
			servertest.Must(t, s.Write(func(tx store.Tx) (err error) {
				added, err = tx.AddRoom(store.Room{Code: "ROOM"})
				return err
			}))
			return added
		}
		addEvents := func(after, count int) error {
			return s.Write(func(tx store.Tx) error { return tx.AddEvents("ROOM", after, make([]tournament.Event, count)) })
		}
		addRoom()
		servertest.Must(t, addEvents(0, store.EventPage+1))
		if addEvents(store.EventPage, 1) == nil || addEvents(store.EventPage+2, 1) == nil {
			t.Error("an event was stored out of turn")
		}
		for after, want := range map[int]int{0: store.EventPage, store.EventPage: 1, store.EventPage + 1: 0} {
			if page, err := s.EventsAfter("ROOM", after); err != nil || len(page) != want {
				t.Errorf("the page after %d has %d events (%v), want %d", after, len(page), err, want)
			}
		}

		servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.DeleteRoom("ROOM") }))
		if room, err := s.Room("ROOM"); err != nil || room.Code != "" || addRoom() {
			t.Errorf("got %+v, %v, or its code was free with its events still there", room, err)
		}
		servertest.Must(t, s.CatchUp(t.Context()))
		if !addRoom() || addEvents(0, 1) != nil {
			t.Error("the code is not as good as new")
		}
	})
}

func TestPruneDeletesOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		ada, now := addPlayer(t, s, "ada"), time.Now()
		past := now.AddDate(0, 0, -30)
		addGames(t, s, played("old", ada.ID, false, past, 50), played("new", ada.ID, false, now, 50))
		servertest.Must(t, s.Write(func(tx store.Tx) error {
			for i := range store.Piece + 2 { // the first is for ever
				if err := tx.SetBan(store.Ban{Network: fmt.Sprint(i), EndsAt: int64(i)}); err != nil {
					return err
				}
			}
			return nil
		}))
		servertest.Must(t, s.Tally(t.Context()))
		servertest.Must(t, s.Prune(context.Background(), now))
		if bans, err := s.Bans(); err != nil || len(bans) != 1 {
			t.Errorf("%d bans are left: %v", len(bans), err)
		}
		for at, want := range map[time.Time]int{past: 0, now: 1} {
			if rows, err := s.BoardRows(game.ModeClassic, scores.Day, scores.Day.Slot(at), 0); err != nil || len(rows) != want {
				t.Errorf("the board of %v has %d rows: %v", at, len(rows), err)
			}
		}
	})
}
