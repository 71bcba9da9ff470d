package store_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func addGroup(t testing.TB, s *store.Store, code string, owner int64) {
	t.Helper()
	servertest.Must(t, s.Write(func(tx store.Tx) error {
		_, err := tx.AddGroup(store.Group{Code: code, Owner: owner, Title: code}, time.Now())
		return err
	}))
}

func memberOf(t *testing.T, s *store.Store, group string, player int64) store.Member {
	t.Helper()
	member, err := s.Member(group, player)
	servertest.Must(t, err)
	return member
}

func TestWhatEndsAGroupsCare(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *store.Store) {
		now, owner := time.Now(), addPlayer(t, s, "owner").ID
		addGroup(t, s, "A", owner)
		addGroup(t, s, "B", owner)
		other := addPlayer(t, s, "other").ID
		for name, change := range map[string]func(tx store.Tx, player int64) error{
			"a key":         func(tx store.Tx, p int64) error { return tx.AddKey(p, "key", now) },
			"a merge":       func(tx store.Tx, p int64) error { return tx.Merge(other, p) },
			"another group": func(tx store.Tx, p int64) error { return tx.AddMember("B", p, false, now) },
			"removal":       func(tx store.Tx, p int64) error { return tx.RemoveMember("A", p) },
			"own group": func(tx store.Tx, p int64) error {
				_, err := tx.AddGroup(store.Group{Code: "C", Owner: p}, now)
				return err
			},
			"own room": func(tx store.Tx, p int64) error {
				_, err := tx.AddRoom(store.Room{Code: "R", Host: p, Settings: tournament.Defaults})
				return err
			},
		} {
			player := addPlayer(t, s, name).ID
			servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.AddMember("A", player, true, now) }))
			before := memberOf(t, s, "A", player)
			servertest.Must(t, s.Write(func(tx store.Tx) error { return change(tx, player) }))
			if after := memberOf(t, s, "A", player); !before.InCare || after.InCare || after.Player != player {
				t.Errorf("%s: before %+v, after %+v", name, before, after)
			}
		}
	})
}

func TestMembershipsFollowAMerge(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *store.Store) {
		now, owner := time.Now(), addPlayer(t, s, "owner").ID
		from, to := addPlayer(t, s, "from").ID, addPlayer(t, s, "to").ID
		for _, code := range []string{"only", "both", "removed"} {
			addGroup(t, s, code, owner)
			servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.AddMember(code, from, true, now) }))
			servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.SetAnswer(code, from, "s1") }))
		}
		addGroup(t, s, "owned", from)
		for _, change := range []func(store.Tx) error{
			func(tx store.Tx) error { return tx.AddMember("both", to, false, now) },
			func(tx store.Tx) error { return tx.RemoveMember("removed", to) },
			func(tx store.Tx) error { return tx.AddGroupRoom("both", "ROOM") },
			func(tx store.Tx) error { return tx.SetPoints("ROOM", store.Points{from: 3, to: 1, owner: 2}) },
			func(tx store.Tx) error { return tx.Merge(from, to) },
		} {
			servertest.Must(t, s.Write(change))
		}
		for _, code := range []string{"only", "both"} {
			if m := memberOf(t, s, code, to); m.Answer == nil || *m.Answer != "s1" || m.InCare || m.Removed {
				t.Errorf("in %s: %+v", code, m)
			}
		}
		if m := memberOf(t, s, "removed", to); !m.Removed || m.Answer != nil {
			t.Errorf("a merge lifted a removal, or kept the answer: %+v", m)
		}
		if g, _ := s.Group("owned"); g.Owner != to {
			t.Errorf("the group stayed behind: %+v", g)
		}
		var nights []store.Points
		servertest.Must(t, s.EachNight("both", func(night store.Points) { nights = append(nights, night) }))
		if want := []store.Points{{to: 3, owner: 2}}; !reflect.DeepEqual(nights, want) {
			t.Errorf("nights are %v, want %v", nights, want)
		}
	})
}

// fillGroup adds members who each have some games before they join, and some after.
func fillGroup(t testing.TB, s *store.Store, code string, members, before, after int) {
	t.Helper()
	servertest.Must(t, s.Write(func(tx store.Tx) error {
		for i := range members {
			name := fmt.Sprint(code, i)
			player, err := tx.AddPlayer(store.Name{Text: name, Key: name}, "", time.Now())
			servertest.Must(t, err)
			games := make([]scores.Game, before+after)
			for n := range games {
				games[n] = played(fmt.Sprint(name, "-", n), player.ID, false, time.Now(), 25, 50)
			}
			servertest.Must(t, tx.AddGames(games[:before]))
			servertest.Must(t, tx.AddMember(code, player.ID, false, time.Now()))
			servertest.Must(t, tx.AddGames(games[before:]))
		}
		return nil
	}))
	servertest.Must(t, s.Tally(t.Context()))
}

