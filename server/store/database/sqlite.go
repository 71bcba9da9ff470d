package database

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

const (
	// durable makes a commit wait for the disk. On macOS only fullfsync does.
	durable     = "&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)"
	busyTimeout = "busy_timeout(1500)"
	// maxLogSize is well above what the write-ahead log reaches between SQLite's
	// own checkpoints, unless a long read holds those up.
	maxLogSize = 16 << 20
)

// Path is where the embedded database of a data folder lives.
func Path(dir string) string { return filepath.Join(dir, "guess.db") }

func logPath(dir string) string { return Path(dir) + "-wal" }

// lockFolder keeps other processes out: a second would not hear of the first one's rooms.
func lockFolder(dir string) (*flock.Flock, error) {
	// Readable by all, so that one made by root does not shut the service's user out.
	lock := flock.New(filepath.Join(dir, "guess.lock"), flock.SetPermissions(0o644))
	mine, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder: %w", err)
	}
	if !mine {
		return nil, fmt.Errorf("another guess server is using the data folder %s; stop it, or choose another with --data", dir)
	}
	return lock, nil
}

// OpenSQLite opens the embedded database in dir, making it if need be.
func OpenSQLite(dir string, schema fs.FS) (*DB, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	file := &sqliteFile{dir: dir, lock: lock, logHoldsErased: true} // a crash may have left it so
	pool, err := file.open(schema)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", Path(dir), err), file.close())
	}
	return newDB(pool, file, nil), nil
}

// OpenMemory returns a database that lasts until it is closed.
func OpenMemory(schema fs.FS) (*DB, error) {
	pool, err := openPool("file:/"+rand.Text()+"?vfs=memdb", schema)
	if err != nil {
		return nil, err
	}
	return newDB(pool, nil, nil), nil
}

func openPool(address string, schema fs.FS) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", address+"&_pragma="+busyTimeout)
	if err != nil {
		return nil, err
	}
	err = migrate(pool, schema, goose.DialectSQLite3, "WITHOUT ROWID")
	if err == nil {
		// The log's file appears with the first read after the switch.
		_, err = pool.Exec("PRAGMA journal_mode = WAL; SELECT COUNT(*) FROM sqlite_schema")
	}
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return pool, nil
}

// Erased says that this transaction deletes something which must not linger in
// the write-ahead log.
func (s *Statements) Erased() { s.erased = true }

// TrimLog empties the write-ahead log if it has grown large or holds something
// erased. While somebody's long read prevents that, it does nothing.
func (db *DB) TrimLog() {
	if db.file == nil {
		return
	}
	large := sizeOf(logPath(db.file.dir)) > maxLogSize
	if large && db.file.check() == nil {
		// This does the copying, and unlike eraseLog lets writers go on meanwhile.
		_, _ = db.pool.Exec("PRAGMA wal_checkpoint(PASSIVE)")
	}
	db.writer.turn <- struct{}{}
	defer func() { <-db.writer.turn }()
	if large || db.file.logHoldsErased {
		db.eraseLog()
	}
}

// eraseLog needs the writer's turn, so it waits only briefly for readers. If it
// fails, TrimLog tries again.
func (db *DB) eraseLog() {
	if db.file == nil || db.file.check() != nil {
		return
	}
	_, _ = db.pool.Exec("PRAGMA busy_timeout(20); PRAGMA wal_checkpoint(TRUNCATE); PRAGMA " + busyTimeout)
	db.file.logHoldsErased = sizeOf(logPath(db.file.dir)) > 0
}

// sizeOf is 0 for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// withSQLite opens a database for one task.
func withSQLite(address string, task func(*sql.DB) error) error {
	pool, err := sql.Open("sqlite", address)
	if err != nil {
		return err
	}
	return errors.Join(task(pool), pool.Close())
}

// checkIntegrity only reads, so that a damaged file stays as it is.
func checkIntegrity(ctx context.Context, path string) error {
	return withSQLite(fileURL(path)+"?mode=ro&_pragma="+busyTimeout, func(pool *sql.DB) error {
		var verdict string
		if err := pool.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return errors.New("it is damaged")
	})
}

func fileURL(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).EscapedPath()
}
