package database

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"
)

// migrate runs those of schema's migrations/*.sql that have not run yet. It
// leaves a newer database untouched.
// Clustered is what the engine says to keep a table in order of its key.
func migrate(db *sql.DB, schema fs.FS, dialect goose.Dialect, clustered string, options ...goose.ProviderOption) error {
	paths, err := fs.Glob(schema, "migrations/*.sql")
	if err != nil {
		return err
	}
	for i, path := range paths {
		text, err := fs.ReadFile(schema, path)
		if err != nil {
			return err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, strings.ReplaceAll(string(text), "/*clustered*/", clustered))
			return err
		}}
		options = append(options, goose.WithGoMigrations(goose.NewGoMigration(int64(i+1), up, nil)))
	}
	provider, err := goose.NewProvider(dialect, db, nil, options...)
	if err != nil {
		return err
	}
	found, err := provider.GetDBVersion(context.Background())
	if err != nil {
		return err
	}
	if found > int64(len(paths)) {
		return fmt.Errorf("it is from a newer version of guess (schema %d, and this one knows %d); upgrade guess", found, len(paths))
	}
	_, err = provider.Up(context.Background())
	return err
}