func TestForgettingAnOwnerDeletesTheirGroups(t *testing.T) {
	s := mustOpen(t, t.TempDir(), "")
	owner := addPlayer(t, s, "owner").ID
	for code, members := range map[string]int{"large": store.Piece + 1, "small": 1} {
		addGroup(t, s, code, owner)
		fillGroup(t, s, code, members, 0, 0)
	}
	servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.Merge(owner, store.Nobody) }))
	for _, code := range []string{"large", "small"} {
		if g, err := s.Group(code); g.Code != "" || err != nil {
			t.Errorf("found %+v, %v", g, err)
		}
	}
	servertest.Must(t, s.CatchUp(t.Context()))
	for _, code := range []string{"large", "small"} {
		if count, err := s.CountMembers(code); count != 0 || err != nil {
			t.Errorf("%s keeps %d members, %v", code, count, err)
		}
	}
}

// Whatever is played, tallied, merged or moved, a member's totals are those of their history.
func TestMemberTotalsAgreeWithTheGames(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *store.Store) {
		random := rand.New(rand.NewPCG(1, 2))
		addGroup(t, s, "G", addPlayer(t, s, "owner").ID)
		var players []int64
		for i := range 12 {
			players = append(players, addPlayer(t, s, fmt.Sprint("p", i)).ID)
		}
		now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.Local)
		for step := range 60 {
			now = now.Add(5 * time.Hour)
			one, other := players[random.IntN(len(players))], players[random.IntN(len(players))]
			servertest.Must(t, s.Write(func(tx store.Tx) error {
				for i, owner := range []int64{one, other, -int64(step) - 1} {
					guesses := []int{1, 2, 3, 4}[:random.IntN(4)]
					guesses = append(guesses, 49+random.IntN(2))
					servertest.Must(t, tx.AddGames([]scores.Game{played(fmt.Sprint(step, "-", i), owner, false, now, guesses...)}))
				}
				member, err := tx.Member("G", one)
				switch {
				case step == 30:
					err = tx.Merge(players[0], players[1])
					players = players[1:]
				case step == 40:
					err = tx.Merge(-35, one)
				case step == 50:
					_, err = tx.MoveGames([]string{"50-0"}, one, other)
				case member.Player == store.Nobody:
					err = tx.AddMember("G", one, false, now)
				case step%9 == 0:
					err = tx.DeleteMember("G", one)
				}
				return err
			}))
			if step%4 == 0 {
				servertest.Must(t, s.Tally(t.Context()))
			}
			if step%5 < 1 {
				checkMemberTotals(t, s, now)
			}
		}
	})
}

func checkMemberTotals(t *testing.T, s *store.Store, now time.Time) {
	t.Helper()
	members, err := s.Members("G")
	servertest.Must(t, err)
	games, err := s.GamesAfter(0)
	servertest.Must(t, err)
	for _, period := range []scores.Period{scores.AllTime, scores.Week, scores.Day} {
		got, err := s.MemberTotals("G", period, now)
		servertest.Must(t, err)
		for _, member := range members {
			var want scores.Totals
			for _, g := range games {
				if g.Owner != member.Player || g.Seq <= member.AfterSeq || period.Slot(time.UnixMilli(g.EndedAt)) != period.Slot(now) {
					continue
				}
				turns := int64(g.Turns)
				one := scores.Totals{Abandoned: 1, ScoredGames: 1, ScoredGuesses: turns, Waste: g.Waste}
				if g.Outcome == scores.Won {
					one.Games, one.Guesses, one.MaxGuesses, one.Abandoned = 1, turns, turns, 0
				}
				want = want.Plus(one)
			}
			if got := got[member.Player][game.ModeClassic]; got != want {
				t.Fatalf("%v, %s, %s: got %+v, want %+v", now, period, member.Name, got, want)
			}
		}
	}
}

func BenchmarkGroupOf300(b *testing.B) {
	for _, games := range []int{20, 200} {
		for _, engine := range []string{"sqlite", "postgres"} {
			b.Run(fmt.Sprint(engine, "/", 2*games, "_games_each"), func(b *testing.B) {
				var db string
				if engine == "postgres" {
					db = servertest.NewDatabase(b)
				}
				s, err := open(b.TempDir(), db)
				servertest.Must(b, err)
				defer s.Close()
				fillGroup(b, s, "G", 300, games, games)
				for b.Loop() {
					_, err := s.Members("G")
					servertest.Must(b, err)
					_, err = s.MemberTotals("G", scores.AllTime, time.Now())
					servertest.Must(b, err)
				}
			})
		}
	}
}
