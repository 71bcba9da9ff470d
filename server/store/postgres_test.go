package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func runSQL(t *testing.T, driver, address, statement string) {
	t.Helper()
	raw, err := sql.Open(driver, address)
	servertest.Must(t, err)
	_, err = raw.Exec(statement)
	servertest.Must(t, errors.Join(err, raw.Close()))
}

func exists(t *testing.T, s *store.Store, name string) bool {
	t.Helper()
	player, err := s.PlayerNamed(store.Name{Key: name})
	servertest.Must(t, err)
	return player.ID != store.Nobody
}

func adding(name string) func(store.Tx) error {
	return func(tx store.Tx) error {
		_, err := tx.AddPlayer(store.Name{Text: name, Key: name}, "", time.Now())
		return err
	}
}

func TestAWriteReportsWhatBecameOfItsCommit(t *testing.T) {
	t.Parallel()
	relay := servertest.StartRelay(t, servertest.NewDatabase(t))
	s := mustOpen(t, "", relay.URL)

	relay.LoseCommitAnswer("answer-lost", false)
	if err := s.Write(adding("answer-lost")); err != nil || !relay.Lost() || !exists(t, s, "answer-lost") {
		t.Errorf("a commit whose answer was lost gave %v", err)
	}

	err := s.Write(func(tx store.Tx) error {
		defer relay.Disconnect()
		return adding("commit-lost")(tx)
	})
	servertest.Must(t, s.Probe())
	if err == nil || errors.Is(err, store.ErrUnknownOutcome) || exists(t, s, "commit-lost") {
		t.Errorf("a commit that never arrived gave %v", err)
	}
	if s.Generation() != 0 {
		t.Error("a lost connection was taken for a rewound database")
	}
}

func TestAnOutcomeIsUnknownOnlyWithoutADatabaseToAsk(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t)
	relay := servertest.StartRelay(t, db)
	s := mustOpen(t, "", relay.URL)
	relay.LoseCommitAnswer("unknown", true)
	if err := s.Write(adding("unknown")); !errors.Is(err, store.ErrUnknownOutcome) {
		t.Errorf("got %v", err)
	}
	if err := s.Write(adding("never begun")); err == nil || errors.Is(err, store.ErrUnknownOutcome) {
		t.Errorf("got %v", err)
	}
	relay.SwitchTo(t, db)
	servertest.Must(t, s.Probe())
}

func TestAFailoverRaisesTheGenerationWhoeverWroteWhatIsLost(t *testing.T) {
	t.Parallel()
	primary := servertest.StartPostgres(t)
	db := primary.NewDatabase(t)
	relay := servertest.StartRelay(t, db)
	writer, idle, other := mustOpen(t, "", relay.URL), mustOpen(t, "", relay.URL), mustOpen(t, "", relay.URL)
	servertest.Must(t, writer.Probe())
	replica := primary.Replica(t, db)
	lost := addPlayer(t, other, "lost")
	relay.SwitchTo(t, replica)

	// The other node makes up for its lost commit, so that no count is behind.
	servertest.Eventually(t, "it writes again", func() bool { return other.Probe() == nil })
	if since := addPlayer(t, other, "since"); since.ID == lost.ID {
		t.Error("the lost player's id was given again")
	}
	servertest.Must(t, writer.Write(func(store.Tx) error {
		if writer.Generation() == 0 {
			t.Error("a job ran before the generation rose")
		}
		return nil
	}))
	servertest.Eventually(t, "the idle node reaches the replica", func() bool { return idle.SetClock() == nil })
	servertest.Must(t, errors.Join(idle.SetClock(), idle.Probe()))
	if got := idle.Generation(); got != 1 {
		t.Errorf("the idle node is at generation %d", got)
	}
}

func TestARestoreInPlaceRaisesTheGeneration(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t)
	s := mustOpen(t, "", db)
	for _, restore := range []string{
		`CREATE TABLE dump AS TABLE counters; DROP TABLE counters; ALTER TABLE dump RENAME TO counters`,
		`UPDATE writers SET commits = commits - 1`,
	} {
		servertest.Must(t, s.Probe())
		before := s.Generation()
		runSQL(t, "pgx", db, restore)
		servertest.Must(t, s.SetClock())
		if s.Generation() == before {
			t.Errorf("it went unnoticed: %s", restore)
		}
	}
}

