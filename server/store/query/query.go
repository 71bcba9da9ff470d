// Package query runs SQL and scans its rows, for the store's packages.
package query

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"guess.example.org/guess/server/store/database"
)

// Piece is the most rows that one Write should change. Larger work records its
// effect at once, and its rows follow piece by piece, with other writes between.
const Piece = 250

// A Reader runs queries, on the database as last committed or in a transaction.
type Reader struct{ *database.Statements }

// A Tx also runs statements that write.
type Tx struct{ Reader }

// A Statement is SQL and its arguments.
type Statement struct {
	Text string
	Args []any
}

// New returns a statement whose placeholders are ?.
func New(text string, args ...any) Statement { return Statement{text, args} }

// Row scans the first row into targets, and leaves them alone if there is none.
func (r Reader) Row(q Statement, targets ...any) error {
	return r.Run(q.Text, func(ctx context.Context, prepared *sql.Stmt) error {
		err := prepared.QueryRowContext(ctx, q.Args...).Scan(targets...)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
}

// Each scans every row into targets and calls visit, which must not query.
func (r Reader) Each(q Statement, visit func(), targets ...any) error {
	return r.While(q, func() bool { visit(); return true }, targets...)
}

// While is Each, up to the row for which visit returns false.
func (r Reader) While(q Statement, visit func() bool, targets ...any) error {
	return r.Run(q.Text, func(ctx context.Context, prepared *sql.Stmt) error {
		rows, err := prepared.QueryContext(ctx, q.Args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			if !visit() {
				break
			}
		}
		return rows.Err()
	})
}

// Collect returns a T for each row. Fields lists where its columns go.
func Collect[T any](r Reader, q Statement, fields func(*T) []any) (all []T, err error) {
	var one T
	err = r.Each(q, func() { all = append(all, one) }, fields(&one)...)
	return all, err
}

// Itself is the fields of a row that has one column.
func Itself[T any](value *T) []any { return []any{value} }

// Change runs a statement and reports whether it touched a row.
func (tx Tx) Change(q Statement) (changed bool, err error) {
	err = tx.Run(q.Text, func(ctx context.Context, prepared *sql.Stmt) error {
		result, err := prepared.ExecContext(ctx, q.Args...)
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		changed = count > 0
		return err
	})
	return changed, err
}

// Script runs statements in order, up to the first that fails.
func (tx Tx) Script(queries ...Statement) error {
	for _, q := range queries {
		if _, err := tx.Change(q); err != nil {
			return err
		}
	}
	return nil
}

// Insert adds many rows with few statements. Row is one row's VALUES, and args
// are those of all rows, end to end.
func (tx Tx) Insert(head, row, tail string, args []any) error {
	const mostRows = 32
	columns := strings.Count(row, "?")
	for chunk := range slices.Chunk(args, columns*mostRows) {
		text := head + " VALUES " + strings.Repeat(row+",", len(chunk)/columns-1) + row + " " + tail
		if _, err := tx.Change(Statement{text, chunk}); err != nil {
			return err
		}
	}
	return nil
}

// First returns the first of some rows, or else the zero T.
func First[T any](all []T, err error) (one T, _ error) {
	if len(all) > 0 {
		one = all[0]
	}
	return one, err
}

// Bit is how both engines store a truth value.
func Bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// DeletePiece deletes at most a Piece of the rows of a table that meet a condition.
func DeletePiece(table, key, where string, args ...any) Statement {
	return New(`DELETE FROM `+table+` WHERE (`+key+`) IN (SELECT `+key+` FROM `+table+` WHERE `+where+` LIMIT ?)`, append(args, Piece)...)
}

// Increment adds 1 to a row of the counters table.
func (tx Tx) Increment(counter string) (value int64, err error) {
	err = tx.Row(New(`UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value`, counter), &value)
	return value, err
}
