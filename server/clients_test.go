package server_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/hostkeys"
	. "guess.example.org/guess/server/servertest"
)

// realClient is an installed program, with no agent and an empty home.
func realClient(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Need(t, program), args...)
	command.Env = []string{"HOME=" + t.TempDir(), "TERM=xterm", "PATH=" + os.Getenv("PATH")}
	return command
}

func realOpenSSH(t *testing.T, node *Node, args ...string) *exec.Cmd {
	t.Helper()
	_, port, _ := net.SplitHostPort(node.SSH)
	return realClient(t, "ssh", append([]string{
		"-F", "none", "-p", port, "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
		"-o", "LogLevel=error", "-o", "IdentitiesOnly=yes", "-o", "IdentityFile=none",
	}, args...)...)
}

func pipeThrough(t *testing.T, command *exec.Cmd, input string) string {
	t.Helper()
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v: %s", command.Args, err, &stderr)
	}
	return string(output)
}

// playOnATerminal types the classic log from the lobby, a line at each prompt.
func playOnATerminal(t *testing.T, command *exec.Cmd) {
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

func TestRealOpenSSH(t *testing.T) {
	t.Parallel()
	node, key := Start(t), NewKey(t).Save(t)
	for name, args := range map[string][]string{
		"key": {"-i", key, "ada@127.0.0.1"}, "no key": {"lab@127.0.0.1"}, "batch": {"-o", "BatchMode=yes", "guest@127.0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			wantText(t, pipeThrough(t, realOpenSSH(t, node, append(args, "-T", ClassicCommand)...), ClassicInput()), ClassicOutput())
			wantText(t, pipeThrough(t, realOpenSSH(t, node, append(args, "-tt", ClassicCommand)...), ClassicInput()), CRLF(ClassicLog))
			playOnATerminal(t, realOpenSSH(t, node, args...))
		})
	}
	t.Run("ControlMaster", func(t *testing.T) {
		socket := filepath.Join(t.TempDir(), "s")
		master := realOpenSSH(t, node, "-i", key, "-MN", "-S", socket, "ada@127.0.0.1")
		Must(t, master.Start())
		t.Cleanup(func() { _ = master.Wait() })
		Eventually(t, "the master listens", func() bool { _, err := os.Stat(socket); return err == nil })
		for range 12 { // more than may be open at once
			wantText(t, pipeThrough(t, realOpenSSH(t, node, "-S", socket, "127.0.0.1", ClassicCommand), ClassicInput()), ClassicOutput())
		}
		wantText(t, pipeThrough(t, realOpenSSH(t, node, "-S", socket, "127.0.0.1", "whoami"), ""), "You are ada.\n")
	})
	t.Run("a public key without its private half", func(t *testing.T) {
		Must(t, os.Remove(key))
		wantText(t, pipeThrough(t, realOpenSSH(t, node, "-i", key+".pub", "ada@127.0.0.1", "whoami"), ""), "You are a guest.\n")
	})
}

const paramikoGame = `
import paramiko, sys
client = paramiko.SSHClient()
client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
client.connect("127.0.0.1", int(sys.argv[1]), "lab", "anything", look_for_keys=False)
stdin, stdout, _ = client.exec_command(sys.argv[2])
stdin.write(sys.stdin.read())
sys.stdout.buffer.write(stdout.read())
stdin.close()
sys.exit(stdout.channel.recv_exit_status())
`

func TestOtherRealClients(t *testing.T) {
	t.Parallel()
	node := Start(t)
	_, sshPort, _ := net.SplitHostPort(node.SSH)
	_, telnetPort, _ := net.SplitHostPort(node.Telnet)
	hostKey, err := hostkeys.Load(node.Data)
	Must(t, err)
	for name, line := range map[string][]string{
		"plink":        {"plink", "-no-antispoof", "-hostkey", ssh.FingerprintSHA256(hostKey.Main.PublicKey()), "-P", sshPort, "lab@127.0.0.1"},
		"plink telnet": {"plink", "-telnet", "-P", telnetPort, "127.0.0.1"},
		"dbclient":     {"dbclient", "-y", "-y", "-p", sshPort, "lab@127.0.0.1"},
		"telnet":       {"telnet", "127.0.0.1", telnetPort},
	} {
		t.Run(name, func(t *testing.T) { playOnATerminal(t, realClient(t, line[0], line[1:]...)) })
	}
	t.Run("nc", func(t *testing.T) {
		nc := realClient(t, "nc.openbsd", "-N", "127.0.0.1", telnetPort)
		Contains(t, pipeThrough(t, nc, ClassicCommand+"\n"+ClassicInput()), Lobby+CRLF(ClassicOutput()))
	})
	t.Run("paramiko", func(t *testing.T) {
		if realClient(t, "/usr/bin/python3", "-c", "import paramiko").Run() != nil {
			Lack(t, "paramiko")
		}
		wantText(t, pipeThrough(t, realClient(t, "/usr/bin/python3", "-c", paramikoGame, sshPort, ClassicCommand), ClassicInput()), ClassicOutput())
	})
}

func TestMLKEMIsOffered(t *testing.T) {
	t.Parallel()
	config := Login{}.Config()
	config.KeyExchanges = []string{ssh.KeyExchangeMLKEM768X25519}
	conn, err := ssh.Dial("tcp", Start(t).SSH, config)
	Must(t, err)
	conn.Close()
}
