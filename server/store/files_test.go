package store_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	servertest.Must(t, err)
	return content
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	servertest.Must(t, os.WriteFile(path, content, 0o600))
}

func logOf(dir string) string { return store.Path(dir) + "-wal" }

func backUp(t *testing.T, dir string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "backup.db")
	servertest.Must(t, store.Backup(t.Context(), dir, file))
	return file
}

// afterCrash returns a data folder as kill -9 would leave an open one.
func afterCrash(t *testing.T, dir string) string {
	t.Helper()
	left := t.TempDir()
	write(t, store.Path(left), read(t, store.Path(dir)))
	write(t, logOf(left), read(t, logOf(dir)))
	return left
}

func wantRefusal(t *testing.T, dir string, parts ...string) {
	t.Helper()
	before, _ := os.ReadFile(store.Path(dir))
	_, err := store.OpenSQLite(dir)
	servertest.Contains(t, fmt.Sprint(err), parts...)
	if after, _ := os.ReadFile(store.Path(dir)); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestAnInterruptedBackupLeavesNothing(t *testing.T) {
	t.Parallel()
	dir, target := t.TempDir(), t.TempDir()
	addPlayer(t, mustOpen(t, dir, ""), "ada")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	err := store.Backup(ctx, dir, filepath.Join(target, "backup.db"))
	if left, _ := os.ReadDir(target); err == nil || len(left) > 0 {
		t.Errorf("got %v, and it left %v", err, left)
	}
}

func TestACopyOverAStaleLogIsRefusedAndRestoreIsTheWay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := mustOpen(t, dir, "")
	ada := addPlayer(t, s, "ada")
	s.TrimLog()
	backup, plainCopy := backUp(t, dir), read(t, store.Path(dir))
	addGames(t, s, wins("old", ada.ID, 300)...)
	runSQL(t, "sqlite", store.Path(dir), "PRAGMA wal_checkpoint(TRUNCATE)")
	addPlayer(t, s, "bob")
	addGames(t, s, wins("new", ada.ID, 100)...)
	if !exists(t, mustOpen(t, afterCrash(t, dir), ""), "bob") {
		t.Fatal("a crash lost a commit")
	}

	for _, content := range [][]byte{read(t, backup), plainCopy} {
		mixed := afterCrash(t, dir)
		write(t, store.Path(mixed), content)
		wantRefusal(t, mixed, "guess.db-wal", "guess restore")
	}

	crashed := afterCrash(t, dir)
	previous, err := store.Restore(t.Context(), crashed, backup)
	servertest.Must(t, err)
	if restored := mustOpen(t, crashed, ""); !exists(t, restored, "ada") || exists(t, restored, "bob") {
		t.Error("the database is not the backup's")
	}
	if !exists(t, mustOpen(t, previous, ""), "bob") {
		t.Error("the database that was replaced is not kept whole")
	}
}

