package main

import (
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

// A format is a folder of testdata, with what a release wrote and answered. Every
// later version must open those files whole, so they are never made again.
type format struct {
	folder string
	// added matches the keys that answers have gained since.
	added *regexp.Regexp
	// keys is how many SSH keys the player ada has.
	keys int
}

func forEachFormat(t *testing.T, test func(*testing.T, format)) {
	t.Parallel()
	for _, f := range []format{
		{"v1", regexp.MustCompile(`"daily":(\{[^}]*\}|\[[^\]]*\]),`), 2},
		{"v2", nil, 0},
	} {
		t.Run(f.folder, func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func (f format) file(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", f.folder, name))
	servertest.Must(t, err)
	return string(content)
}

// dataFolder returns a data folder with the database, in which the open room has not expired.
func (f format) dataFolder(t *testing.T) string {
	dir := t.TempDir()
	servertest.Must(t, os.WriteFile(store.Path(dir), []byte(f.file(t, "guess.db")), 0o600))
	_, err := openDatabase(t, "sqlite", store.Path(dir)).Exec("UPDATE room_events SET at = ?", time.Now().UnixMilli())
	servertest.Must(t, err)
	return dir
}

func openDatabase(t *testing.T, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	servertest.Must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func (f format) checkAnswers(t *testing.T, data, db string) {
	admin := servertest.NewLogin(t, "root")
	node := servertest.Start(t, func(c *server.Config) { c.Data, c.DB, c.Admins = data, db, admin.Key.Save(t)+".pub" })
	export := f.file(t, "export.json")
	answers := f.file(t, "answers.txt") + "$ room " + servertest.Decode[tournament.Export](t, export).Code + " export\n" + export
	for _, exchange := range strings.Split(answers, "$ ")[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got := node.Output(t, admin, command)
		if f.added != nil {
			got = f.added.ReplaceAllString(got, "")
		}
		if got != want {
			t.Errorf("%s:\ngot  %swant %s", command, got, want)
		}
	}
	servertest.Contains(t, node.Output(t, admin, "admin bans"), "eve", "192.0.2.0/24")
	node.SSHLobby(t, admin).PlayClassic(1)
	servertest.Contains(t, node.Output(t, admin, "stats --json"), `"classic":{"games":1,`)
}

func TestAReleasedDatabaseOpensWhole(t *testing.T) { forEachFormat(t, opensWhole) }

func opensWhole(t *testing.T, f format) {
	data := f.dataFolder(t)
	s, err := store.OpenSQLite(data)
	servertest.Must(t, err)
	ada, err := s.PlayerNamed(store.Name{Key: "ada"})
	servertest.Must(t, err)
	if keys, err := s.Keys(ada.ID); len(keys) != f.keys || ada.Passcode == "" {
		t.Errorf("ada has lost her passcode or a key: %v, %v", keys, err)
	}
	servertest.Must(t, s.Close())
	f.checkAnswers(t, data, "")
}

// runGuess fails the test unless the binary exits with a status and says something.
func runGuess(t *testing.T, input string, status int, saying string, args ...string) {
	t.Helper()
	command := exec.Command(servertest.Binary(t), args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !strings.Contains(string(output), saying) {
		t.Errorf("%v: got %v and %s, want %d and %q", args, err, output, status, saying)
	}
}

func TestVerifyCommand(t *testing.T) { forEachFormat(t, verifies) }

func verifies(t *testing.T, f format) {
	export := f.file(t, "export.json")
	runGuess(t, "", 0, servertest.Decode[tournament.Export](t, export).Digest, "verify", filepath.Join("testdata", f.folder, "export.json"))
	fromPowerShell, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(export)
	servertest.Must(t, err)
	runGuess(t, fromPowerShell, 0, "holds", "verify", "-")
	for field, complaint := range map[string]string{`"guess":`: "does not hold", `"hint":"`: "hint is", `"secret":`: "secret is", `"seed":"`: "seed hashes to", `"rank":`: "rank is"} {
		runGuess(t, strings.Replace(export, field, field+"9", 1), 1, complaint, "verify", "-")
	}
	runGuess(t, "rank,name", 1, "no tournament export", "verify", "-")
}

func TestMoveCopiesEverything(t *testing.T) { forEachFormat(t, moves) }

func moves(t *testing.T, f format) {
	data, db := f.dataFolder(t), servertest.NewDatabase(t)
	move := func(status int, saying string) { runGuess(t, "", status, saying, "move", "--data", data, "--db", db) }
	busy := servertest.Start(t, func(c *server.Config) { c.DB = db })
	target := openDatabase(t, "pgx", db)
	rowsIn := func(db *sql.DB, table string) (rows int) {
		servertest.Must(t, db.QueryRow("SELECT COUNT(*) FROM "+table).Scan(&rows))
		return rows
	}
	servertest.Eventually(t, "the node is listed", func() bool { return rowsIn(target, "nodes") > 0 })
	move(1, "a server is running on the target")
	busy.Stop()
	move(0, "Copied it all")
	move(1, "not empty")

	source, tables := openDatabase(t, "sqlite", store.Path(data)), ""
	servertest.Must(t, source.QueryRow(`SELECT group_concat(name, ' ') FROM sqlite_schema
		WHERE type = 'table' AND name NOT IN ('news', 'writers', 'goose_db_version', 'sqlite_sequence')`).Scan(&tables))
	for table := range strings.FieldsSeq(tables) {
		if from, to := rowsIn(source, table), rowsIn(target, table); from != to {
			t.Errorf("%s has %d of %d rows", table, to, from)
		}
	}
	f.checkAnswers(t, t.TempDir(), db)
}
