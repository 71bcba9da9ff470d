package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

// ErrUnknownOutcome says that a write may or may not have been stored: the
// answer to its COMMIT was lost, and the database could not be asked.
var ErrUnknownOutcome = errors.New("the database did not confirm the commit, and cannot be reached")

// outcomeTimeout bounds finding out what became of a commit. It outlasts the
// time for which a lost connection can keep the write lock.
const outcomeTimeout = 4 * time.Second

// A writer does group commit. Whoever gets the turn runs every job that has
// queued, in one transaction; there is no timer and no goroutine.
type writer struct {
	mu    sync.Mutex
	queue []*job

	turn chan struct{} // holding it guards the rest
	conn *sql.Conn
	tx   *Statements
}

type job struct {
	work func(*Statements) error
	err  error
	done chan struct{}
}

// Write runs work once in a transaction, and returns when that is on disk. If
// work fails or panics, what it wrote is undone, and others who share the commit
// go on. Any error but ErrUnknownOutcome means that nothing was stored.
func (db *DB) Write(work func(*Statements) error) error {
	w, mine := &db.writer, &job{work: work, done: make(chan struct{})}
	w.mu.Lock()
	w.queue = append(w.queue, mine)
	w.mu.Unlock()
	select {
	case <-mine.done:
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
		select {
		case <-mine.done:
		default:
			db.commitQueue()
		}
	}
	return mine.err
}

func (db *DB) commitQueue() {
	w := &db.writer
	w.mu.Lock()
	jobs := w.queue
	w.queue = nil
	w.mu.Unlock()

	began := time.Now()
	err := db.file.check()
	if err == nil {
		err = db.transact(jobs)
	}
	if db.OnCommit != nil {
		db.OnCommit(time.Since(began), err)
	}
	for _, j := range jobs {
		if j.err == nil {
			j.err = err
		}
		close(j.done)
	}
}

// transact leaves each job's own failure in the job, and returns the transaction's.
func (db *DB) transact(jobs []*job) (err error) {
	defer func() {
		if err != nil {
			db.writer.disconnect()
		}
	}()
	ctx, cancel := db.statementContext()
	defer cancel()
	number, err := db.begin(ctx)
	if err != nil {
		return err
	}
	tx := db.writer.tx
	if len(jobs) == 1 { // alone, it needs no savepoint
		if jobs[0].run(tx) != nil {
			return tx.exec("ROLLBACK")
		}
		return db.commit(number)
	}
	for _, j := range jobs {
		if err := j.runInSavepoint(tx); err != nil {
			return err
		}
	}
	return db.commit(number)
}

func (j *job) run(tx *Statements) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		j.err = err
	}()
	return j.work(tx)
}

func (j *job) runInSavepoint(tx *Statements) error {
	if err := tx.exec("SAVEPOINT job"); err != nil {
		return err
	}
	if j.run(tx) != nil {
		if err := tx.exec("ROLLBACK TO job"); err != nil {
			return errors.Join(j.err, err)
		}
	}
	return tx.exec("RELEASE job")
}

// begin keeps one connection and its statements between transactions, where
// sql.Tx would cost a goroutine and fresh statements for each.
func (db *DB) begin(ctx context.Context) (number int64, err error) {
	w := &db.writer
	if w.conn != nil {
		number, err = db.lock(ctx)
		if err == nil || !db.Shared() {
			return number, err
		}
		w.disconnect() // it may have broken while it was idle
	}
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return 0, err
	}
	w.conn, w.tx = conn, &Statements{db: db, on: conn}
	return db.lock(ctx)
}

// lock starts a transaction and takes the one write lock. With writers in single
// file, the order of a table's seq is the order of commit.
func (db *DB) lock(ctx context.Context) (number int64, err error) {
	if db.Shared() {
		return db.lockPostgres(ctx)
	}
	return 0, db.writer.tx.exec("BEGIN IMMEDIATE")
}

func (db *DB) commit(number int64) error {
	tx := db.writer.tx
	err := tx.exec("COMMIT")
	if !db.Shared() {
		if err == nil && tx.erased {
			tx.erased = false
			db.eraseLog()
		}
		return err
	}
	if err != nil {
		err = db.findOutcome(number, err)
	}
	if err == nil {
		db.postgres.history.commits.Store(number)
	}
	return err
}

// findOutcome returns nil if a transaction went through although its COMMIT
// failed. Once the write lock is ours again that transaction is over, and the
// number of the next one tells whether it counted.
func (db *DB) findOutcome(number int64, failure error) error {
	ctx, cancel := context.WithTimeout(context.Background(), outcomeTimeout)
	defer cancel()
	defer db.writer.disconnect()
	for {
		db.writer.disconnect()
		next, err := db.begin(ctx)
		switch {
		case err == nil && next > number:
			return nil
		case err == nil:
			return failure
		}
		if !sleep(ctx, 100*time.Millisecond) {
			return fmt.Errorf("%w: %w", ErrUnknownOutcome, failure)
		}
	}
}

// disconnect closes the connection for good, which rolls back whatever a
// failure left open.
func (w *writer) disconnect() {
	if w.conn == nil {
		return
	}
	w.tx.close()
	_ = w.conn.Raw(func(any) error { return driver.ErrBadConn })
	w.conn = nil
}
