// Package store is the database. Its SQL is written once and runs on SQLite
// and on PostgreSQL; sqlite.go and postgres.go hold all that differs. It decides
// nothing about who may do what.
package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"
)

// A Store reads at any time, and writes through Write.
type Store struct {
	Reader
	// OnCommit, if set before the first write, hears of every write transaction.
	OnCommit func(took time.Duration, err error)

	db      *sql.DB
	engine  *engine
	writer  writer
	history *history
	skew    atomic.Int64 // the database's clock less this machine's
}

// An engine is what differs between the databases.
type engine struct {
	// begin starts a transaction and takes the one write lock. With writers in
	// single file, the order of seq is the order of commit. A shared database
	// numbers this node's transactions: each is one above the last that committed.
	begin func(ctx context.Context, conn *sql.Conn) (number int64, err error)
	// placeholders rewrites the ? of a query.
	placeholders func(query string) string
	// statementTimeout is zero where no timer is needed.
	statementTimeout time.Duration
	// listen is nil unless other nodes share the database.
	listen func(ctx context.Context, heard func(topic string)) error
	// release runs after the database has closed.
	release func() error
}

func (e *engine) statementContext() (context.Context, context.CancelFunc) {
	if e.statementTimeout == 0 {
		return context.Background(), func() {}
	}
	return context.WithTimeout(context.Background(), e.statementTimeout)
}

func newStore(db *sql.DB, e *engine) *Store {
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return &Store{
		Reader: Reader{&statements{on: db, engine: e}},
		db:     db, engine: e, history: newHistory(), writer: writer{turn: make(chan struct{}, 1)},
	}
}

// Shared reports whether other nodes may use the database too.
func (s *Store) Shared() bool { return s.engine.listen != nil }

// Now is the time on the database's clock, which all nodes share.
func (s *Store) Now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

// Close waits for the write under way, and closes the database.
func (s *Store) Close() error {
	s.writer.turn <- struct{}{}
	defer func() { <-s.writer.turn }()
	s.writer.disconnect()
	err := s.db.Close()
	if s.engine.release != nil {
		err = errors.Join(err, s.engine.release())
	}
	return err
}

// Probe makes the smallest write there is, to learn whether writing works.
func (s *Store) Probe() error {
	return s.Write(func(tx Tx) error {
		_, err := tx.increment("probes")
		return err
	})
}

// Prune deletes what has expired: tickets, bans, news, dead nodes, past periods.
func (tx Tx) Prune(now time.Time) error {
	at, hourAgo, lastWeek := now.UnixMilli(), now.Add(-time.Hour).UnixMilli(), Week.Slot(now)-7
	return tx.script(
		step(`DELETE FROM tickets WHERE expires_at < ?`, at),
		step(`DELETE FROM bans WHERE ends_at BETWEEN 1 AND ?`, at),
		step(`DELETE FROM news WHERE at < ? AND seq < (SELECT MAX(seq) FROM news)`, hourAgo),
		step(`DELETE FROM nodes WHERE seen_at < ?`, hourAgo),
		step(`DELETE FROM writers WHERE wrote_at < ?`, now.AddDate(0, 0, -1).UnixMilli()),
		step(`DELETE FROM totals WHERE cut <> 'bucket' AND cut IN ('day', 'week') AND slot < ?`, lastWeek),
	)
}

func (tx Tx) increment(counter string) (value int64, err error) {
	err = tx.row(step(`UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value`, counter), &value)
	return value, err
}
