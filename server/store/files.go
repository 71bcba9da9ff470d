package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"guess.example.org/guess/server/store/database"
)

// Path is where the embedded database of a data folder lives.
func Path(dir string) string { return database.Path(dir) }

// movedPath is the file that marks the embedded database as stale.
func movedPath(dir string) string { return filepath.Join(dir, "guess.moved") }

func checkNotMoved(dir string) error {
	if _, err := os.Stat(movedPath(dir)); err == nil {
		return fmt.Errorf("the database in %s has moved to PostgreSQL: serve that with GUESS_DB, and back it up with pg_dump; to use the embedded one as it was before the move, delete %s", dir, movedPath(dir))
	}
	return nil
}

// Backup writes a consistent copy of the embedded database in dir, which may be
// in use, to a file that does not exist yet.
func Backup(ctx context.Context, dir, file string) error {
	if err := checkNotMoved(dir); err != nil {
		return err
	}
	return database.Backup(ctx, dir, file)
}

// Restore makes a backup the embedded database of dir, which must not be in use.
// The database that was there goes into a new folder, whose path it returns.
func Restore(ctx context.Context, dir, file string) (previous string, err error) {
	previous, err = database.Restore(ctx, dir, file, schema)
	if err != nil {
		return previous, err
	}
	if err := os.Remove(movedPath(dir)); !errors.Is(err, fs.ErrNotExist) {
		return previous, err
	}
	return previous, nil
}
