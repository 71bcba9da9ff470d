package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func TestMain(m *testing.M) { servertest.Main(m) }

func onBothStores(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Helper()
	servertest.OnBothDatabases(t, func(t *testing.T, db string) {
		test(t, mustOpen(t, t.TempDir(), db))
	})
}

func mustOpen(t *testing.T, dir, db string) *store.Store {
	t.Helper()
	s, err := open(dir, db)
	servertest.Must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func open(dir, db string) (*store.Store, error) {
	if db == "" {
		return store.OpenSQLite(dir)
	}
	return store.OpenPostgres(db)
}

func addPlayer(t *testing.T, s *store.Store, name string) (player store.Player) {
	t.Helper()
	servertest.Must(t, s.Write(func(tx store.Tx) (err error) {
		player, err = tx.AddPlayer(store.Name{Text: name, Key: name}, "", time.Now())
		return err
	}))
	return player
}

// played is a classic game for the secret 50.
func played(id string, owner int64, cut bool, at time.Time, guesses ...int) scores.Game {
	result := game.Result{Mode: game.ModeClassic, Hunt: game.NewHunt(servertest.ClassicSpan, 50)}
	for _, guess := range guesses {
		result.Guess(guess)
	}
	return scores.NewGame(id, owner, result, cut, at)
}

func addGames(t *testing.T, s *store.Store, games ...scores.Game) {
	t.Helper()
	servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.AddGames(games) }))
}

func wantTotals(t *testing.T, s *store.Store, owner int64, want scores.Totals) {
	t.Helper()
	histograms, err := s.Histograms(owner)
	servertest.Must(t, err)
	var got scores.Totals
	for _, bucket := range histograms[game.ModeClassic] {
		got = got.Plus(bucket)
	}
	if got != want {
		t.Errorf("owner %d has %+v, want %+v", owner, got, want)
	}
}

func TestTotalsAreTheSameBeforeAndAfterATally(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		ada, now := addPlayer(t, s, "ada"), time.Now()
		games := []scores.Game{
			played("won", ada.ID, false, now, 50), played("junk", ada.ID, false, now, 0, 50),
			played("left", ada.ID, false, now, 40), played("cut", ada.ID, true, now, 1),
		}
		// Leaving 41..100 costs the guess made, 6 that may be needed, and 1.
		want := scores.Totals{Games: 2, Guesses: 3, MaxGuesses: 2, Abandoned: 2, ScoredGames: 3, ScoredGuesses: 3 + 8, Waste: 2e6}
		for range 2 { // storing them again changes nothing
			addGames(t, s, games...)
			wantTotals(t, s, ada.ID, want)
			servertest.Must(t, s.Tally(t.Context()))
			wantTotals(t, s, ada.ID, want)
			wantTotals(t, s, scores.Everyone, want)
		}
	})
}

func TestGamesFollowAMergeEvenIfStoredLater(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		const visit = -7
		ada, bob, now := addPlayer(t, s, "ada"), addPlayer(t, s, "bob"), time.Now()
		won := func(n int64) scores.Totals {
			return scores.Totals{Games: n, Guesses: n, MaxGuesses: min(n, 1), ScoredGames: n, ScoredGuesses: n}
		}
		addGames(t, s, played("1", visit, false, now, 50), played("2", bob.ID, false, now, 50))
		wantTotals(t, s, visit, won(1))
		merge(t, s, visit, bob.ID)
		merge(t, s, bob.ID, ada.ID)
		addGames(t, s, played("3", visit, false, now, 50), played("4", bob.ID, false, now, 50))
		wantTotals(t, s, ada.ID, won(4))
		wantTotals(t, s, bob.ID, won(0))

		merge(t, s, ada.ID, store.Nobody)
		addGames(t, s, played("5", visit, false, now, 50))
		wantTotals(t, s, ada.ID, won(0))
		wantTotals(t, s, scores.Everyone, won(5))
		if again := addPlayer(t, s, "ada"); again.ID <= bob.ID {
			t.Errorf("the id %d was used before", again.ID)
		}
	})
}