func TestAFrozenNodeLosesTheWriteLock(t *testing.T) {
	t.Parallel()
	for name, work := range map[string]func(store.Tx) error{
		"between statements": func(tx store.Tx) error { _, err := tx.LastBroadcast(); return err },
		"in a large result":  func(tx store.Tx) error { _, err := tx.Bans(); return err },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := servertest.NewDatabase(t)
			relay := servertest.StartRelay(t, db)
			frozen, other := mustOpen(t, "", relay.URL), mustOpen(t, "", db)
			runSQL(t, "pgx", db, `INSERT INTO bans SELECT n, '', 0 FROM generate_series(1, 20) AS n;
				ALTER TABLE bans RENAME TO small_bans; -- their view is more than the sockets hold
				CREATE VIEW bans AS SELECT player, repeat('x', 1000000) AS network, ends_at FROM small_bans`)
			servertest.Must(t, frozen.Write(work)) // so that it is prepared
			began, ended := make(chan func()), make(chan error)
			go func() {
				ended <- frozen.Write(func(tx store.Tx) error {
					began <- relay.Freeze()
					return errors.Join(work(tx), adding("frozen")(tx))
				})
			}()
			thaw := <-began
			defer thaw()
			servertest.Must(t, other.Probe()) // or else it times out
			thaw()
			if err := <-ended; err == nil || exists(t, other, "frozen") {
				t.Errorf("the frozen node's write gave %v", err)
			}
		})
	}
}

func TestPgBouncerInSessionMode(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(servertest.NewDatabase(t))
	servertest.Must(t, err)
	port, err := servertest.FreePort()
	servertest.Must(t, err)
	config := fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%s user=guess\n[pgbouncer]\n"+
		"listen_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = session\n", address.Port(), port)
	if os.Geteuid() == 0 {
		config += "user = nobody\n"
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	servertest.Must(t, os.WriteFile(file, []byte(config), 0o600))
	bouncer, log := exec.CommandContext(t.Context(), servertest.Need(t, "pgbouncer"), file), &servertest.Buffer{}
	bouncer.Stderr = log
	servertest.Must(t, bouncer.Start())
	t.Cleanup(func() { _ = bouncer.Wait() })
	servertest.Eventually(t, "PgBouncer listens", func() bool { return strings.Contains(log.String(), "process up") })

	address.Host = fmt.Sprint("127.0.0.1:", port)
	a, b := mustOpen(t, "", address.String()), mustOpen(t, "", address.String())
	addPlayer(t, a, "ada")
	topics := &servertest.Buffer{}
	go func() { _ = b.Listen(t.Context(), func(topic string) { fmt.Fprint(topics, topic) }) }()
	servertest.Eventually(t, "a notification arrives", func() bool {
		servertest.Must(t, a.Write(func(tx store.Tx) error { return tx.Notify("hello") }))
		return topics.String() != ""
	})
	if !exists(t, b, "ada") {
		t.Error("the other node does not know ada")
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	db := servertest.NewDatabase(t)
	var starting sync.WaitGroup
	for range 4 {
		starting.Go(func() {
			s, err := store.OpenPostgres(db)
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	runSQL(t, "pgx", db, "CREATE UNIQUE INDEX ON goose_db_version (version_id)") // fails if one ran twice
}

func TestDatabasePasswordIsInNoError(t *testing.T) {
	t.Parallel()
	const password = servertest.PostgresPassword
	db := servertest.NewDatabase(t)
	_, address, _ := strings.Cut(db, "@")
	hostPort, _, _ := strings.Cut(address, "/")
	for _, url := range []string{
		db + "-missing", db + "?sslmode=nonsense", db + "?sslmode=require", "my" + db,
		"postgres://guess:" + password + "%zz@" + address,
		"postgres://guess:" + password + "@127.0.0.1:port/db",
		"postgres://" + hostPort + "/" + password + "@" + address, // a password with a slash
		"host=127.0.0.1 password=" + password,
	} {
		_, err := store.OpenPostgres(url)
		if err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
