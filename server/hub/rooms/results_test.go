package rooms_test

import (
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/tournamenttest"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func onBoth(t *testing.T, test func(*testing.T, *node)) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		t.Parallel()
		test(t, newNode(t, db))
	})
}

func TestResultsCountOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, n *node) {
		played := n.store("KXPTR", settings(3, 600), 1, 0, func(r *tournamenttest.Room) {
			playRounds(2)(r)
			r.Guess(1, r.HuntOf(1).Left.Low)
			r.Command(tournament.Void, 1)
			r.Command(tournament.Pause, 0)
		})
		n.start()
		n.control(n.open("KXPTR"), tournament.End)
		for range 2 {
			games := n.games()
			if len(games) != 2 || games[0].Outcome != scores.Won || len(games[0].Guesses) != played.Seat(1).Play(2).Turns() {
				t.Fatalf("got %+v", games)
			}
			if games[1].Outcome == scores.Won || games[1].Outcome == scores.Left {
				t.Errorf("the round that was cut short is %v", games[1].Outcome)
			}
			n.workers.Stop()
			n.place.ChangeDatabase(t, "UPDATE rooms SET finished = 0") // so the next server stores them again
			n.start()
			n.export(n.open("KXPTR"))
			Eventually(t, "it has finished again", func() bool {
				stored, err := n.db.Room("KXPTR")
				return err == nil && stored.Finished
			})
		}
	})
}

func TestResultsFollowACrashAtTheFinishUnasked(t *testing.T) {
	onBoth(t, func(t *testing.T, n *node) {
		const seats, rounds = 70, 8 // more than a piece of games, and several pages of events
		n.store("KXPTR", settings(rounds, 60), seats, time.Minute, playRounds(rounds))
		n.start()
		Eventually(t, "all rounds are games", func() bool { return len(n.games()) == seats*rounds })
	})
}

func TestARoundThatRanOutIsChargedAlsoIfTheHostEndsInTheBreak(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n, withBreaks := newMemoryNode(t), settings(2, 3)
		withBreaks.Break = 60
		n.store("KXPTR", withBreaks, 1, 0, nil)
		n.start()
		room := n.open("KXPTR")
		seat := n.sit(room, 1)
		n.control(room, tournament.Start, tournament.Next)
		Must(t, seat.Guess(1, 1, 1))
		time.Sleep(4 * time.Second)
		n.control(room, tournament.End)
		if games := n.games(); len(games) != 1 || games[0].Outcome != scores.Left {
			t.Errorf("got %+v", games)
		}
	})
}

func TestResultsWaitOutAFullDisk(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const seats, rounds = 60, 10
		n := newNode(t, "")
		n.store("KXPTR", settings(rounds+1, 60), seats, 0, playRounds(rounds))
		n.place.ChangeDatabase(t, fmt.Sprintf(`CREATE TRIGGER full BEFORE INSERT ON games WHEN (SELECT COUNT(*) FROM games) >= %d
			BEGIN SELECT RAISE(ABORT, 'disk is full'); END`, store.Piece+50))
		var commits atomic.Int32
		n.db.OnCommit = func(time.Duration, error) { commits.Add(1) }
		n.start()
		n.control(n.open("KXPTR"), tournament.End)
		time.Sleep(time.Second)
		if got := len(n.games()); got != store.Piece || !n.Failing() {
			t.Fatalf("%d games are stored, and Failing is %t", got, n.Failing())
		}

		time.Sleep(time.Minute)
		commits.Store(0)
		time.Sleep(time.Minute)
		if got := commits.Load(); got > 13 {
			t.Errorf("%d tries in a minute", got)
		}

		n.start()
		time.Sleep(5 * time.Second)
		if !n.Failing() || len(n.export(n.open("KXPTR")).Standings) != seats {
			t.Error("after a restart it must still be failing, and yet export")
		}
		n.place.ChangeDatabase(t, "DROP TRIGGER full")
		time.Sleep(6 * time.Second)
		if got := len(n.games()); got != seats*rounds || n.Failing() {
			t.Errorf("%d games are stored, and Failing is %t", got, n.Failing())
		}
	})
}

func TestReadingAFinishedRoomWritesNothing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		n := newMemoryNode(t)
		n.store("KXPTR", settings(1, 60), 2, time.Minute, playRounds(1))
		n.start()
		time.Sleep(time.Second)
		n.workers.Stop()
		n.db.OnCommit = func(time.Duration, error) { t.Error("it wrote") }
		n.start()
		n.export(n.open("KXPTR"))
		time.Sleep(time.Second)
	})
}

func TestARoomKeepsTheFirstRules(t *testing.T) {
	t.Parallel()
	n, first := newMemoryNode(t), settings(2, 60)
	first.Rules, first.Twists = 0, ""
	n.store("KXPTR", first, 2, 0, func(r *tournamenttest.Room) {
		begin(r)
		r.Guess(1, 0)
		r.Solve(1, 0)
		r.Solve(2, 0)
	})
	n.start()
	room := n.open("KXPTR")
	n.control(room, tournament.End)
	export := n.export(room)
	if export.Format != 1 || export.NamesDigest != "" || export.Rounds[1].Twist != nil || export.Rounds[0].Plays[0].Score != 1 {
		t.Errorf("got %+v", export)
	}
}

// BenchmarkLargestRoom loads a room at its limits, and exports it.
func BenchmarkLargestRoom(b *testing.B) {
	n := newNode(b, "")
	n.store("KXPTR", settings(tournament.MaxRounds, 60), tournament.MaxSeats, 0, playRounds(tournament.MaxRounds))
	n.place.ChangeDatabase(b, "UPDATE rooms SET finished = 1")
	for b.Loop() {
		n.start()
		report, err := n.open("KXPTR").Export()
		Must(b, err)
		Must(b, report.WriteJSON(io.Discard))
	}
}
