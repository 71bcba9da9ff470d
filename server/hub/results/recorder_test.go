package results_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/metrics"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

// A recording is a running recorder with a store of its own.
type recording struct {
	*results.Recorder
	t       *testing.T
	store   *store.Store
	workers *worker.Group
	metrics *metrics.Metrics
}

const brokenKey = "SHA256:broken"

func startRecording(t *testing.T, dir string) recording {
	t.Helper()
	r := recording{t: t, store: openStore(t, ""), workers: worker.NewGroup(zerolog.Nop()), metrics: metrics.New()}
	t.Cleanup(r.workers.Stop)
	var err error
	r.Recorder, err = results.StartRecorder(results.RecorderConfig{
		Store: r.store, Workers: r.workers, Log: zerolog.Nop(), Metrics: r.metrics, Dir: dir, Crowd: func() int { return 1 },
		PlayerForKey: func(key, user string) (store.Player, error) {
			if key == brokenKey {
				return store.Player{}, errors.New("no player can be made")
			}
			return players.NewRegistry(r.store, nil).ForKey(key, user)
		},
	})
	Must(t, err)
	return r
}

// stall holds the write lock, as a commit does on a disk that hangs.
func (r recording) stall() (release func()) {
	released := make(chan struct{})
	go r.store.Write(func(store.Tx) error { <-released; return nil }) //nolint:errcheck // it writes nothing
	synctest.Wait()
	release = sync.OnceFunc(func() { close(released) })
	r.t.Cleanup(release)
	return release
}

// recordAtOnce has that many players win together, and wants one answer for all.
func (r recording) recordAtOnce(players int, want error) {
	var playing sync.WaitGroup
	for i := range players {
		playing.Go(func() {
			if err := r.Record(entry(fmt.Sprint("game", i))); !errors.Is(err, want) {
				r.t.Errorf("got %v, want %v", err, want)
			}
		})
	}
	playing.Wait()
}

func (r recording) stored() []scores.Game {
	games, err := r.store.GamesAfter(0)
	Must(r.t, err)
	return games
}

func (r recording) want(stored, unsaved int) {
	r.t.Helper()
	if got := len(r.stored()); got != stored {
		r.t.Errorf("%d games are stored, want %d", got, stored)
	}
	r.wantUnsaved(unsaved)
}

func (r recording) wantUnsaved(count int) {
	r.t.Helper()
	page := httptest.NewRecorder()
	r.metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	Contains(r.t, page.Body.String(), fmt.Sprintf("\nguess_unsaved_games %d\n", count))
}

func entry(id string) results.Entry {
	won := game.Result{Mode: game.ModeClassic, Hunt: game.Puzzle{Span: ClassicSpan}.NewHunt(25, 50, 25)}
	return results.Entry{Game: scores.NewGame(id, -1, won, false, time.Now())}
}

func spoolFiles(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "unsaved-games-*"))
	Must(t, err)
	return files
}

func onFakeClock(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) { test(t, dir) })
}

func TestGamesWaitInTheDataFolderUntilStorageIsBack(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		r := startRecording(t, dir)
		release := r.stall()
		r.recordAtOnce(14, results.ErrNotSavedYet)
		r.wantUnsaved(14)
		if len(spoolFiles(t, dir)) == 0 {
			t.Fatal("the players were answered before their games were on disk")
		}
		release()
		time.Sleep(time.Second)
		r.want(14, 0)
		if files := spoolFiles(t, dir); len(files) > 0 {
			t.Errorf("%s outlived the games in them", files)
		}
	})
}

func TestAStopDuringASlowCommitStoresTheWholeQueue(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		r := startRecording(t, dir)
		release := r.stall()
		for i := range 3 { // the first is in the slow commit, and the others queue behind it
			go r.Record(entry(fmt.Sprint("game", i))) //nolint:errcheck // the rows tell
			time.Sleep(time.Millisecond)
		}
		time.AfterFunc(time.Second, release)
		r.workers.Stop()
		Must(t, r.Secure())
		r.want(3, 0)
	})
}

func TestGamesThatNothingTakesAreReportedAsLost(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		r := startRecording(t, dir)
		Must(t, os.Remove(dir))
		r.stall()
		r.recordAtOnce(2, results.ErrAtRisk)
		Contains(t, fmt.Sprint(r.Secure()), "games lost: 2;")

		Must(t, os.Mkdir(dir, 0o700))
		Must(t, r.Secure())
		startRecording(t, dir).want(2, 0)
	})
}

func TestTheQueueIsBounded(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		r := startRecording(t, dir)
		r.SetMaxUnsaved(3)
		r.stall()
		r.recordAtOnce(3, results.ErrNotSavedYet)
		r.recordAtOnce(2, results.ErrLost)
		r.wantUnsaved(3)
		Contains(t, fmt.Sprint(r.Secure()), "games lost: 2;")
	})
}

func TestAKeyWithNoPlayerHoldsUpNobodyElse(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		r := startRecording(t, dir)
		stuck := entry("stuck")
		stuck.Key = brokenKey
		if err := r.Record(stuck); !errors.Is(err, results.ErrNotSavedYet) {
			t.Errorf("got %v", err)
		}
		r.recordAtOnce(5, nil)
		r.want(5, 1)
	})
}

// The file in testdata is as a server left it. Every later version must read it.
func TestUnsavedGamesOfAnEarlierRunAreStoredOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T, dir string) {
		left, err := os.ReadFile("testdata/unsaved-games.json")
		Must(t, err)
		for _, name := range []string{"unsaved-games-1-A.json", "unsaved-games-2-B.json"} {
			Must(t, os.WriteFile(filepath.Join(dir, name), left, 0o600))
		}
		r := startRecording(t, dir)
		ada, err := players.Find(r.store.Reader, "ada")
		Must(t, err)
		got := r.stored()
		want := []scores.Game{{
			Seq: 1, ID: "a5d796026da019a00000000002", Owner: ada.ID, OwnerName: "ada", Mode: game.ModeGuesser, Outcome: scores.Won,
			Span: game.Span{Low: 1, High: 1024}, Secret: 640, Guesses: scores.Guesses{512, 768, 640}, Turns: 3, EndedAt: 1799173201147,
		}}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	})
}

func TestADamagedFileOfUnsavedGamesIsNamedAndKept(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "unsaved-games-1-A.json")
	Must(t, os.WriteFile(path, []byte(`[{"game":`), 0o600))
	_, err := results.StartRecorder(results.RecorderConfig{Dir: dir})
	Contains(t, fmt.Sprint(err), path+" is damaged")
	if len(spoolFiles(t, dir)) != 1 {
		t.Error("the file is gone")
	}
}
