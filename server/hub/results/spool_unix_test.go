//go:build unix

package results_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

// refuseGames has the database of a running server fail every game, until allow is called.
func refuseGames(t *testing.T, data string) (allow func()) {
	t.Helper()
	db, err := sql.Open("sqlite", store.Path(data)+"?_pragma=busy_timeout(5000)")
	Must(t, err)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(`CREATE TRIGGER broken BEFORE INSERT ON games BEGIN SELECT RAISE(FAIL, 'broken'); END`)
	Must(t, err)
	return func() {
		_, err := db.Exec(`DROP TRIGGER broken`)
		Must(t, err)
	}
}

func TestUnsavedGamesOutliveTheServer(t *testing.T) {
	t.Parallel()
	for signal, status := range map[os.Signal]int{syscall.SIGTERM: 0, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			first, ada := Spawn(t, t.TempDir()), NewLogin(t, "ada")
			allow := refuseGames(t, first.Data)
			WantText(t, first.Node.Run(t, ada, "guesser", "Ada\nc\n").Stderr, results.ErrNotSavedYet.Text+"\n")
			first.End(signal)
			if got := first.ProcessState.ExitCode(); got != status {
				t.Errorf("the exit status is %d:\n%s", got, first.Log)
			}
			allow()
			Contains(t, Spawn(t, first.Data).Node.Output(t, ada, "stats --json"), `"name":"ada"`, `"guesser":{"games":1,`)
			if files := spoolFiles(t, first.Data); len(files) > 0 {
				t.Errorf("%s outlived the games in them", files)
			}
		})
	}
}

func TestAStopThatLosesGamesSaysSoAndFails(t *testing.T) {
	t.Parallel()
	server := Spawn(t, t.TempDir())
	noWrites := exec.Command(Need(t, "prlimit"), "--pid", fmt.Sprint(server.Process.Pid), "--fsize=0:")
	Must(t, noWrites.Run())
	WantText(t, server.Node.Run(t, Login{}, "guesser", "Ada\nc\n").Stderr, results.ErrAtRisk.Text+"\n")
	server.End(syscall.SIGTERM)
	Contains(t, server.Log.String(), "games lost: 1;")
	if status := server.ProcessState.ExitCode(); status != 1 {
		t.Errorf("the exit status is %d", status)
	}
}
