package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Exists fails unless dir holds an embedded database.
func Exists(dir string) error {
	if _, err := os.Stat(Path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if sizeOf(Path(dir)) == 0 {
		return fmt.Errorf("there is no database in %s; name the server's data folder with --data", dir)
	}
	return nil
}

// Backup writes a consistent copy of the embedded database in dir, which may be
// in use, to a file that does not exist yet.
func Backup(ctx context.Context, dir, file string) error {
	if err := Exists(dir); err != nil {
		return err
	}
	isFree := func(string) error {
		if _, err := os.Lstat(file); err == nil {
			return fmt.Errorf("%s exists already, and a backup never overwrites a file", file)
		}
		return nil
	}
	if err := isFree(file); err != nil {
		return err
	}
	// Read-only, so that it never applies a stray log to the file.
	return copyDatabase(ctx, fileURL(Path(dir))+"?mode=ro", file, isFree)
}

// Restore makes a backup the embedded database of dir, which must not be in use.
// The database that was there goes into a new folder, whose path it returns.
func Restore(ctx context.Context, dir, file string, schema fs.FS) (previous string, err error) {
	if _, err := os.Stat(file); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if same, _ := filepath.Abs(file); same == Path(dir) {
		return "", fmt.Errorf("%s is the database itself; move it out of the data folder first", file)
	}
	err = checkIntegrity(ctx, file)
	if err == nil {
		err = copyDatabase(ctx, fileURL(file)+"?mode=ro", Path(dir), func(draft string) error {
			if err := checkSchema(draft, schema); err != nil {
				return err
			}
			previous, err = setAside(dir)
			return err
		})
	}
	if err != nil {
		return previous, fmt.Errorf("cannot restore %s: %w", file, err)
	}
	return previous, nil
}

// checkSchema fails unless a file is a database of ours that this version can open.
func checkSchema(path string, schema fs.FS) error {
	address := fileURL(path) + "?mode=rw" + durable
	err := withSQLite(address, func(pool *sql.DB) error {
		_, err := pool.Exec("SELECT 1 FROM goose_db_version, counters")
		return err
	})
	if err != nil {
		return errors.New("it is not a database of guess")
	}
	pool, err := openPool(address, schema)
	if err != nil {
		return err
	}
	return pool.Close()
}

// setAside moves a database and its journals into a new folder, unless there are none.
func setAside(dir string) (folder string, err error) {
	folder = filepath.Join(dir, "replaced-"+time.Now().Format("20060102-150405.000"))
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	for _, suffix := range []string{"", "-wal", "-shm", "-journal"} {
		if err := os.Rename(Path(dir)+suffix, Path(folder)+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return folder, err
		}
	}
	if os.Remove(folder) == nil { // it is empty
		return "", nil
	}
	return folder, nil
}

// copyDatabase gives the copy its name only once it is whole and on disk, and
// approve, if there is one, has passed it.
func copyDatabase(ctx context.Context, source, target string, approve func(draft string) error) error {
	// Its mode is 0600, which SQLite's journals copy.
	draft, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target)+".*.partial")
	if err != nil {
		return err
	}
	draft.Close()
	defer os.Remove(draft.Name())
	err = withSQLite(source+"&_pragma=busy_timeout(5000)"+durable, func(pool *sql.DB) error {
		_, err := pool.ExecContext(ctx, "VACUUM INTO ?", fileURL(draft.Name()))
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot copy the database: %w", err)
	}
	if approve != nil {
		if err := approve(draft.Name()); err != nil {
			return err
		}
	}
	if err := os.Rename(draft.Name(), target); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(target)); err == nil {
		_ = folder.Sync() // not every system can
		folder.Close()
	}
	return nil
}
