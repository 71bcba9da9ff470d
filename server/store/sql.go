package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
)

// A statement is SQL and its arguments.
type statement struct {
	text string
	args []any
}

func query(text string, args ...any) statement { return statement{text, args} }

// row scans the first row into targets, and leaves them alone if there is none.
func (r Reader) row(q statement, targets ...any) error {
	return r.statements.Run(q.text, func(ctx context.Context, prepared *sql.Stmt) error {
		err := prepared.QueryRowContext(ctx, q.args...).Scan(targets...)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
}

// each scans every row into targets and calls visit, which must not query.
func (r Reader) each(q statement, visit func(), targets ...any) error {
	return r.while(q, func() bool { visit(); return true }, targets...)
}

// while is each, up to the row for which visit returns false.
func (r Reader) while(q statement, visit func() bool, targets ...any) error {
	return r.statements.Run(q.text, func(ctx context.Context, prepared *sql.Stmt) error {
		rows, err := prepared.QueryContext(ctx, q.args...)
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

// collect returns a T for each row. Fields lists where its columns go.
func collect[T any](r Reader, q statement, fields func(*T) []any) (all []T, err error) {
	var one T
	err = r.each(q, func() { all = append(all, one) }, fields(&one)...)
	return all, err
}

func itself[T any](value *T) []any { return []any{value} }

// change runs a statement and reports whether it touched a row.
func (tx Tx) change(q statement) (changed bool, err error) {
	err = tx.statements.Run(q.text, func(ctx context.Context, prepared *sql.Stmt) error {
		result, err := prepared.ExecContext(ctx, q.args...)
		if err != nil {
			return err
		}
		count, err := result.RowsAffected()
		changed = count > 0
		return err
	})
	return changed, err
}

// script runs statements in order, up to the first that fails.
func (tx Tx) script(queries ...statement) error {
	for _, q := range queries {
		if _, err := tx.change(q); err != nil {
			return err
		}
	}
	return nil
}

// insert adds many rows with few statements. Row is one row's VALUES, and args
// are those of all rows, end to end.
func (tx Tx) insert(head, row, tail string, args []any) error {
	const mostRows = 32
	columns := strings.Count(row, "?")
	for chunk := range slices.Chunk(args, columns*mostRows) {
		text := head + " VALUES " + strings.Repeat(row+",", len(chunk)/columns-1) + row + " " + tail
		if _, err := tx.change(statement{text, chunk}); err != nil {
			return err
		}
	}
	return nil
}
