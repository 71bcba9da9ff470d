// Package store is the SQL of players, games and rooms, written once for SQLite
// and PostgreSQL. It decides nothing about who may do what.
package store

import (
	"embed"

	"guess.example.org/guess/server/store/database"
)

// A released migration never changes: add the next number.
//
//go:embed migrations/*.sql
var schema embed.FS

// ErrUnknownOutcome says that a write may or may not have been stored.
var ErrUnknownOutcome = database.ErrUnknownOutcome

// A Store reads at any time, and writes through Write.
type Store struct {
	Reader
	*database.DB
}

// A Reader reads the database: as last committed, or within a Tx.
type Reader struct{ statements *database.Statements }

// A Tx is a write transaction. It holds the one write lock, so what it reads
// stays true until it commits, and everybody waits for it. See Piece.
type Tx struct{ Reader }

// OpenSQLite opens the embedded database in dir, making it if need be. Only one
// process may have it open.
func OpenSQLite(dir string) (*Store, error) {
	if err := checkNotMoved(dir); err != nil {
		return nil, err
	}
	return newStore(database.OpenSQLite(dir, schema))
}

// OpenPostgres opens a database that other nodes may share.
func OpenPostgres(url string) (*Store, error) { return newStore(database.OpenPostgres(url, schema)) }

// CheckURL fails if OpenPostgres would refuse the form of a URL. It does not connect.
func CheckURL(url string) error {
	_, err := database.ParseURL(url)
	return err
}

// OpenMemory returns a database that lasts until it is closed.
func OpenMemory() (*Store, error) { return newStore(database.OpenMemory(schema)) }

func newStore(db *database.DB, err error) (*Store, error) {
	if err != nil {
		return nil, err
	}
	return &Store{Reader{db.Committed()}, db}, nil
}

// Write runs work once in a transaction, and returns when that is on disk. If
// work fails or panics, what it wrote is undone, and others who share the commit
// go on. Any error but ErrUnknownOutcome means that nothing was stored.
func (s *Store) Write(work func(Tx) error) error {
	return s.DB.Write(func(tx *database.Statements) error { return work(Tx{Reader{tx}}) })
}

// Notify tells the other nodes, on commit, that there is something new to read.
func (tx Tx) Notify(topic string) error { return tx.statements.Notify(topic) }

// Probe makes the smallest write there is, to learn whether writing works.
func (s *Store) Probe() error {
	return s.Write(func(tx Tx) error {
		_, err := tx.increment("probes")
		return err
	})
}

func (tx Tx) increment(counter string) (value int64, err error) {
	err = tx.row(query(`UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value`, counter), &value)
	return value, err
}
