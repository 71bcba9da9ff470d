package server_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

// A scorecard is what a client has seen of its own won games.
type scorecard struct{ games, guesses, most int64 }

func (s *scorecard) add(guesses int) {
	*s = scorecard{s.games + 1, s.guesses + int64(guesses), max(s.most, int64(guesses))}
}

func scorecardOf(stats results.ModeStats) scorecard {
	return scorecard{stats.Games, stats.Guesses, stats.MaxGuesses}
}

// playSloppily plays games from the lobby, with guesses anywhere among the candidates.
func playSloppily(c *Client, seed, games int, won func(guesses int)) error {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for next := "classic"; games > 0; next, games = "y", games-1 {
		fmt.Fprintln(c, next)
		guesses, err := c.Search(ClassicSpan, func(left game.Span) int { return left.Low + random.IntN(left.Size()) })
		if err != nil {
			return err
		}
		won(len(guesses))
	}
	return nil
}

// rebuildScorecards adds up the stored games by name, and under "" everyone's.
func rebuildScorecards(t *testing.T, data, db string) map[string]*scorecard {
	t.Helper()
	open := func() (*store.Store, error) { return store.OpenPostgres(db) }
	if db == "" {
		open = func() (*store.Store, error) { return store.OpenSQLite(data) }
	}
	s, err := open()
	Must(t, err)
	defer s.Close()
	cards := map[string]*scorecard{"": {}}
	for after := int64(0); ; {
		page, err := s.GamesAfter(after)
		if Must(t, err); len(page) == 0 {
			return cards
		}
		for _, g := range page {
			after = g.Seq
			if cards[g.OwnerName] == nil {
				cards[g.OwnerName] = &scorecard{}
			}
			if g.Result().Found {
				cards[g.OwnerName].add(len(g.Guesses))
				cards[""].add(len(g.Guesses))
			}
		}
	}
}

func TestACrowdIsCountedExactly(t *testing.T) {
	t.Parallel()
	OnBothDatabases(t, func(t *testing.T, db string) {
		const players = 60
		node := StartOn(t, db)
		clients := make([]*Client, players)
		for i := range clients {
			if name := fmt.Sprint("p", i); i%2 == 0 {
				clients[i] = node.SSHLobby(t, NewLogin(t, name))
			} else {
				clients[i] = node.TelnetLobby(t)
				clients[i].Do("name " + name)
			}
		}
		var cards [players]scorecard
		var playing sync.WaitGroup
		for i, c := range clients {
			playing.Go(func() {
				if err := playSloppily(c, i, 1+i%3, cards[i].add); err != nil {
					t.Error(err)
				}
			})
		}
		playing.Wait()

		var everyone scorecard
		for i, c := range clients {
			c.Do("n")
			// On a machine too busy to store in time, a player is told so and plays on.
			Eventually(t, fmt.Sprint("the totals of p", i, " agree"), func() bool { return scorecardOf(ClassicStats(t, c.Do("stats --json"))) == cards[i] })
			everyone = scorecard{everyone.games + cards[i].games, everyone.guesses + cards[i].guesses, max(everyone.most, cards[i].most)}
		}
		global := scorecardOf(ClassicStats(t, clients[0].Do("stats --global --json")))
		node.Stop()
		rebuilt := rebuildScorecards(t, node.Data, db)
		if global != everyone || *rebuilt[""] != everyone {
			t.Errorf("the clients counted %+v, the server %+v, and the rows give %+v", everyone, global, *rebuilt[""])
		}
		for i, card := range cards {
			if got := *rebuilt[fmt.Sprint("p", i)]; got != card {
				t.Errorf("the rows of p%d give %+v, want %+v", i, got, card)
			}
		}
	})
}

// underLoad has each login play on until the server goes away. It returns once
// they have won some games, and wait returns once they have stopped.
func underLoad(t *testing.T, node *Node, logins []Login, wins []atomic.Int64) (wait func()) {
	t.Helper()
	var playing sync.WaitGroup
	var total atomic.Int64
	for i, login := range logins {
		c := node.SSHLobby(t, login)
		playing.Go(func() {
			_ = playSloppily(c, i, 100_000, func(int) { wins[i].Add(1); total.Add(1) }) // until the server goes
		})
	}
	Eventually(t, "games are being won", func() bool { return total.Load() > 50 })
	return playing.Wait
}

func loadLogins(t *testing.T) (logins []Login, wins []atomic.Int64) {
	t.Helper()
	for i := range 5 {
		logins = append(logins, NewLogin(t, fmt.Sprint("p", i)))
	}
	return logins, make([]atomic.Int64, len(logins))
}

