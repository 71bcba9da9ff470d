package rooms_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/tournamenttest"
	"guess.example.org/guess/server/hub/rooms"
	. "guess.example.org/guess/server/servertest"
)

func TestAFullRoomIsRefused(t *testing.T) {
	t.Parallel()
	n := newMemoryNode(t)
	n.store("KXPTR", settings(1, 60), tournament.MaxSeats-1, 0, nil)
	n.start()
	room := n.open("KXPTR")
	n.sit(room, 5000)
	if _, err := room.Sit(t.Context(), n.sitter(5001), false); !errors.Is(err, tournament.ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestRoomsExpire(t *testing.T) {
	onBoth(t, func(t *testing.T, n *node) {
		n.store("KXPTR", settings(3, 60), 1, 25*time.Hour, func(r *tournamenttest.Room) {
			playRounds(1)(r)
			r.Command(tournament.Pause, 0)
		})
		n.store("BBBBB", settings(3, 60), 0, 25*time.Hour, nil)
		n.store("CCCCC", settings(3, 60), 0, 23*time.Hour, nil)
		n.start()
		Eventually(t, "one has ended, and the unstarted one is deleted", func() bool {
			stored, err := n.db.Room("BBBBB")
			return err == nil && stored.Code == "" && len(n.games()) == 1
		})
		n.start()
		if _, err := n.Open("BBBBB"); !errors.Is(err, rooms.ErrNoSuchRoom) {
			t.Errorf("got %v", err)
		}
		if len(n.export(n.open("KXPTR")).Standings) != 1 || n.open("CCCCC").Status().State() != "lobby" {
			t.Error("the played room must stay readable, and the fresh one open")
		}
	})
}

func TestADesertedRoomPauses(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newMemoryNode(t)
		n.store("KXPTR", settings(1, 3600), 1, 0, nil)
		n.start()
		room := n.open("KXPTR")
		n.sit(room, 1).Leave()
		n.control(room, tournament.Start)
		time.Sleep(9 * time.Minute)
		WantText(t, room.Status().State(), "running")
		time.Sleep(2 * time.Minute)
		WantText(t, room.Status().State(), "paused")
		n.control(room, tournament.End)
		if action := n.export(room).Actions[1]; action.Action != tournament.Pause || action.By != "" {
			t.Errorf("got %+v", action)
		}
	})
}

func TestTheClockStandsWhileStorageFails(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newNode(t, "")
		n.store("KXPTR", settings(1, 600), 1, 0, nil)
		n.start()
		room := n.open("KXPTR")
		seat := n.sit(room, 1)
		n.control(room, tournament.Start)
		time.Sleep(2500 * time.Millisecond)
		Must(t, seat.Guess(1, 1, 1))
		n.place.ChangeDatabase(t, "ALTER TABLE room_events RENAME TO away")
		if err := seat.Guess(1, 2, 100); !errors.Is(err, rooms.ErrStalled) {
			t.Errorf("got %v", err)
		}
		time.Sleep(3 * time.Second)
		if !n.Failing() {
			t.Error("it is not failing")
		}
		n.place.ChangeDatabase(t, "ALTER TABLE away RENAME TO room_events")
		n.control(room, tournament.End)
		if round := n.export(room).Rounds[0]; round.Millis != 2500 || len(round.Plays[0].Guesses) != 1 {
			t.Errorf("got %+v", round)
		}
	})
}

func TestARoomThatNoNodeServedIsPausedWithItsTime(t *testing.T) {
	onBoth(t, func(t *testing.T, n *node) {
		n.store("KXPTR", settings(1, 600), 1, 2*tournament.Unserved, func(r *tournamenttest.Room) {
			begin(r)
			r.Wait(10 * time.Second)
		})
		n.start()
		if status := n.open("KXPTR").Status(); !status.Paused || status.Left != 590*time.Second {
			t.Errorf("got %+v", status)
		}
	})
}

func TestARoundWaitsOnlyForThoseWhoAreThere(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newMemoryNode(t)
		n.store("KXPTR", settings(2, 600), 3, 0, nil) // all three sat on a node that has died
		n.start()
		room := n.open("KXPTR")
		first := n.sit(room, 1)
		n.sit(room, 2)
		n.control(room, tournament.Start)
		Must(t, first.Guess(1, 1, first.Hunt(1).Secret))
		if waiting := room.Live().Waiting; !slices.Equal(waiting, []string{"p2"}) {
			t.Errorf("it waits for %v", waiting)
		}
	})
}

func TestTheLiveTableKeepsTheOrderOfTheLastRound(t *testing.T) {
	t.Parallel()
	n := newMemoryNode(t)
	n.store("KXPTR", settings(3, 600), 2, 0, func(r *tournamenttest.Room) {
		begin(r)
		r.Guess(1, 1)
		r.Solve(1, 0)
		r.Solve(2, 0)
		r.Solve(1, 0)
		r.Guess(2, r.HuntOf(2).Left.Low)
	})
	n.start()
	live := n.open("KXPTR").Live()
	leader := live.Rows[0]
	WantText(t, fmt.Sprintln(leader.Name, leader.Score, leader.Guesses, leader.Done, live.Rows[1].Done), "p2 0 1 false true\n")
	WantText(t, fmt.Sprintln(live.Winners[0].Name, live.Openings, live.Free), "p2 [{1 1 false} {50 1 true}] [{37 64}]\n")
}

func TestARoomThatTheDatabaseHasLostPartOfIsDiscarded(t *testing.T) {
	t.Parallel()
	n := newNode(t, "")
	n.store("KXPTR", settings(1, 600), 1, 0, nil)
	n.start()
	room := n.open("KXPTR")
	seat := n.sit(room, 1)
	n.control(room, tournament.Lock)
	n.place.ChangeDatabase(t, "DELETE FROM room_events WHERE seq > 1")
	if _, err := room.Control(1, rooms.Command{Kind: tournament.Start}); err == nil {
		t.Fatal("it stored an event after a gap")
	}
	Eventually(t, "it is discarded", func() bool { return errors.Is(seat.Lost(), rooms.ErrRolledBack) })
	if status := n.open("KXPTR").Status(); status.Locked || status.Phase != tournament.Lobby {
		t.Errorf("got %+v", status)
	}
}
