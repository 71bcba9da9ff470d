package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"guess.example.org/guess/server/store/database"
	"guess.example.org/guess/server/store/query"
)

// movedTables are all but those that only running nodes use.
var movedTables = []string{
	"counters", "players", "player_keys", "tickets", "heirs",
	"games", "totals", "rooms", "room_events", "open_seats", "bans",
	"resumable_games", "pending_merges", "deleted_rooms", "pending_results",
	"player_groups", "members", "member_totals", "group_rooms",
}

// Move copies the embedded database of dir into an empty PostgreSQL, all or
// nothing, and returns the count of rows by table. It marks the original as stale.
func Move(dir, url string) (copied map[string]int, err error) {
	if err := database.Exists(dir); err != nil {
		return nil, err
	}
	source, err := newStore(database.OpenSQLite(dir, schema))
	if err != nil {
		return nil, err
	}
	defer source.Close()
	target, err := OpenPostgres(url)
	if err != nil {
		return nil, err
	}
	defer target.Close()
	if copied, err = source.copyTo(target); err != nil {
		return nil, err
	}
	const note = "guess move has copied guess.db to PostgreSQL. While this file is here, guess refuses to use guess.db.\n"
	if err := os.WriteFile(movedPath(dir), []byte(note), 0o644); err != nil {
		return nil, fmt.Errorf("it is all copied, but the embedded database cannot be marked as stale: %w", err)
	}
	return copied, nil
}

func (s *Store) copyTo(target *Store) (copied map[string]int, err error) {
	copied = map[string]int{}
	return copied, target.Write(func(tx Tx) error {
		var rows, nodes int
		err := tx.db.Row(query.New(`SELECT (SELECT COUNT(*) FROM players) + (SELECT COUNT(*) FROM games) + (SELECT COUNT(*) FROM heirs) + (SELECT COUNT(*) FROM bans),
			(SELECT COUNT(*) FROM nodes WHERE seen_at > ?)`, target.Now().Add(-5*time.Second).UnixMilli()), &rows, &nodes)
		switch {
		case err != nil:
			return err
		case rows > 0:
			return errors.New("the target database is not empty")
		case nodes > 0: // it would not hear of the bans
			return errors.New("a server is running on the target database; stop it first")
		}
		if err := tx.db.Script(query.New("DELETE FROM counters")); err != nil {
			return err
		}
		for _, table := range movedTables {
			err := s.db.Run("SELECT * FROM "+table, func(ctx context.Context, all *sql.Stmt) (err error) {
				copied[table], err = tx.copyRows(ctx, table, all)
				return err
			})
			if err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
		}
		return nil
	})
}

func (tx Tx) copyRows(ctx context.Context, table string, all *sql.Stmt) (count int, err error) {
	rows, err := all.QueryContext(ctx)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return 0, err
	}
	head := "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ")"
	row := "(" + strings.Repeat("?, ", len(columns)-1) + "?)"
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	var batch []any
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return 0, err
		}
		batch = append(batch, values...)
		count++
		if count%1024 == 0 {
			if err := tx.db.Insert(head, row, "", batch); err != nil {
				return 0, err
			}
			batch = batch[:0]
		}
	}
	return count, errors.Join(rows.Err(), tx.db.Insert(head, row, "", batch))
}
