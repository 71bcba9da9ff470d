package servertest

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// RealClient is an installed program, with no agent and an empty home.
func RealClient(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Need(t, program), args...)
	command.Env = []string{"HOME=" + t.TempDir(), "TERM=xterm", "PATH=" + os.Getenv("PATH")}
	return command
}

// RealOpenSSH is ssh, aimed at the node's port, with no key and no settings.
func RealOpenSSH(t *testing.T, node *Node, args ...string) *exec.Cmd {
	t.Helper()
	_, port, _ := net.SplitHostPort(node.SSH)
	return RealClient(t, "ssh", append([]string{
		"-F", "none", "-p", port, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
		"-o", "LogLevel=error", "-o", "IdentitiesOnly=yes", "-o", "IdentityFile=none",
	}, args...)...)
}

// PipeThrough runs a command that must succeed, and returns its output.
func PipeThrough(t *testing.T, command *exec.Cmd, input string) string {
	t.Helper()
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", command.Args, err, &stderr)
	}
	return string(output)
}

// PlayOnATerminal types the classic log from the lobby, a line at each prompt.
func PlayOnATerminal(t *testing.T, command *exec.Cmd) {
	t.Helper()
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24})
	Must(t, err)
	c := NewClient(t, terminal, terminal, terminal.Close)
	c.Expect(Lobby)
	c.Type(ClassicCommand + "\r")
	for line := range strings.Lines(ClassicInput()) {
		c.Expect(`\? $`)
		c.Type(strings.TrimSpace(line) + "\r")
	}
	c.Expect(Lobby)
	// A terminal that is not raw doubles the CR, which no screen shows.
	Contains(t, strings.ReplaceAll(c.Output(), "\r", ""), ClassicCommand+"\n"+ClassicLog)
	c.Type("quit\r")
	Contains(t, c.ExpectEnd(), "Goodbye")
	_ = command.Wait() // telnet exits 1 when the server hangs up
}
