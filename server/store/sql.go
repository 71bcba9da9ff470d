package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"
)

// A Reader reads the database: as last committed, or within a Tx.
type Reader struct{ statements *statements }

// A Tx is a write transaction. It holds the one write lock, so what it reads
// stays true until it commits.
type Tx struct{ Reader }

// statements prepares each query once, on the pool or on the writer's connection.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	engine   *engine
	prepared sync.Map // query text to *sql.Stmt
}

// A query is SQL and its arguments.
type query struct {
	text string
	args []any
}

func step(text string, args ...any) query { return query{text, args} }

func (s *statements) run(text string, use func(context.Context, *sql.Stmt) error) error {
	ctx, cancel := s.engine.statementContext()
	defer cancel()
	known, ok := s.prepared.Load(text)
	if !ok {
		statement, err := s.on.PrepareContext(ctx, s.engine.placeholders(text))
		if err != nil {
			return err
		}
		if known, ok = s.prepared.LoadOrStore(text, statement); ok {
			statement.Close()
		}
	}
	return use(ctx, known.(*sql.Stmt))
}

func (s *statements) close() {
	for _, statement := range s.prepared.Range {
		statement.(*sql.Stmt).Close()
	}
}

// row scans the first row into targets, and leaves them alone if there is none.
func (r Reader) row(q query, targets ...any) error {
	return r.statements.run(q.text, func(ctx context.Context, statement *sql.Stmt) error {
		err := statement.QueryRowContext(ctx, q.args...).Scan(targets...)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		return err
	})
}

// each scans every row into targets and calls visit, which must not query.
func (r Reader) each(q query, visit func(), targets ...any) error {
	return r.while(q, func() bool { visit(); return true }, targets...)
}

// while is each, up to the row for which visit returns false.
func (r Reader) while(q query, visit func() bool, targets ...any) error {
	return r.statements.run(q.text, func(ctx context.Context, statement *sql.Stmt) error {
		rows, err := statement.QueryContext(ctx, q.args...)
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
func collect[T any](r Reader, q query, fields func(*T) []any) (all []T, err error) {
	var one T
	err = r.each(q, func() { all = append(all, one) }, fields(&one)...)
	return all, err
}

func itself[T any](value *T) []any { return []any{value} }

// change runs a statement and reports whether it touched a row.
func (tx Tx) change(q query) (changed bool, err error) {
	err = tx.statements.run(q.text, func(ctx context.Context, statement *sql.Stmt) error {
		result, err := statement.ExecContext(ctx, q.args...)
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
func (tx Tx) script(queries ...query) error {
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
		if _, err := tx.change(query{text, chunk}); err != nil {
			return err
		}
	}
	return nil
}
