package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A sqliteFile guards the embedded database against what SQLite would take in
// silence: a file that was emptied, deleted or replaced.
type sqliteFile struct {
	dir  string
	lock *flock.Flock
	// handle stays open, because closing it would drop SQLite's locks on the file.
	handle *os.File
	opened map[string]fs.FileInfo // the file and its log, by path

	logHoldsErased bool // guarded by the writer's turn
}

const restoreAdvice = "put a backup in its place with: guess restore FILE"

func (f *sqliteFile) open(schema fs.FS) (*sql.DB, error) {
	if err := f.createIfMissing(); err != nil {
		return nil, err
	}
	var err error
	if f.handle, err = os.Open(Path(f.dir)); err != nil {
		return nil, err
	}
	if err := f.checkBeforeOpening(); err != nil {
		return nil, err
	}
	pool, err := openPool(fileURL(Path(f.dir))+"?mode=rw&_pragma=secure_delete(ON)"+durable, schema)
	if err != nil {
		return nil, err
	}
	f.opened = map[string]fs.FileInfo{}
	for _, path := range []string{Path(f.dir), logPath(f.dir)} {
		if f.opened[path], err = os.Stat(path); err != nil {
			return nil, errors.Join(err, pool.Close())
		}
	}
	return pool, nil
}

// createIfMissing never leaves an empty file, so one that is empty was cut.
func (f *sqliteFile) createIfMissing() error {
	if _, err := os.Stat(Path(f.dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(logPath(f.dir)); err == nil {
		return fmt.Errorf("it is missing, but its log is there; delete %s to start empty, or %s", logPath(f.dir), restoreAdvice)
	}
	return copyDatabase(context.Background(), "file::memory:?mode=memory", Path(f.dir), nil)
}

func (f *sqliteFile) checkBeforeOpening() error {
	usesLog, err := f.usesLog()
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("it has %d bytes, and so is not a database; delete it to start empty, or %s", sizeOf(Path(f.dir)), restoreAdvice)
	}
	if err != nil || sizeOf(logPath(f.dir)) == 0 {
		return err
	}
	// The last run left its log behind, and SQLite would apply that to any file.
	// A backup's header gives it away. Another copy shows as damage, which is
	// looked for only briefly, so that a start after a crash stays quick.
	if !usesLog {
		return fmt.Errorf("it is a backup, and the log %s of another database would damage it; put the backup in place with: guess restore FILE", logPath(f.dir))
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := checkIntegrity(ctx, Path(f.dir)); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w, or %s is the log of another database; %s", err, logPath(f.dir), restoreAdvice)
	}
	return nil
}

// usesLog reads from the header whether the file is in WAL mode, which no backup is.
func (f *sqliteFile) usesLog() (bool, error) {
	const writeVersion, wal = 18, 2
	var header [100]byte
	_, err := f.handle.ReadAt(header[:], 0)
	return header[writeVersion] == wal, err
}

// check fails if writes would no longer reach the files that the next start opens.
func (f *sqliteFile) check() error {
	if f == nil {
		return nil
	}
	usesLog, err := f.usesLog()
	intact := usesLog && err == nil
	for path, opened := range f.opened {
		now, err := os.Stat(path)
		intact = intact && err == nil && os.SameFile(opened, now)
	}
	if !intact {
		return fmt.Errorf("the database %s or its log was deleted or replaced while in use; stop the server, and %s", Path(f.dir), restoreAdvice)
	}
	return nil
}

func (f *sqliteFile) close() error {
	if f == nil {
		return nil
	}
	if f.handle != nil {
		f.handle.Close()
	}
	return f.lock.Unlock()
}
