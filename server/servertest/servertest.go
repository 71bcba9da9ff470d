// Package servertest gives tests real servers, databases and clients, all on loopback.
package servertest

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
)

// Patience is how long a test waits for something that should come at once. It
// only keeps a failing test from hanging.
const Patience = 60 * time.Second

// Main runs a package's tests, and then removes the PostgreSQL that they shared.
// Call it from TestMain in a package that uses NewDatabase, or whose tests wait.
func Main(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // a default for tests that mostly wait; -parallel still holds
	m.Run()
	for _, cleanUp := range cleanUps.list {
		cleanUp()
	}
}

var cleanUps struct {
	sync.Mutex
	list []func()
}

func atExit(cleanUp func()) {
	cleanUps.Lock()
	defer cleanUps.Unlock()
	cleanUps.list = append(cleanUps.list, cleanUp)
}

// Need returns the path of a program, and skips the test if it is not installed.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lack(t, program)
	}
	return path
}

// Lack skips a test for want of something. With GUESS_TEST_ALL set, it fails instead.
func Lack(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("GUESS_TEST_ALL") != "" {
		t.Fatalf("%s is missing, and GUESS_TEST_ALL is set", what)
	}
	t.Skipf("%s is missing", what)
}

// Eventually fails the test unless a condition comes true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains fails the test unless text has all the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text)
		}
	}
}

// WantText fails the test unless two texts are equal.
func WantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

var codeForm = regexp.MustCompile(`\b[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}\b`)

// CodeIn returns the passcode or link code in a text.
func CodeIn(t testing.TB, text string) string {
	t.Helper()
	code := codeForm.FindString(text)
	if code == "" {
		t.Fatalf("no code in %q", text)
	}
	return code
}

// A Buffer collects output that is read while it is still being written.
type Buffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// ClassicStats reads the classic game's part of stats --json.
func ClassicStats(t testing.TB, statsJSON string) results.ModeStats {
	t.Helper()
	return Decode[results.Stats](t, statsJSON).Modes[game.ModeClassic]
}