func TestBoardsCoverCalendarDaysAndISOWeeks(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		ada := addPlayer(t, s, "ada")
		monday := time.Date(2026, 12, 28, 0, 0, 0, 0, time.Local)
		sunday := monday.AddDate(0, 0, 6) // in another year, and the same week
		for i, at := range []time.Time{monday.Add(-time.Second), monday, sunday.Add(-time.Second), sunday, sunday.Add(24*time.Hour - time.Second)} {
			addGames(t, s, played(fmt.Sprint(i), ada.ID, false, at, 50))
		}
		servertest.Must(t, s.Tally(t.Context()))
		for period, want := range map[scores.Period]int64{scores.Day: 2, scores.Week: 4, scores.AllTime: 5} {
			rows, err := s.BoardRows(game.ModeClassic, period, period.Slot(sunday), 0)
			if err != nil || len(rows) != 1 || rows[0].Games != want {
				t.Fatalf("%s: got %+v, %v; want %d games", period, rows, err, want)
			}
			if unchanged, err := s.BoardRows(game.ModeClassic, period, period.Slot(sunday), rows[0].Version); err != nil || unchanged != nil {
				t.Errorf("%s: got %+v, %v again", period, unchanged, err)
			}
		}
	})
}

func TestARefusedWriteIsUndoneAndSparesItsNeighbours(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		refusal := errors.New("no")
		var writers sync.WaitGroup
		for i := range 100 {
			writers.Go(func() {
				name, verdict := store.Name{Text: "p", Key: fmt.Sprint(i)}, []error{nil, refusal}[i%2]
				err := s.Write(func(tx store.Tx) error {
					_, err := tx.AddPlayer(name, "", time.Now())
					return errors.Join(err, verdict)
				})
				if player, _ := s.PlayerNamed(name); !errors.Is(err, verdict) || (player.ID == store.Nobody) != (verdict != nil) {
					t.Errorf("writer %d got %v and left %+v", i, err, player)
				}
			})
		}
		writers.Wait()
	})
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	servertest.OnBothDatabases(t, func(t *testing.T, db string) {
		dir := t.TempDir()
		s, err := open(dir, db)
		servertest.Must(t, err)
		servertest.Must(t, s.Close())
		driver, source := "pgx", db
		if db == "" {
			driver, source = "sqlite", store.Path(dir)+"?_pragma=journal_mode(DELETE)" // as a backup is
		}
		raw, err := sql.Open(driver, source)
		servertest.Must(t, err)
		_, err = raw.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
		servertest.Must(t, errors.Join(err, raw.Close()))

		before, _ := os.ReadFile(store.Path(dir))
		_, err = open(dir, db)
		servertest.Contains(t, fmt.Sprint(err), "newer version")
		if after, _ := os.ReadFile(store.Path(dir)); !bytes.Equal(before, after) {
			t.Error("the file was changed")
		}
	})
}

func TestAPageOfLongGamesIsShort(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		for i := range 5 {
			addGames(t, s, played(fmt.Sprint(i), store.Nobody, false, time.Now(), make([]int, game.MaxGuesses)...))
		}
		for after, want := range map[int64]int{0: 2, 2: 2, 4: 1, 5: 0} {
			if page, err := s.GamesAfter(after); err != nil || len(page) != want {
				t.Errorf("the page after %d has %d games (%v), want %d", after, len(page), err, want)
			}
		}
	})
}

func TestAJobThatBreaksSparesItsNeighbours(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		var writers sync.WaitGroup
		for i := range 30 {
			writers.Go(func() {
				name := fmt.Sprint(i)
				err := s.Write(func(tx store.Tx) error {
					err := adding(name)(tx)
					switch i % 3 {
					case 1:
						panic("a bug")
					case 2: // a statement fails
						return errors.Join(tx.AddKey(1, name, time.Now()), tx.AddKey(1, name, time.Now()))
					}
					return err
				})
				if player, _ := s.PlayerNamed(store.Name{Key: name}); (err == nil) != (i%3 == 0) || (err == nil) != (player.ID != store.Nobody) {
					t.Errorf("writer %d got %v and left %+v", i, err, player)
				}
			})
		}
		writers.Wait()
	})
}

func TestAGameComesBackAsItWasPlayed(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(t *testing.T, s *store.Store) {
		puzzle := game.DrawPuzzle(game.KeyedDraw("key", "day"), game.TwistKinds[0])
		results := []game.Result{
			{Mode: game.ModeTwist, Hunt: puzzle.NewHunt(puzzle.Span.Low, puzzle.Span.High, puzzle.Span.Low)},
			{Mode: game.ModeGuesser, Hunt: game.Puzzle{Span: puzzle.Span}.NewHunt(puzzle.Span.Low, puzzle.Span.High), Contradicted: true},
		}
		for i, result := range results {
			addGames(t, s, scores.NewGame(fmt.Sprint(i), store.Nobody, result, false, time.Now()))
		}
		games := history(t, s.GamesAfter)
		for i, want := range results {
			if got := games[i].Result(); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	})
}
