package sshd_test

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/hostkeys"
	. "guess.example.org/guess/server/servertest"
)

func TestRealOpenSSH(t *testing.T) {
	t.Parallel()
	node, key := Start(t), NewKey(t).Save(t)
	for name, args := range map[string][]string{
		"key": {"-i", key, "ada@127.0.0.1"}, "no key": {"lab@127.0.0.1"}, "batch": {"-o", "BatchMode=yes", "guest@127.0.0.1"},
	} {
		t.Run(name, func(t *testing.T) {
			WantText(t, PipeThrough(t, RealOpenSSH(t, node, append(args, "-T", ClassicCommand)...), ClassicInput()), ClassicOutput())
			WantText(t, PipeThrough(t, RealOpenSSH(t, node, append(args, "-tt", ClassicCommand)...), ClassicInput()), CRLF(ClassicLog))
			PlayOnATerminal(t, RealOpenSSH(t, node, args...))
		})
	}
	t.Run("ControlMaster", func(t *testing.T) {
		socket := filepath.Join(t.TempDir(), "s")
		master := RealOpenSSH(t, node, "-i", key, "-MN", "-S", socket, "ada@127.0.0.1")
		Must(t, master.Start())
		t.Cleanup(func() { _ = master.Wait() })
		Eventually(t, "the master listens", func() bool { _, err := os.Stat(socket); return err == nil })
		for range 12 { // more than may be open at once
			WantText(t, PipeThrough(t, RealOpenSSH(t, node, "-S", socket, "127.0.0.1", ClassicCommand), ClassicInput()), ClassicOutput())
		}
		WantText(t, PipeThrough(t, RealOpenSSH(t, node, "-S", socket, "127.0.0.1", "whoami"), ""), "You are ada.\n")
	})
	t.Run("a public key without its private half", func(t *testing.T) {
		Must(t, os.Remove(key))
		WantText(t, PipeThrough(t, RealOpenSSH(t, node, "-i", key+".pub", "ada@127.0.0.1", "whoami"), ""), "You are a guest.\n")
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
	hostKey, err := hostkeys.Load(node.Data)
	Must(t, err)
	for name, line := range map[string][]string{
		"plink":    {"plink", "-no-antispoof", "-hostkey", ssh.FingerprintSHA256(hostKey.Main.PublicKey()), "-P", sshPort, "lab@127.0.0.1"},
		"dbclient": {"dbclient", "-y", "-y", "-p", sshPort, "lab@127.0.0.1"},
	} {
		t.Run(name, func(t *testing.T) { PlayOnATerminal(t, RealClient(t, line[0], line[1:]...)) })
	}
	t.Run("paramiko", func(t *testing.T) {
		if RealClient(t, "/usr/bin/python3", "-c", "import importlib.util; assert importlib.util.find_spec('paramiko')").Run() != nil {
			Lack(t, "paramiko")
		}
		WantText(t, PipeThrough(t, RealClient(t, "/usr/bin/python3", "-c", paramikoGame, sshPort, ClassicCommand), ClassicInput()), ClassicOutput())
	})
}
