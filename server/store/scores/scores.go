// Package scores is the store's SQL for games and for what they add up to:
// histories, totals, boards, and the change of their owner.
package scores

import (
	"guess.example.org/guess/server/store/query"
)

// A Reader reads scores. It is part of the store's Reader.
type Reader struct{ db query.Reader }

// NewReader returns a reader that runs its queries on db.
func NewReader(db query.Reader) Reader { return Reader{db} }

// A Writer changes scores. It is part of the store's Tx.
type Writer struct {
	db   query.Tx
	read Reader
}

// NewWriter returns a writer that works within a transaction.
func NewWriter(tx query.Tx) Writer { return Writer{tx, Reader{tx.Reader}} }
