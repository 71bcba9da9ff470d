package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"time"
)

// A writer shares commits. Whoever gets the turn runs every job that has
// queued, in one transaction; there is no timer and no goroutine.
type writer struct {
	mu    sync.Mutex
	queue []*job

	turn chan struct{} // holding it guards the rest
	conn *sql.Conn
	tx   Tx
}

type job struct {
	run  func(Tx) error
	err  error
	done chan struct{}
}

var errAbandoned = errors.New("the transaction was abandoned")

// Write runs work in a transaction, and returns once that is on disk. If work
// fails, what it wrote is undone, and others who share the commit go on.
func (s *Store) Write(work func(Tx) error) error {
	var refusal error
	err := s.Append(func(tx Tx) error {
		if err := tx.script(step("SAVEPOINT job")); err != nil {
			return err
		}
		if refusal = work(tx); refusal != nil {
			if err := tx.script(step("ROLLBACK TO job")); err != nil {
				return errors.Join(refusal, err)
			}
		}
		return tx.script(step("RELEASE job"))
	})
	if err != nil {
		return err
	}
	return refusal
}

// Append is Write for work that fails only when the database does. It saves
// the savepoint, so a failure is one for all who share the commit.
func (s *Store) Append(work func(Tx) error) error {
	w, mine := &s.writer, &job{run: work, done: make(chan struct{})}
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

func (s *Store) commitQueue() {
	w := &s.writer
	w.mu.Lock()
	jobs := w.queue
	w.queue = nil
	w.mu.Unlock()

	began, err := time.Now(), errAbandoned // stands if a job panics
	defer func() {
		if err != nil {
			w.disconnect()
		}
		if s.OnCommit != nil {
			s.OnCommit(time.Since(began), err)
		}
		for _, j := range jobs {
			j.err = err
			close(j.done)
		}
	}()
	err = s.transact(jobs)
}

func (s *Store) transact(jobs []*job) error {
	if err := s.begin(); err != nil {
		return err
	}
	for _, j := range jobs {
		if err := j.run(s.writer.tx); err != nil {
			return err
		}
	}
	return s.writer.tx.script(step("COMMIT"))
}

// begin keeps one connection and its statements between transactions. sql.Tx
// would cost a goroutine and fresh statements for each.
func (s *Store) begin() error {
	w := &s.writer
	if w.conn == nil {
		ctx, cancel := context.WithTimeout(context.Background(), connectTime)
		defer cancel()
		conn, err := s.db.Conn(ctx)
		if err != nil {
			return err
		}
		w.conn, w.tx = conn, Tx{Reader{&statements{on: conn, engine: s.engine}}}
	}
	for _, text := range s.engine.begin {
		if err := w.tx.script(step(text)); err != nil {
			return err
		}
	}
	return nil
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
