package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const connectTime = 5 * time.Second

// unambiguousURL has no @ but the one before the host. With another, part of a
// password could pass for a host or a database, and errors name those.
var unambiguousURL = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)

// OpenPostgres opens a database that other nodes may share. No error repeats
// the URL, which may hold a password.
func OpenPostgres(url string) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil || !unambiguousURL.MatchString(url) {
		return nil, errors.New("the database URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE; percent-encode any @ / ? # or % in the password")
	}
	config.ConnectTimeout = connectTime
	config.RuntimeParams["application_name"] = "guess"

	s := newStore(stdlib.OpenDB(*config), &engine{
		placeholders:     numberPlaceholders,
		statementTimeout: 10 * time.Second,
		listen:           func(ctx context.Context, heard func(string)) error { return listen(ctx, config, heard) },
	})
	s.engine.begin = s.beginPostgres
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err == nil {
		err = migrate(s.db, goose.DialectPostgres, "", goose.WithSessionLocker(locker))
	}
	if err == nil {
		err = s.SetClock()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the PostgreSQL database: %w", err), s.Close())
	}
	return s, nil
}

// instanceQuery changes when another server answers, when this one restarts,
// and when the database or its tables are made anew, as by a restore.
const instanceQuery = `concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath('counters'))`

func (s *Store) beginPostgres(ctx context.Context, conn *sql.Conn) (number int64, err error) {
	// Each statement must see what the last holder of the lock committed, and a
	// node that freezes or is cut off must not keep the lock. These are not
	// start-up parameters, because PgBouncer refuses those.
	_, err = conn.ExecContext(ctx, `BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL idle_in_transaction_session_timeout = '3s';
		SELECT pg_advisory_xact_lock(hashtext('guess'))`)
	if err != nil {
		return 0, err
	}
	var instance string
	err = conn.QueryRowContext(ctx, `INSERT INTO writers VALUES ($1, 1, $2)
		ON CONFLICT (id) DO UPDATE SET commits = writers.commits + 1, wrote_at = excluded.wrote_at
		RETURNING commits, `+instanceQuery, s.history.writer, s.Now().UnixMilli()).Scan(&number, &instance)
	if err != nil {
		return 0, err
	}
	s.history.observe(instance, number <= s.history.commits.Load())
	return number, nil
}

func numberPlaceholders(query string) string {
	var numbered strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(part)
	}
	return numbered.String()
}

// SetClock sets Now by a shared database's clock, and keeps Generation current.
func (s *Store) SetClock() error {
	asked, known := time.Now(), s.history.commits.Load()
	var theirs time.Time
	var instance string
	var commits int64
	err := s.row(step(`SELECT clock_timestamp(), `+instanceQuery+`, COALESCE((SELECT commits FROM writers WHERE id = ?), 0)`, s.history.writer),
		&theirs, &instance, &commits)
	if err != nil {
		return err
	}
	s.history.observe(instance, commits < known)
	// Their clock was read at some time during the query. Moving only as far as
	// that demands keeps a slow answer from shaking ours.
	least, most := int64(time.Until(theirs)), int64(theirs.Sub(asked))
	s.skew.Store(min(max(s.skew.Load(), least), most))
	return nil
}

// Notify tells the other nodes, on commit, that there is something new to read.
func (tx Tx) Notify(topic string) error {
	if tx.statements.engine.listen == nil {
		return nil
	}
	return tx.script(step("SELECT pg_notify('guess', ?)", topic))
}

// Listen calls heard for each Notify on a shared database, until ctx ends or
// the connection is lost. Notifications only save time: tables hold the truth.
func (s *Store) Listen(ctx context.Context, heard func(topic string)) error {
	return s.engine.listen(ctx, heard)
}

func listen(ctx context.Context, config *pgx.ConnConfig, heard func(string)) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN guess"); err != nil {
		return err
	}
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		heard(notification.Payload)
	}
}
