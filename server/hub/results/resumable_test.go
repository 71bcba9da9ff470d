package results_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func TestMain(m *testing.M) { Main(m) }

const idle = 30 * time.Minute

// A shelf is the resumable games of a store.
type shelf struct {
	results.Resumables
	t     *testing.T
	store *store.Store
	ids   int
}

func openStore(t *testing.T, db string) *store.Store {
	t.Helper()
	open := store.OpenMemory
	if db != "" {
		open = func() (*store.Store, error) { return store.OpenPostgres(db) }
	}
	s, err := open()
	Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func newShelf(t *testing.T, db string) *shelf {
	t.Helper()
	s := openStore(t, db)
	return &shelf{Resumables: results.NewResumables(s), t: t, store: s}
}

// atNoon runs a test on a fake clock that stands at noon.
func atNoon(t *testing.T, test func(*testing.T, *shelf)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		year, month, day := time.Now().Date()
		time.Sleep(time.Until(time.Date(year, month, day+1, 12, 0, 0, 0, time.Local)))
		test(t, newShelf(t, ""))
	})
}

func (s *shelf) player(name string) int64 {
	var player store.Player
	Must(s.t, s.store.Write(func(tx store.Tx) (err error) {
		player, err = tx.AddPlayer(store.Name{Text: name, Key: name}, "", time.Now())
		return err
	}))
	return player.ID
}

func (s *shelf) start(owner int64, mode game.Mode) results.Game {
	s.t.Helper()
	s.ids++
	start := func(owner int64, id string) (results.Game, error) { return s.Start(owner, id, mode, "") }
	if mode == game.ModeDaily {
		start = s.StartDaily
	}
	g, err := start(owner, fmt.Sprint("game", s.ids))
	Must(s.t, err)
	return g
}

func (s *shelf) guess(owner int64, g results.Game, number int) results.Game {
	s.t.Helper()
	g, _, err := s.Move(owner, g.ID, results.Move{Turn: len(g.Guesses) + 1, Number: number})
	Must(s.t, err)
	return g
}

func (s *shelf) win(owner int64, g results.Game) results.Game { return s.guess(owner, g, g.Secret) }

func (s *shelf) miss(owner int64, g results.Game) results.Game { return s.guess(owner, g, g.Secret+1) }

// wantHistory compares an owner's games, newest first, as "id outcome".
func (s *shelf) wantHistory(owner int64, want ...string) {
	s.t.Helper()
	games, err := s.store.LatestGames(owner, 100)
	Must(s.t, err)
	var got []string
	for _, g := range games {
		got = append(got, g.ID+" "+string(g.Outcome))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the history is %q, want %q", got, want)
	}
}

func (s *shelf) daily(owner int64) results.Daily {
	s.t.Helper()
	daily, err := s.Daily(owner)
	Must(s.t, err)
	return daily
}

func TestAMoveSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		const guest = -5
		s := newShelf(t, db)
		g := s.win(guest, s.miss(guest, s.start(guest, game.ModeClassic)))
		for turn, number := range g.Guesses {
			again, counted, err := s.Move(guest, g.ID, results.Move{Turn: turn + 1, Number: number})
			if err != nil || counted || len(again.Guesses) != 2 || !again.Over {
				t.Errorf("move %d again: %+v, %v, %v", turn+1, again, counted, err)
			}
		}
		s.wantHistory(guest, "game1 won")
		if _, _, err := s.Move(guest, g.ID, results.Move{Turn: 3, Number: 1}); !errors.Is(err, results.ErrGameOver) {
			t.Errorf("a move after the end: %v", err)
		}
		if _, _, err := s.Move(guest-1, g.ID, results.Move{Turn: 1, Number: 1}); !errors.Is(err, results.ErrNoSuchGame) {
			t.Errorf("a stranger's move: %v", err)
		}
		next := s.miss(guest, s.start(guest, game.ModeTwist))
		if now, _, err := s.Move(guest, next.ID, results.Move{Turn: 1, Number: next.Secret}); !errors.Is(err, results.ErrOutOfTurn) || len(now.Guesses) != 1 {
			t.Errorf("another first guess: %+v, %v", now, err)
		}
		if current, err := s.Current(guest); err != nil || *current.Twist != *next.Twist || current.Waste != next.Waste {
			t.Errorf("the twisted game comes back as %+v, %v", current, err)
		}
		s.win(guest, next)
		s.wantHistory(guest, "game1 won")
	})
}

func TestTheGuesserRefusesAContradictionAndGoesOn(t *testing.T) {
	t.Parallel()
	s := newShelf(t, "")
	ada := s.player("ada")
	g := s.start(ada, game.ModeGuesser)
	var err error
	for err == nil {
		g, _, err = s.Move(ada, g.ID, results.Move{Turn: len(g.Guesses) + 1, Hint: game.Lower})
	}
	if refusal.CodeOf(err) != refusal.Invalid || g.Over {
		t.Fatalf("got %v, and %+v", err, g)
	}
	Contains(t, err.Error(), "at least 1")
	g, _, err = s.Move(ada, g.ID, results.Move{Turn: len(g.Guesses) + 1, Hint: game.Correct})
	if err != nil || !g.Found || g.Secret != 1 {
		t.Errorf("got %+v, %v", g, err)
	}
	s.wantHistory(ada, "game1 won")
}

