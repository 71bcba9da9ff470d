package server_test

import (
	"regexp"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func codeIn(t *testing.T, text string) string {
	t.Helper()
	code := regexp.MustCompile(`\b[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}\b`).FindString(text)
	if code == "" {
		t.Fatalf("no code in %q", text)
	}
	return code
}

func classicStats(t *testing.T, statsJSON string) results.ModeStats {
	t.Helper()
	return Decode[results.Stats](t, statsJSON).Modes[game.ModeClassic]
}

func openStore(data, db string) (*store.Store, error) {
	if db == "" {
		return store.OpenSQLite(data)
	}
	return store.OpenPostgres(db)
}

func startWithAdmin(t *testing.T, db string, adjustments ...func(*server.Config)) (*Node, Login) {
	t.Helper()
	admin := NewLogin(t, "boss")
	return Start(t, append(adjustments, func(c *server.Config) { c.DB, c.Admins = db, admin.Key.Save(t)+".pub" })...), admin
}

func wantFailure(t *testing.T, result Result, status int, reason string) {
	t.Helper()
	if result.Status != status || result.Stdout != "" || !strings.Contains(result.Stderr, reason) {
		t.Errorf("got %+v, want status %d and %q", result, status, reason)
	}
}

// An exportedGame is part of a game in admin export.
type exportedGame struct {
	Name, Outcome string
	Charged       bool
}