func TestRestoreChangesNothingIfItCannotFinish(t *testing.T) {
	t.Parallel()
	dir, files := t.TempDir(), t.TempDir()
	s := mustOpen(t, dir, "")
	addPlayer(t, s, "ada")
	backup := backUp(t, dir)
	_, err := store.Restore(t.Context(), dir, backup)
	servertest.Contains(t, fmt.Sprint(err), "another guess server")
	servertest.Must(t, s.Close())

	whole := read(t, backup)
	for name, content := range map[string][]byte{"empty": nil, "half": whole[:len(whole)/2], "text": bytes.Repeat([]byte("text\n"), 100), "newer": whole} {
		write(t, filepath.Join(files, name), content)
	}
	runSQL(t, "sqlite", filepath.Join(files, "foreign"), "CREATE TABLE other (n)")
	runSQL(t, "sqlite", filepath.Join(files, "newer"), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)")
	for name, cause := range map[string]string{
		"missing": "no such file", "empty": "not a database", "half": "malformed", "text": "not a database", "foreign": "not a database of guess", "newer": "newer version",
	} {
		_, err := store.Restore(t.Context(), dir, filepath.Join(files, name))
		servertest.Contains(t, fmt.Sprint(err), cause)
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 || !exists(t, mustOpen(t, dir, ""), "ada") {
		t.Errorf("the folder has %v", left)
	}
}

func TestAnEmptiedOrMissingDatabaseIsNoNewServer(t *testing.T) {
	t.Parallel()
	for size := range 2 {
		dir := t.TempDir()
		write(t, store.Path(dir), make([]byte, size))
		wantRefusal(t, dir, fmt.Sprint(size, " bytes"), "guess restore")
	}
	for _, log := range []string{"commits", ""} { // a log that was just emptied is a witness too
		dir := t.TempDir()
		write(t, logOf(dir), []byte(log))
		wantRefusal(t, dir, "missing", "guess restore")
	}
}

func TestWritesFailOnceTheFileIsGone(t *testing.T) {
	t.Parallel()
	for name, accident := range map[string]func(dir, backup string) error{
		"deleted":     func(dir, _ string) error { return os.Remove(store.Path(dir)) },
		"log deleted": func(dir, _ string) error { return os.Remove(logOf(dir)) },
		"emptied":     func(dir, _ string) error { return os.Truncate(store.Path(dir), 0) },
		"replaced":    func(dir, backup string) error { return os.Rename(backup, store.Path(dir)) },
		"overwritten": func(dir, backup string) error { return os.WriteFile(store.Path(dir), read(t, backup), 0o600) },
	} {
		dir := t.TempDir()
		s := mustOpen(t, dir, "")
		addPlayer(t, s, "ada")
		servertest.Must(t, accident(dir, backUp(t, dir)))
		before, _ := os.ReadFile(store.Path(dir))
		servertest.Contains(t, fmt.Sprint(name, s.Probe()), "deleted or replaced")
		servertest.Contains(t, fmt.Sprint(name, s.Close()), "deleted or replaced")
		if after, _ := os.ReadFile(store.Path(dir)); name != "log deleted" && !bytes.Equal(before, after) {
			t.Errorf("%s: the file was written to", name)
		}
	}
}

func TestAMovedDatabaseIsRefusedWithTheWayOut(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := mustOpen(t, dir, "")
	addPlayer(t, s, "ada")
	servertest.Must(t, s.Close())
	_, err := store.Move(dir, servertest.NewDatabase(t))
	servertest.Must(t, err)
	marker := filepath.Join(dir, "guess.moved")
	servertest.Contains(t, fmt.Sprint(store.Backup(t.Context(), dir, filepath.Join(dir, "stale.db"))), "pg_dump", marker)
	wantRefusal(t, dir, "GUESS_DB", marker)
	servertest.Must(t, os.Remove(marker))
	if !exists(t, mustOpen(t, dir, ""), "ada") {
		t.Error("the way out loses ada")
	}
}

// longRead is an operator's open transaction.
func longRead(t *testing.T, dir string) (end func()) {
	t.Helper()
	raw, err := sql.Open("sqlite", store.Path(dir))
	servertest.Must(t, err)
	tx, err := raw.Begin()
	servertest.Must(t, err)
	servertest.Must(t, tx.QueryRow("SELECT COUNT(*) FROM players").Scan(new(int)))
	return func() {
		servertest.Must(t, tx.Rollback())
		servertest.Must(t, raw.Close())
	}
}

func TestAForgottenNameLeavesTheFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := mustOpen(t, dir, "")
	var players []store.Player
	servertest.Must(t, s.Write(func(tx store.Tx) error {
		for i := range 400 { // enough for pages to split
			name := fmt.Sprintf("name-%03d", i*37%400)
			player, err := tx.AddPlayer(store.Name{Text: name, Key: name}, "", time.Now())
			if err != nil {
				return err
			}
			players = append(players, player)
		}
		return nil
	}))
	wantGone := func(name string) {
		if bytes.Contains(append(read(t, store.Path(dir)), read(t, logOf(dir))...), []byte(name)) {
			t.Errorf("%s is still there", name)
		}
	}
	for i := 1; i < len(players); i += 20 {
		merge(t, s, players[i].ID, store.Nobody)
		wantGone(players[i].Name)
	}
	end := longRead(t, dir)
	merge(t, s, players[0].ID, store.Nobody)
	end()
	servertest.Must(t, s.CatchUp(t.Context()))
	wantGone(players[0].Name)
}

func TestTheLogShrinksAfterALongRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := mustOpen(t, dir, "")
	servertest.Must(t, s.CatchUp(t.Context()))
	end := longRead(t, dir)
	servertest.Must(t, s.Write(func(tx store.Tx) error { return tx.SetNode("large", make([]byte, 17<<20), time.Now()) }))
	servertest.Must(t, s.CatchUp(t.Context()))
	held := len(read(t, logOf(dir)))
	end()
	servertest.Must(t, s.CatchUp(t.Context()))
	if after := len(read(t, logOf(dir))); held < 17<<20 || after > 0 {
		t.Errorf("the log had %d bytes, and then %d", held, after)
	}
}
