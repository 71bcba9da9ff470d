//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guess.example.org/guess/server/servertest"
)

// serveInto starts a server whose stdout and stderr are a file of the test's choice.
func serveInto(t *testing.T, output *os.File, wrapper ...string) (*exec.Cmd, *servertest.Node) {
	t.Helper()
	node := &servertest.Node{}
	for _, address := range []*string{&node.SSH, &node.Metrics} {
		port, err := servertest.FreePort()
		servertest.Must(t, err)
		*address = fmt.Sprint("127.0.0.1:", port)
	}
	line := slices.Concat(wrapper, []string{servertest.Binary(t), "serve", "--data", t.TempDir(), "--max-rate=0", "--telnet=off", "--web=off", "--ssh", node.SSH, "--metrics", node.Metrics})
	command := exec.CommandContext(t.Context(), line[0], line[1:]...)
	command.Stdout, command.Stderr = output, output
	servertest.Must(t, command.Start())
	servertest.Must(t, output.Close())
	servertest.Eventually(t, "the server answers", func() bool {
		_, err := node.DialSSH(t, servertest.Login{}, "", "")
		return err == nil
	})
	return command, node
}

func TestALogThatNobodyReadsStopsNothing(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		games   int // that overflow the log
		prepare func(reader, writer *os.File)
	}{
		"the reader has gone": {1, func(reader, _ *os.File) { reader.Close() }},
		"the pipe is full": {logBacklog / 150, func(_, writer *os.File) {
			_ = writer.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
			_, _ = writer.Write(make([]byte, 1<<20))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := os.Pipe()
			servertest.Must(t, err)
			defer reader.Close()
			test.prepare(reader, writer)
			command, node := serveInto(t, writer)
			played := node.Run(t, servertest.Login{}, "classic --max 1", strings.Repeat("1 y\n", test.games))
			servertest.Contains(t, played.Stdout, fmt.Sprint("total games   = ", test.games))
			servertest.Eventually(t, "the losses are counted", func() bool { return servertest.MetricOf(t, node, "guess_log_dropped_total") > 0 })
			servertest.Must(t, command.Process.Signal(syscall.SIGTERM))
			servertest.Must(t, command.Wait())
		})
	}
}

func TestSIGHUPStopsCleanlyAndTheLogIsWhole(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the server would inherit that SIGHUP is ignored")
	}
	process := servertest.Spawn(t, t.TempDir())
	player := process.TelnetLobby(t)
	process.End(syscall.SIGHUP)
	servertest.Contains(t, player.ExpectEnd(), "The server is shutting down.")
	servertest.Contains(t, process.Log.String(), `"stopping"`, `"disconnected"`)
	if !process.ProcessState.Success() {
		t.Errorf("it ended with %v", process.ProcessState)
	}
}

func TestNohupKeepsTheServerRunning(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	servertest.Must(t, err)
	defer reader.Close()
	command, node := serveInto(t, writer, servertest.Need(t, "nohup"))
	servertest.Must(t, command.Process.Signal(syscall.SIGHUP))
	node.SSHLobby(t, servertest.Login{}).PlayClassic(1)
	servertest.Must(t, command.Process.Signal(syscall.SIGTERM))
	log, err := io.ReadAll(reader)
	servertest.Must(t, err)
	servertest.Must(t, command.Wait())
	before, _, _ := strings.Cut(string(log), `"stopping"`)
	servertest.Contains(t, before, `"outcome":"won"`)
}

func TestTheUnitRestartsAfterAllButABadSetting(t *testing.T) {
	t.Parallel()
	unit, err := os.ReadFile("../../deploy/guess.service")
	servertest.Must(t, err)
	restarts := func(state *os.ProcessState) bool {
		return !state.Success() && !strings.Contains(string(unit), fmt.Sprintf("\nRestartPreventExitStatus=%d\n", state.ExitCode()))
	}
	closed, err := servertest.FreePort()
	servertest.Must(t, err)
	for flag, want := range map[string]bool{
		"--db=mysql://db": false, "--db=postgres://a@b@c": false, "--idle=soon": false, "--start=dance": false, "--admins=missing": false,
		fmt.Sprintf("--db=postgres://guess@127.0.0.1:%d/guess", closed): true,
	} {
		command := exec.Command(servertest.Binary(t), "serve", "--data", t.TempDir(), "--ssh=0", "--telnet=off", "--web=off", flag)
		if said, err := command.CombinedOutput(); err == nil || restarts(command.ProcessState) != want {
			t.Errorf("%s: %v: %s", flag, err, said)
		}
	}
	crashed := servertest.Spawn(t, t.TempDir())
	crashed.End(syscall.SIGQUIT) // Go ends as it does after a panic
	if !restarts(crashed.ProcessState) {
		t.Errorf("no restart after %v", crashed.ProcessState)
	}
}
