// Package store is the SQL of players, rooms, groups and scores, written once for
// SQLite and PostgreSQL. It decides nothing about who may do what.
package store

import (
	"crypto/rand"
	"embed"
	"encoding/binary"

	"guess.example.org/guess/server/store/database"
	"guess.example.org/guess/server/store/query"
	"guess.example.org/guess/server/store/scores"
)

// A released migration never changes: add the next number.
//
//go:embed migrations/*.sql
var schema embed.FS

// ErrUnknownOutcome says that a write may or may not have been stored.
var ErrUnknownOutcome = database.ErrUnknownOutcome

const (
	// Nobody is the id of no player.
	Nobody = scores.Nobody
	// Piece is the most rows that one Write should change.
	Piece = query.Piece
)

// A Store reads at any time, and writes through Write.
type Store struct {
	Reader
	*database.DB
}

// A Reader reads the database: as last committed, or within a Tx.
type Reader struct {
	scores.Reader
	db query.Reader
}

func newReader(statements *database.Statements) Reader {
	db := query.Reader{Statements: statements}
	return Reader{scores.NewReader(db), db}
}

// A Tx is a write transaction. It holds the one write lock, so what it reads
// stays true until it commits, and everybody waits for it. See Piece.
type Tx struct {
	Reader
	scores.Writer
	db query.Tx
}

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
	return &Store{newReader(db.Committed()), db}, nil
}

// Write runs work once in a transaction, and returns when that is on disk. If
// work fails or panics, what it wrote is undone, and others who share the commit
// go on. Any error but ErrUnknownOutcome means that nothing was stored.
func (s *Store) Write(work func(Tx) error) error {
	return s.DB.Write(func(statements *database.Statements) error {
		reader := newReader(statements)
		tx := query.Tx{Reader: reader.db}
		return work(Tx{reader, scores.NewWriter(tx), tx})
	})
}

// Notify tells the other nodes, on commit, that there is something new to read.
func (tx Tx) Notify(topic string) error { return tx.db.Notify(topic) }

// Probe makes the smallest write there is, to learn whether writing works.
func (s *Store) Probe() error {
	return s.Write(func(tx Tx) error {
		_, err := tx.db.Increment("probes")
		return err
	})
}

// DailyKey returns the secret number that the daily puzzles are drawn from. The first call makes it.
func (s *Store) DailyKey() (key int64, err error) {
	read := query.New(`SELECT value FROM counters WHERE name = 'daily_key'`)
	if err := s.db.Row(read, &key); err != nil || key != 0 {
		return key, err
	}
	var random [8]byte
	rand.Read(random[:])
	err = s.Write(func(tx Tx) error {
		err := tx.db.Script(query.New(`INSERT INTO counters VALUES ('daily_key', ?) ON CONFLICT (name) DO NOTHING`, int64(binary.BigEndian.Uint64(random[:])|1)))
		if err != nil {
			return err
		}
		return tx.db.Row(read, &key)
	})
	return key, err
}
