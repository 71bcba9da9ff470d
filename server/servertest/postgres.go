package servertest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// PostgresPassword is in the URL of every test database, so that tests can look
// for it in logs. The server does not ask for it.
const PostgresPassword = "not-for-the-log"

// A Postgres is a PostgreSQL server of the tests' own.
type Postgres struct {
	programs, dir string
	port          int
	durable       bool
}

// OnBothDatabases runs a test on SQLite, where db is empty, and on PostgreSQL,
// where it is the URL of a new database.
func OnBothDatabases(t *testing.T, test func(t *testing.T, db string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, NewDatabase(t)) })
}

var sharedPostgres = sync.OnceValues(func() (*Postgres, error) {
	p, err := launchPostgres(false)
	if err == nil {
		atExit(p.Remove)
	}
	return p, err
})

// NewDatabase returns the URL of an empty database, on a server that the
// package's tests share. The package needs Main.
func NewDatabase(t testing.TB) string {
	t.Helper()
	p, err := sharedPostgres()
	needPostgres(t, err)
	return p.NewDatabase(t)
}

// StartPostgres starts a server for one test, which may stop and start it.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	p, err := launchPostgres(false)
	needPostgres(t, err)
	t.Cleanup(p.Remove)
	return p
}

func needPostgres(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, exec.ErrNotFound) {
		Lack(t, "PostgreSQL")
	}
	Must(t, err)
}

// LaunchPostgres starts a server that the caller must Remove. It fails with
// exec.ErrNotFound where PostgreSQL is not installed.
// Unlike the tests' servers, it waits for the disk, as a benchmark needs.
func LaunchPostgres() (*Postgres, error) { return launchPostgres(true) }

func launchPostgres(durable bool) (*Postgres, error) {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb, err = debian[len(debian)-1], nil
	}
	if err != nil {
		return nil, err
	}
	p := &Postgres{programs: filepath.Dir(initdb), dir: filepath.Join(os.TempDir(), "guess-postgres-"+rand.Text()), durable: durable}
	if p.port, err = FreePort(); err != nil {
		return nil, err
	}
	if err := p.initialize(); err != nil {
		return nil, err
	}
	return p, p.Start()
}

// initialize makes the data folder. initdb takes a second, so the user's cache
// keeps a copy of what it made.
func (p *Postgres) initialize() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	program, err := os.Stat(filepath.Join(p.programs, "initdb"))
	if err != nil {
		return err
	}
	template := filepath.Join(cache, "guess-test", fmt.Sprint("initdb-", program.ModTime().Unix()))
	if _, err := os.Stat(template); err == nil {
		return p.copyFrom(template)
	}
	if err := p.run("initdb", "--username=guess", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"); err != nil {
		return err
	}
	draft := template + "-" + rand.Text()
	defer os.RemoveAll(draft)
	if err := os.CopyFS(draft, os.DirFS(p.dir)); err != nil {
		return err
	}
	_ = os.Rename(draft, template) // another package may have come first
	return nil
}

func (p *Postgres) copyFrom(template string) error {
	err := errors.Join(os.Mkdir(p.dir, 0o700), os.CopyFS(p.dir, os.DirFS(template)))
	if err == nil && os.Geteuid() == 0 {
		err = exec.Command("chown", "-R", "nobody", p.dir).Run()
	}
	return err
}

// FreePort returns a loopback port that was free a moment ago. It lies below
// those that the kernel hands to clients, so that none of them takes it meanwhile.
func FreePort() (port int, err error) {
	for range 100 {
		port = 10_000 + mathrand.IntN(20_000)
		var listener net.Listener
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}

// Start starts a server that has been stopped.
func (p *Postgres) Start() error {
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -k %s -c max_connections=300", p.port, p.dir)
	if !p.durable { // the kernel's cache outlasts Crash
		options += " -c fsync=off -c shared_buffers=16MB -c autovacuum=off"
	}
	return p.run("pg_ctl", "start", "--wait", "--log", filepath.Join(p.dir, "log"), "--options", options)
}

// Crash stops the server without a clean shutdown.
func (p *Postgres) Crash() error { return p.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

// NewDatabase returns the URL of an empty database.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	url, err := p.CreateDatabase()
	Must(t, err)
	return url
}

// CreateDatabase is NewDatabase outside a test.
func (p *Postgres) CreateDatabase() (url string, err error) {
	ctx, name := context.Background(), "t"+strings.ToLower(rand.Text())
	server := fmt.Sprintf("postgres://guess:%s@127.0.0.1:%d/", PostgresPassword, p.port)
	conn, err := pgx.Connect(ctx, server+"postgres")
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name)
	return server + name, err
}

// Dir is the server's data folder.
func (p *Postgres) Dir() string { return p.dir }

// Remove stops the server and deletes its data.
func (p *Postgres) Remove() {
	_ = p.Crash() // a test may have left it stopped
	os.RemoveAll(p.dir)
}

func (p *Postgres) run(program string, args ...string) error {
	line := append([]string{filepath.Join(p.programs, program), "--pgdata", p.dir}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		line = append([]string{"runuser", "--user=nobody", "--"}, line...)
	}
	command := exec.Command(line[0], line[1:]...)
	command.Dir = os.TempDir()
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}
