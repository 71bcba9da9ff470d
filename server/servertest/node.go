package servertest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server"
)

// A Node is a running server, on free ports. It is stopped when the test ends.
type Node struct {
	server.Addresses
	// Data is its folder, and DB its PostgreSQL, if any.
	Data, DB string
	// Log is its log, in JSON.
	Log *Buffer
	// Stop shuts it down as SIGTERM does, and waits.
	Stop func()
}

// Start runs a server in this process, with the default limits but for what
// the adjustments change.
func Start(t testing.TB, adjustments ...func(*server.Config)) *Node {
	t.Helper()
	log := &Buffer{}
	config := server.Config{
		Data: t.TempDir(), SSH: "0", Telnet: "0", Web: "0", Metrics: "0",
		Limits: server.DefaultLimits, Log: zerolog.New(log),
	}
	for _, adjust := range adjustments {
		adjust(&config)
	}
	s, err := server.Start(config)
	Must(t, err)
	node := &Node{Addresses: s.Addresses(), Data: config.Data, DB: config.DB, Log: log, Stop: sync.OnceFunc(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(node.Stop)
	return node
}

// StartWithAdmin is Start with one admin. The database is SQLite if db is empty.
func StartWithAdmin(t testing.TB, db string, adjustments ...func(*server.Config)) (*Node, Login) {
	t.Helper()
	admin := NewLogin(t, "boss")
	withAdmin := func(c *server.Config) { c.DB, c.Admins = db, admin.Key.Save(t)+".pub" }
	return Start(t, append(adjustments, withAdmin)...), admin
}

// A Process is a Node that is the real binary, so that it can be killed.
type Process struct {
	Node
	*exec.Cmd
	Stdout *Buffer
	// Exited closes once ProcessState is set.
	Exited chan struct{}
}

// Spawn runs guess serve on a data folder, with more flags.
func Spawn(t testing.TB, data string, flags ...string) *Process {
	t.Helper()
	p := &Process{Node: Node{Data: data, Log: &Buffer{}}, Stdout: &Buffer{}, Exited: make(chan struct{})}
	if i := slices.Index(flags, "--db"); i >= 0 {
		p.DB = flags[i+1]
	}
	p.Cmd = exec.Command(Binary(t), append([]string{"serve", "--data", data, "--ssh=0", "--telnet=0", "--web=0", "--metrics=0"}, flags...)...)
	p.Cmd.Stdout, p.Stderr = p.Stdout, p.Log
	Must(t, p.Start())
	go func() {
		_ = p.Wait() // tests look at ProcessState
		close(p.Exited)
	}()
	p.Stop = func() { p.End(os.Interrupt) }
	t.Cleanup(p.Kill)
	Eventually(t, "the server listens", func() bool {
		select {
		case <-p.Exited:
			t.Fatalf("the server exited:\n%s", p.Log)
		default:
		}
		events := Events[server.Addresses](t, p.Log, "listening")
		if len(events) > 0 {
			p.Addresses = events[0]
		}
		return len(events) > 0
	})
	return p
}

// End sends a signal, and waits for the process to exit.
func (p *Process) End(signal os.Signal) {
	_ = p.Process.Signal(signal) // it may have exited already
	<-p.Exited
}

// Kill is kill -9.
func (p *Process) Kill() { p.End(os.Kill) }

// Events decodes each complete event in a log that has the given message.
func Events[T any](t testing.TB, log *Buffer, message string) (events []T) {
	t.Helper()
	for line := range strings.Lines(log.String()) {
		if strings.HasSuffix(line, `"message":"`+message+"\"}\n") {
			events = append(events, Decode[T](t, line))
		}
	}
	return events
}

// Decode reads text that must be one JSON value and nothing else.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

var build = sync.OnceValues(func() (string, error) {
	var stderr strings.Builder
	command := exec.Command("go", "tool", "-n", "guess")
	command.Stderr = &stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, &stderr)
	}
	return strings.TrimSpace(string(path)), nil
})

// Binary returns the path of guess in Go's build cache, building it if need be.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	Must(t, err)
	return path
}
