package checker_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"guess.example.org/guess/game/check"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/view"
)

func TestCheckOfACopiedRun(t *testing.T) {
	t.Parallel()
	node := Start(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(CRLF(ClassicLog))
	Must(t, err)
	Contains(t, node.Run(t, Login{}, "check", utf16).Stdout, "OK: no difference from the assignment in 3 games")

	for _, test := range []struct {
		run, hint string
		status    int
	}{
		{strings.Replace(ClassicLog, "8.333333333333334", "8.0", 1), "whole-number division", 1},
		{strings.Replace(ClassicLog, "Overall", "\x1b[2JPrivate", 1), "not plain text", 1},
		{ClassicOutput(), "guesses are missing", 2},
		{"", "no run", 2},
		{strings.Repeat(ClassicLog, 1000), "at most 128 KB", 2},
	} {
		result := node.Run(t, Login{}, "check --json", test.run)
		report := Decode[check.Report](t, result.Stdout)
		if result.Status != test.status || report.OK || !strings.Contains(report.Problems[0].Hint, test.hint) {
			t.Errorf("want %q, got %+v", test.hint, result)
		}
	}
	if strings.Contains(node.Log.String(), "Private") {
		t.Errorf("a run reached the log:\n%s", node.Log)
	}
}

func TestLiveCheckWithRealSSHAndANamedPipe(t *testing.T) {
	t.Parallel()
	node := Start(t)
	ssh := strings.Join(RealOpenSSH(t, node, "guest@127.0.0.1").Args, " ")
	line := strings.Replace(view.Invitation{SSH: ssh}.CheckBySSH(), "; rm", `; echo "status $?"; rm`, 1)
	for program, want := range map[string][]string{
		Binary(t) + " play classic":              {"status 0", "OK: no difference"},
		Binary(t) + " play classic --secrets 42": {"status 1", "never changes"},
		"echo This program":                      {"status 1", "got:      This_program\n"},
		"true":                                   {"status 2", "before it printed anything"},
	} {
		var stderr strings.Builder
		shell := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(line, "java Guess", program, 1))
		shell.Dir, shell.Stderr = t.TempDir(), &stderr
		stdout, err := shell.Output()
		Must(t, err)
		Contains(t, string(stdout), want[0])
		Contains(t, stderr.String(), want[1])
		if left, _ := os.ReadDir(shell.Dir); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func TestCheckTypedByHandSaysHow(t *testing.T) {
	t.Parallel()
	node := Start(t)
	lobby := node.TelnetLobby(t)
	Contains(t, lobby.Do("check"), "/check", "check --live", "check < run.txt")
	terminal, err := node.DialSSH(t, Login{}, "xterm", "check --live")
	Must(t, err)
	Contains(t, terminal.ExpectEnd(), "mkfifo")
}
