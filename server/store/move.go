package store

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// movedTables are all but those that only running nodes use.
var movedTables = []string{
	"counters", "players", "player_keys", "tickets", "heirs",
	"games", "totals", "rooms", "room_events", "open_seats", "bans",
}

// CopyTo copies the whole database into an empty one, all or nothing, and
// returns the count of rows by table.
func (s *Store) CopyTo(target *Store) (copied map[string]int, err error) {
	copied = map[string]int{}
	return copied, target.Write(func(tx Tx) error {
		var rows, nodes int
		err := tx.row(step(`SELECT (SELECT COUNT(*) FROM players) + (SELECT COUNT(*) FROM games) + (SELECT COUNT(*) FROM heirs) + (SELECT COUNT(*) FROM bans),
			(SELECT COUNT(*) FROM nodes WHERE seen_at > ?)`, target.Now().Add(-5*time.Second).UnixMilli()), &rows, &nodes)
		switch {
		case err != nil:
			return err
		case rows > 0:
			return errors.New("the target database is not empty")
		case nodes > 0: // it would not hear of the bans
			return errors.New("a server is running on the target database; stop it first")
		}
		if err := tx.script(step("DELETE FROM counters")); err != nil {
			return err
		}
		for _, table := range movedTables {
			if copied[table], err = s.copyTable(table, tx); err != nil {
				return fmt.Errorf("copying %s: %w", table, err)
			}
		}
		return nil
	})
}

func (s *Store) copyTable(table string, tx Tx) (count int, err error) {
	rows, err := s.db.Query("SELECT * FROM " + table)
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
		if count++; count%1024 == 0 {
			if err := tx.insert(head, row, "", batch); err != nil {
				return 0, err
			}
			batch = batch[:0]
		}
	}
	return count, errors.Join(rows.Err(), tx.insert(head, row, "", batch))
}
