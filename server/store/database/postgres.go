package database

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	connectTimeout   = 5 * time.Second
	statementTimeout = 10 * time.Second
)

// postgres is what a node keeps about a shared database.
type postgres struct {
	config  *pgx.ConnConfig
	history history
}

// unambiguousURL has no @ but the one before the host. With another, part of a
// password could pass for a host or a database, and errors name those.
var unambiguousURL = regexp.MustCompile(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)

// ParseURL reads a database's URL. Its error does not repeat the URL, which may hold a password.
func ParseURL(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil || !unambiguousURL.MatchString(url) {
		return nil, errors.New("the database URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE; percent-encode any @ / ? # or % in the password")
	}
	return config, nil
}

// OpenPostgres opens a database that other nodes may share.
func OpenPostgres(url string, schema fs.FS) (*DB, error) {
	config, err := ParseURL(url)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = connectTimeout
	config.RuntimeParams["application_name"] = "guess"

	db := newDB(stdlib.OpenDB(*config), nil, &postgres{config: config, history: history{writer: rand.Text()}})
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err == nil {
		err = migrate(db.pool, schema, goose.DialectPostgres, "", goose.WithSessionLocker(locker))
	}
	if err == nil {
		err = db.SetClock()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the PostgreSQL database: %w", err), db.Close())
	}
	return db, nil
}

// instanceQuery changes when another server answers, when this one restarts,
// and when the database or its tables are made anew, as by a restore.
const instanceQuery = `concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath('counters'))`

// lockPostgres numbers this node's transactions: each is one above the last that committed.
func (db *DB) lockPostgres(ctx context.Context) (number int64, err error) {
	conn := db.writer.conn
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	defer time.AfterFunc(evictionInterval, func() { db.evictFrozenWriter(waiting) }).Stop()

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
		RETURNING commits, `+instanceQuery, db.postgres.history.writer, db.Now().UnixMilli()).Scan(&number, &instance)
	if err != nil {
		return 0, err
	}
	db.postgres.history.observe(instance, number <= db.postgres.history.commits.Load())
	return number, nil
}

const evictionInterval = 250 * time.Millisecond

// evictFrozenWriter ends the session of a node that holds the write lock and has
// stopped in the middle of a statement or its result, where no timeout of
// PostgreSQL's own applies. It keeps looking until ctx ends.
func (db *DB) evictFrozenWriter(ctx context.Context) {
	for again := true; again; again = sleep(ctx, evictionInterval) {
		// If this fails, the wait for the lock times out and is reported.
		_, _ = db.pool.ExecContext(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objid = hashtext('guess')::oid)
			AND datname = current_database() AND state = 'active' AND wait_event_type = 'Client'
			AND state_change < pg_catalog.clock_timestamp() - interval '2.5 seconds'`)
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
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
func (db *DB) SetClock() error {
	asked, known := time.Now(), db.postgres.history.commits.Load()
	var theirs time.Time
	var instance string
	var commits int64
	ctx, cancel := db.statementContext()
	defer cancel()
	err := db.pool.QueryRowContext(ctx, `SELECT clock_timestamp(), `+instanceQuery+`,
		COALESCE((SELECT commits FROM writers WHERE id = $1), 0)`, db.postgres.history.writer).Scan(&theirs, &instance, &commits)
	if err != nil {
		return err
	}
	db.postgres.history.observe(instance, commits < known)
	// Their clock was read at some time during the query. Moving only as far as
	// that demands keeps a slow answer from shaking ours.
	least, most := int64(time.Until(theirs)), int64(theirs.Sub(asked))
	db.skew.Store(min(max(db.skew.Load(), least), most))
	return nil
}

// Notify tells the other nodes, on commit, that there is something new to read.
func (s *Statements) Notify(topic string) error {
	if !s.db.Shared() {
		return nil
	}
	return s.exec("SELECT pg_notify('guess', ?)", topic)
}

// Listen calls receive for each Notify on a shared database, until ctx ends or
// the connection is lost. Notifications only save time: tables hold the truth.
func (db *DB) Listen(ctx context.Context, receive func(topic string)) error {
	conn, err := pgx.ConnectConfig(ctx, db.postgres.config)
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
		receive(notification.Payload)
	}
}
