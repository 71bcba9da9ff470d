package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/servertest"
)

// A lab is what all trials share: the binaries, PostgreSQL and the seeded databases.
type lab struct {
	ctx   context.Context
	dir   string
	guess string

	postgres *servertest.Postgres // nil until it is needed
	seeded   map[setup]string
}

func newLab(ctx context.Context) (*lab, error) {
	dir, err := os.MkdirTemp("", "guess-bench-")
	if err != nil {
		return nil, err
	}
	l := &lab{ctx: ctx, dir: dir, guess: cmp.Or(*binary, filepath.Join(dir, "guess")), seeded: map[setup]string{}}
	if l.guess, err = filepath.Abs(l.guess); err == nil && *binary == "" {
		err = l.build("..", "./cmd/guess")
	}
	if err = cmp.Or(err, l.build(".", "./peers/...")); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) build(module, packages string) error {
	command := exec.CommandContext(l.ctx, "go", "build", "-C", module, "-trimpath", "-o", l.dir, packages)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("building %s: %w", packages, err)
	}
	return nil
}

func (l *lab) close() {
	if l.postgres != nil {
		l.postgres.Remove()
	}
	os.RemoveAll(l.dir)
}

// A setup is a server to measure. The zero setup is guess on an empty SQLite.
type setup struct {
	peer string
	// postgresNodes is the count of nodes that share a PostgreSQL database.
	postgresNodes int
	content
	// throttled keeps the limit on costly queries, which goes with --max-rate.
	throttled bool
	slowDisk  bool
	// admin makes the host one.
	admin bool
}

// slowSync is what an fsync takes on a slow disk.
const slowSync = 5 * time.Millisecond

// prepare makes a setup's database, and returns the command line of its nodes.
func (p *probe) prepare(s setup) (line []string, err error) {
	if s.peer != "" {
		return []string{filepath.Join(p.lab.dir, s.peer)}, nil
	}
	line = []string{
		p.guess, "serve", "--ssh=0", "--telnet=0", "--web=0", "--metrics=0",
		"--max-connections=0", "--max-per-address=0",
	}
	if !s.throttled {
		line = append(line, "--max-rate=0")
	}
	if s.slowDisk {
		strace, err := exec.LookPath("strace")
		if err != nil {
			return nil, err
		}
		delay := fmt.Sprint("--inject=fsync,fdatasync:delay_exit=", slowSync.Microseconds())
		line = append([]string{strace, "--daemonize", "--follow-forks", "--seccomp-bpf", "--output=/dev/null", "--trace=fsync,fdatasync", delay}, line...)
	}
	p.data = p.dir
	switch {
	case s.postgresNodes > 0:
		p.db, err = p.postgresWith(s.content)
		line = append(line, "--db", p.db)
	case s.players > 0:
		p.data, err = p.sqliteWith(s.content)
		if err == nil && s.isUsedUp() {
			err = os.CopyFS(p.dir, os.DirFS(p.data))
			p.data = p.dir
			syscall.Sync() // or the server's first fsync would write the whole copy
		}
	}
	if s.admin {
		admins := filepath.Join(p.dir, "admins")
		err = errors.Join(err, os.WriteFile(admins, ssh.MarshalAuthorizedKey(keyOf(host).PublicKey()), 0o600))
		line = append(line, "--admins", admins)
	}
	return append(line, "--data", p.data), err
}

// A node is a server's process.
type node struct {
	*exec.Cmd
	SSH, Telnet, Web, Metrics string
	startUp                   time.Duration
}

// command runs in the trial's folder, and ends with the trial at the latest.
func (p *probe) command(line ...string) *exec.Cmd {
	command := exec.CommandContext(p.ctx, line[0], line[1:]...)
	command.Dir, command.Env = p.dir, []string{"HOME=" + p.dir} // no GUESS_DB of the user's
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

// startNode returns once the server has printed a line: the address of a peer,
// or the banner of guess.
func (p *probe) startNode(line []string) error {
	logFile, err := os.CreateTemp(p.dir, "log")
	if err != nil {
		return err
	}
	defer logFile.Close()
	n := &node{Cmd: p.command(line...)}
	n.Stderr = logFile
	stdout, err := n.StdoutPipe()
	began := time.Now()
	if err = cmp.Or(err, n.Start()); err != nil {
		return err
	}
	p.nodes = append(p.nodes, n)
	first, err := bufio.NewReader(stdout).ReadString('\n')
	n.startUp = time.Since(began)
	if err == nil && p.trial.setup.peer != "" {
		n.SSH, n.Telnet = strings.TrimSpace(first), strings.TrimSpace(first)
		return nil
	}
	// The log is written in the background, and so may be a moment behind.
	var logged []byte
	for tries := 0; tries < 500 && err == nil; tries++ {
		logged, err = os.ReadFile(logFile.Name())
		for event := range bytes.Lines(logged) {
			if bytes.HasSuffix(event, []byte(`"message":"listening"}`+"\n")) {
				return json.Unmarshal(event, n)
			}
		}
		time.Sleep(10 * time.Millisecond)
	}
	logged, _ = os.ReadFile(logFile.Name())
	return errors.Join(fmt.Errorf("%s did not start: %s", line[0], logged), err)
}

// nodeOf spreads players over the nodes.
func (p *probe) nodeOf(who int) *node { return p.nodes[who%len(p.nodes)] }
