package store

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
const outcomeTimeout = 5 * time.Second

// A writer does group commit. Whoever gets the turn runs every job that has
// queued, in one transaction; there is no timer and no goroutine.
type writer struct {
	mu    sync.Mutex
	queue []*job

	turn chan struct{} // holding it guards the rest
	conn *sql.Conn
	tx   Tx
}

type job struct {
	work func(Tx) error
	err  error
	done chan struct{}
}

// Write runs work once in a transaction, and returns when that is on disk. If
// work fails or panics, what it wrote is undone, and others who share the commit
// go on. Any error but ErrUnknownOutcome means that nothing was stored.
func (s *Store) Write(work func(Tx) error) error {
	w, mine := &s.writer, &job{work: work, done: make(chan struct{})}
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
			s.commitQueue()
		}
	}
	return mine.err
}

// Append is an old name of Write.
func (s *Store) Append(work func(Tx) error) error { return s.Write(work) }

func (s *Store) commitQueue() {
	w := &s.writer
	w.mu.Lock()
	jobs := w.queue
	w.queue = nil
	w.mu.Unlock()

	began := time.Now()
	err := s.transact(jobs)
	if err != nil {
		w.disconnect()
	}
	if s.OnCommit != nil {
		s.OnCommit(time.Since(began), err)
	}
	for _, j := range jobs {
		if j.err == nil {
			j.err = err
		}
		close(j.done)
	}
}

// transact leaves each job's own failure in the job, and returns the transaction's.
func (s *Store) transact(jobs []*job) error {
	ctx, cancel := s.engine.statementContext()
	defer cancel()
	number, err := s.begin(ctx)
	if err != nil {
		return err
	}
	tx := s.writer.tx
	if len(jobs) == 1 { // alone, it needs no savepoint
		if jobs[0].run(tx) != nil {
			return tx.script(step("ROLLBACK"))
		}
		return s.commit(number)
	}
	for _, j := range jobs {
		if err := j.runInSavepoint(tx); err != nil {
			return err
		}
	}
	return s.commit(number)
}

func (j *job) run(tx Tx) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		j.err = err
	}()
	return j.work(tx)
}

func (j *job) runInSavepoint(tx Tx) error {
	if err := tx.script(step("SAVEPOINT job")); err != nil {
		return err
	}
	if j.run(tx) != nil {
		if err := tx.script(step("ROLLBACK TO job")); err != nil {
			return errors.Join(j.err, err)
		}
	}
	return tx.script(step("RELEASE job"))
}

// begin keeps one connection and its statements between transactions, where
// sql.Tx would cost a goroutine and fresh statements for each.
func (s *Store) begin(ctx context.Context) (number int64, err error) {
	w := &s.writer
	if w.conn != nil {
		number, err = s.engine.begin(ctx, w.conn)
		if err == nil || !s.Shared() {
			return number, err
		}
		w.disconnect() // it may have broken while it was idle
	}
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return 0, err
	}
	w.conn, w.tx = conn, Tx{Reader{&statements{on: conn, engine: s.engine}}}
	return s.engine.begin(ctx, conn)
}

func (s *Store) commit(number int64) error {
	err := s.writer.tx.script(step("COMMIT"))
	if err != nil && s.Shared() {
		err = s.findOutcome(number, err)
	}
	if err == nil {
		s.history.committed(number)
	}
	return err
}

// findOutcome returns nil if a transaction went through although its COMMIT
// failed. Once the write lock is ours again that transaction is over, and the
// number of the next one tells whether it counted.
func (s *Store) findOutcome(number int64, failure error) error {
	ctx, cancel := context.WithTimeout(context.Background(), outcomeTimeout)
	defer cancel()
	defer s.writer.disconnect()
	for {
		s.writer.disconnect()
		next, err := s.begin(ctx)
		switch {
		case err == nil && next > number:
			return nil
		case err == nil:
			return failure
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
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
	w.tx.statements.close()
	_ = w.conn.Raw(func(any) error { return driver.ErrBadConn })
	w.conn = nil
}