func TestStartingAnotherGameOrIdlingChargesAnUnfinishedOne(t *testing.T) {
	atNoon(t, func(t *testing.T, s *shelf) {
		ada := s.player("ada")
		s.start(ada, game.ModeClassic) // with no guess, which is free
		s.miss(ada, s.start(ada, game.ModeClassic))
		s.miss(ada, s.start(ada, game.ModeDaily))
		s.wantHistory(ada)
		s.miss(ada, s.start(ada, game.ModeClassic))
		s.wantHistory(ada, "game2 left")

		time.Sleep(idle - time.Second)
		Must(t, s.Expire(idle))
		s.wantHistory(ada, "game2 left")
		time.Sleep(time.Second)
		Must(t, s.Expire(idle))
		s.wantHistory(ada, "game4 left", "game2 left")
		if current, err := s.Current(ada); err != nil || !current.Over || current.Found {
			t.Errorf("the charged game is %+v, %v", current, err)
		}

		time.Sleep(12 * time.Hour)
		Must(t, s.Expire(idle))
		s.wantHistory(ada, "game3 left", "game4 left", "game2 left")
	})
}

func TestTheDailyIsOnePuzzleWithOneTry(t *testing.T) {
	atNoon(t, func(t *testing.T, s *shelf) {
		ada, bob := s.player("ada"), s.player("bob")
		first := s.miss(ada, s.start(ada, game.ModeDaily))
		if again := s.start(ada, game.ModeDaily); again.ID != first.ID || len(again.Guesses) != 1 {
			t.Errorf("a second start gives %+v", again)
		}
		if other := s.start(bob, game.ModeDaily); other.Span != first.Span || *other.Twist != *first.Twist {
			t.Errorf("the puzzles differ: %+v and %+v", first.Puzzle, other.Puzzle)
		}
		elsewhere, puzzles := newShelf(t, ""), map[string]bool{}
		for range 4 {
			puzzles[s.start(bob, game.ModeDaily).Intro()] = true
			puzzles[elsewhere.start(bob, game.ModeDaily).Intro()] = true
			time.Sleep(24 * time.Hour)
		}
		if len(puzzles) < 7 {
			t.Errorf("two servers have only %d puzzles in four days", len(puzzles))
		}
	})
}

func TestADailyBelongsToTheDayOnWhichItBegan(t *testing.T) {
	atNoon(t, func(t *testing.T, s *shelf) {
		ada := s.player("ada")
		s.win(ada, s.start(ada, game.ModeDaily))
		time.Sleep(36*time.Hour - time.Minute)
		began, late := scores.Day.Slot(time.Now()), s.miss(ada, s.start(ada, game.ModeDaily))
		time.Sleep(2 * time.Minute)
		Must(t, s.Expire(idle))
		if daily := s.daily(ada); daily.Game == nil || daily.Game.ID != late.ID || daily.Day != late.Day {
			t.Fatalf("after midnight: %+v", daily)
		}
		s.win(ada, late)
		Must(t, s.store.Tally(t.Context()))
		if rows, err := s.store.BoardRows(game.ModeDaily, scores.Day, began, 0); err != nil || len(rows) != 1 || rows[0].Games != 1 {
			t.Errorf("the board of its day is %+v, %v", rows, err)
		}
		for _, want := range []int{2, 0} {
			if daily := s.daily(ada); daily.Game != nil || daily.Streak != want {
				t.Errorf("got %+v, want a streak of %d", daily, want)
			}
			time.Sleep(24 * time.Hour)
		}
		s.win(ada, s.start(ada, game.ModeDaily))
		if daily := s.daily(ada); daily.Streak != 1 {
			t.Errorf("the new streak is %d", daily.Streak)
		}
	})
}

func TestOfTwoMergedDailiesTheEarlierCounts(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		s := newShelf(t, db)
		unplayed, early, late := s.player("eve"), s.player("ada"), s.player("bob")
		s.start(unplayed, game.ModeDaily)
		s.win(early, s.miss(early, s.start(early, game.ModeDaily)))
		s.win(late, s.start(late, game.ModeDaily))
		Must(t, s.store.Tally(t.Context()))
		Must(t, s.store.Write(func(tx store.Tx) error { return errors.Join(tx.Merge(early, late), tx.Merge(late, unplayed)) }))
		s.wantHistory(unplayed, "game2 won")
		histograms, err := s.store.Histograms(unplayed)
		if got := histograms[game.ModeDaily]; err != nil || got[1].Games != 0 || got[2].Games != 1 {
			t.Errorf("the totals are %+v, %v", got, err)
		}
		if daily := s.daily(unplayed); daily.Game.ID != "game2" || daily.Streak != 1 {
			t.Errorf("the daily is %+v", daily)
		}
		if _, err := s.StartDaily(early, "second"); refusal.CodeOf(err) != refusal.Conflict {
			t.Errorf("a merged player starts a daily: %v", err)
		}
	})
}