func TestNoWonGameIsLostOrDoubledByKill9(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	logins, wins := loadLogins(t)
	for round := 0; ; round++ {
		process := Spawn(t, data, "--max-rate=0")
		for i, login := range logins {
			// One game may have been stored, and the server killed before it said so.
			seen, stored := wins[i].Load(), ClassicStats(t, process.Node.Output(t, login, "stats --json")).Games
			if stored != seen && stored != seen+1 {
				t.Fatalf("round %d: p%d saw %d wins, and %d are stored", round, i, seen, stored)
			}
			wins[i].Store(stored)
		}
		if round == 4 {
			return
		}
		wait := underLoad(t, &process.Node, logins, wins)
		process.Kill()
		wait()
	}
}

func TestABackupTakenUnderLoadRestores(t *testing.T) {
	t.Parallel()
	node, file, restored := Start(t), filepath.Join(t.TempDir(), "backup.db"), t.TempDir()
	logins, wins := loadLogins(t)
	wait := underLoad(t, node, logins, wins)
	before := wins[0].Load()
	output, err := exec.Command(Binary(t), "backup", "--data", node.Data, file).CombinedOutput()
	Must(t, err)
	Contains(t, string(output), filepath.Join(node.Data, "ssh_host_ed25519_key"))
	node.Stop()
	wait()
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v", info, err)
	}

	Must(t, exec.Command(Binary(t), "restore", "--data", restored, file).Run())
	rows := *rebuildScorecards(t, restored, "")[""]
	c := Start(t, func(c *server.Config) { c.Data = restored }).SSHLobby(t, logins[0])
	if global := scorecardOf(ClassicStats(t, c.Do("stats --global --json"))); global != rows {
		t.Errorf("the totals are %+v, and the rows give %+v", global, rows)
	}
	c.PlayClassic(1)
	if got := ClassicStats(t, c.Do("stats --json")).Games; got <= before {
		t.Errorf("p0 has %d games, and had won %d before the backup", got, before)
	}
}

func healthStatus(t *testing.T, node *Node) int {
	t.Helper()
	response, err := http.Get("http://" + node.Web + "/healthz")
	Must(t, err)
	response.Body.Close()
	return response.StatusCode
}

func TestPlayGoesOnWhileStorageIsLocked(t *testing.T) {
	t.Parallel()
	node, ada := Start(t), NewLogin(t, "ada")
	raw, err := sql.Open("sqlite", store.Path(node.Data)+"?_txlock=immediate&_pragma=busy_timeout(5000)")
	Must(t, err)
	defer raw.Close()
	lock, err := raw.Begin()
	Must(t, err)

	alone := node.Run(t, ada, "guesser", "Ada\nc\n")
	Contains(t, alone.Stdout, "CORRECT? I win! Thanks for playing!\n")
	WantText(t, alone.Stderr, results.ErrNotSavedYet.Text+"\n")
	guest := node.TelnetLobby(t)
	guest.PlayClassic(1)
	Contains(t, guest.Output(), "guesses\r\n\r\nDo you want to play again? \r\nOverall results:", "not saved yet")
	Eventually(t, "the cause is logged", func() bool { return strings.Contains(node.Log.String(), "database is locked") })
	if status := healthStatus(t, node); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz answers %d", status)
	}

	Must(t, lock.Rollback())
	Eventually(t, "the server is healthy", func() bool { return healthStatus(t, node) == http.StatusOK })
	Contains(t, node.Output(t, Login{}, "stats ada --json"), `"guesser":{"games":1,`)
	Contains(t, guest.Do("stats --global --json"), `"classic":{"games":1,`, `"guesser":{"games":1,`)
}

func TestPlayGoesOnWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	process := Spawn(t, t.TempDir())
	limitFileSize := func(size string) {
		output, err := exec.Command(Need(t, "prlimit"), "--pid", fmt.Sprint(process.Process.Pid), "--fsize="+size+":").CombinedOutput()
		if err != nil {
			t.Fatal(errors.Join(err, errors.New(string(output))))
		}
	}
	c := process.TelnetLobby(t)
	c.Do("name ada")
	limitFileSize("4096")
	c.PlayClassic(3)
	Contains(t, c.Output(), "not saved yet")
	limitFileSize("unlimited")
	Eventually(t, "the games are stored", func() bool { return ClassicStats(t, c.Do("stats --json")).Games == 3 })
}

func TestASecondServerOnOneFolderIsRefused(t *testing.T) {
	t.Parallel()
	first := Spawn(t, t.TempDir())
	if _, err := server.Start(server.Config{Data: first.Data, SSH: "0"}); err == nil || !strings.Contains(err.Error(), "another guess server is using") {
		t.Fatalf("got %v", err)
	}
	first.Kill()
	Start(t, func(c *server.Config) { c.Data = first.Data })
}
