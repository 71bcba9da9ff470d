// Package database holds all that differs between SQLite and PostgreSQL:
// connections, the one write lock, group commit, migrations and backups. It
// knows nothing of players or games.
package database

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// A DB reads at any time, and writes through Write.
type DB struct {
	// OnCommit, if set before the first write, hears of every write transaction.
	OnCommit func(took time.Duration, err error)

	pool   *sql.DB
	reads  *Statements
	writer writer

	// Exactly one is set, but for a database in memory, which has neither.
	file     *sqliteFile
	postgres *postgres

	skew atomic.Int64 // the database's clock less this machine's
}

func newDB(pool *sql.DB, file *sqliteFile, server *postgres) *DB {
	const connections = 8
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	db := &DB{pool: pool, file: file, postgres: server, writer: writer{turn: make(chan struct{}, 1)}}
	db.reads = &Statements{db: db, on: pool}
	return db
}

// Shared reports whether other nodes may use the database too.
func (db *DB) Shared() bool { return db.postgres != nil }

// Now is the time on the database's clock, which all nodes share.
func (db *DB) Now() time.Time { return time.Now().Add(time.Duration(db.skew.Load())) }

// Committed runs queries on the database as last committed.
func (db *DB) Committed() *Statements { return db.reads }

// Close waits for the write under way, and closes the database.
func (db *DB) Close() error {
	db.writer.turn <- struct{}{}
	defer func() { <-db.writer.turn }()
	if err := db.file.check(); err != nil {
		// Closing would write the log into whatever has taken the file's place.
		return errors.Join(err, db.file.close())
	}
	db.writer.disconnect()
	return errors.Join(db.pool.Close(), db.file.close())
}

// statementContext bounds one statement. SQLite's cannot hang on a network, and
// so are spared the timer.
func (db *DB) statementContext() (context.Context, context.CancelFunc) {
	if !db.Shared() {
		return context.Background(), func() {}
	}
	return context.WithTimeout(context.Background(), statementTimeout)
}

// Statements prepares each query once, on the pool or in the writer's transactions.
type Statements struct {
	db *DB
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	prepared sync.Map // query text to *sql.Stmt
	erased   bool     // see Erased
}

// Run calls use with the prepared form of a query whose placeholders are ?.
func (s *Statements) Run(text string, use func(context.Context, *sql.Stmt) error) error {
	ctx, cancel := s.db.statementContext()
	defer cancel()
	if known, ok := s.prepared.Load(text); ok {
		return use(ctx, known.(*sql.Stmt))
	}
	native := text
	if s.db.Shared() {
		native = numberPlaceholders(text)
	}
	statement, err := s.on.PrepareContext(ctx, native)
	if err != nil {
		return err
	}
	known, raced := s.prepared.LoadOrStore(text, statement)
	if raced {
		statement.Close()
	}
	return use(ctx, known.(*sql.Stmt))
}

func (s *Statements) exec(text string, args ...any) error {
	return s.Run(text, func(ctx context.Context, statement *sql.Stmt) error {
		_, err := statement.ExecContext(ctx, args...)
		return err
	})
}

func (s *Statements) close() {
	for _, statement := range s.prepared.Range {
		statement.(*sql.Stmt).Close()
	}
}
