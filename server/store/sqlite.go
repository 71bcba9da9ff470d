package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// Path is where the embedded database of a data folder lives.
func Path(dir string) string { return filepath.Join(dir, "guess.db") }

// OpenSQLite opens the embedded database in dir, making it if need be. Only one
// process may have it open: a second would not hear of the first one's rooms.
func OpenSQLite(dir string) (*Store, error) {
	// Readable by all, so that one made by root does not shut the service's user out.
	lock := flock.New(filepath.Join(dir, "guess.lock"), flock.SetPermissions(0o644))
	switch mine, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot use the data folder: %w", err)
	case !mine:
		return nil, fmt.Errorf("another guess server is using the data folder %s; stop it, or choose another with --data", dir)
	}
	// SQLite would make the file readable by all. Its journals copy this mode.
	err := createPrivate(Path(dir))
	var s *Store
	if err == nil || errors.Is(err, fs.ErrExist) {
		s, err = openSQLite(fileURL(Path(dir)) + "?_pragma=synchronous(FULL)&_pragma=secure_delete(FAST)")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", Path(dir), err), lock.Unlock())
	}
	s.engine.release = lock.Unlock
	return s, nil
}

// OpenMemory returns a database that lasts until it is closed.
func OpenMemory() (*Store, error) { return openSQLite("file:/" + rand.Text() + "?vfs=memdb") }

func openSQLite(address string) (*Store, error) {
	db, err := sql.Open("sqlite", address+"&_pragma=busy_timeout(1500)")
	if err != nil {
		return nil, err
	}
	if err = migrate(db, goose.DialectSQLite3, "WITHOUT ROWID"); err == nil {
		_, err = db.Exec("PRAGMA journal_mode = WAL")
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return newStore(db, &engine{
		begin: func(ctx context.Context, conn *sql.Conn) (int64, error) {
			_, err := conn.ExecContext(ctx, "BEGIN IMMEDIATE")
			return 0, err
		},
		placeholders: func(query string) string { return query },
	}), nil
}

// Exists fails unless dir holds an embedded database.
func Exists(dir string) error {
	_, err := os.Stat(Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database in %s; name the server's data folder with --data", dir)
	}
	return err
}

// Backup writes a consistent copy of the embedded database in dir, which may be
// in use, to a file that does not exist yet.
func Backup(dir, file string) error {
	if err := Exists(dir); err != nil {
		return err
	}
	if err := createPrivate(file); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, and a backup never overwrites a file", file)
	} else if err != nil {
		return err
	}
	if err := vacuumInto(Path(dir), file); err != nil {
		return errors.Join(fmt.Errorf("cannot copy the database: %w", err), os.Remove(file))
	}
	return nil
}

func vacuumInto(source, target string) error {
	db, err := sql.Open("sqlite", fileURL(source)+"?mode=rw&_pragma=busy_timeout(5000)&_pragma=synchronous(FULL)")
	if err != nil {
		return err
	}
	_, err = db.Exec("VACUUM INTO ?", fileURL(target))
	return errors.Join(err, db.Close())
}

func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func fileURL(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath()
}
