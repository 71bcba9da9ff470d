package servertest

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

// A Key is an SSH key made for a test.
type Key struct {
	ssh.Signer
	private ed25519.PrivateKey
}

// NewKey makes a key.
func NewKey(t testing.TB) *Key {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	signer, err := ssh.NewSignerFromKey(private)
	Must(t, err)
	return &Key{signer, private}
}

// Save writes the key for OpenSSH and returns its path. With .pub added, that
// is the path of the public half, which also serves as an admins file.
func (k *Key) Save(t testing.TB) string {
	t.Helper()
	block, err := ssh.MarshalPrivateKey(k.private, "")
	Must(t, err)
	path := filepath.Join(t.TempDir(), "key")
	Must(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	Must(t, os.WriteFile(path+".pub", ssh.MarshalAuthorizedKey(k.PublicKey()), 0o600))
	return path
}

// A Login is who an SSH client says that it is. The zero Login is guest@.
type Login struct {
	User string
	Key  *Key
}

// NewLogin returns a login with a key of its own.
func NewLogin(t testing.TB, user string) Login {
	t.Helper()
	return Login{user, NewKey(t)}
}

// Config is the login as a client's configuration.
func (l Login) Config() *ssh.ClientConfig {
	config := &ssh.ClientConfig{User: l.User, HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	if l.User == "" {
		config.User = "guest"
	}
	if l.Key != nil {
		config.Auth = append(config.Auth, ssh.PublicKeys(l.Key.Signer))
	}
	config.Auth = append(config.Auth, ssh.KeyboardInteractive(func(_, _ string, _ []string, _ []bool) ([]string, error) {
		return nil, errors.New("the server asked a question")
	}))
	return config
}

// DialTelnet connects to the telnet port.
func (n *Node) DialTelnet(t testing.TB) (*Client, error) {
	conn, err := net.Dial("tcp", n.Telnet)
	if err != nil {
		return nil, err
	}
	return NewClient(t, conn, conn, conn.Close), nil
}

// DialSSH opens an SSH session: the lobby, if command is empty. Unless term is
// empty, it has a terminal of that type and of 80 by 24. Stderr joins stdout.
func (n *Node) DialSSH(t testing.TB, login Login, term, command string) (*Client, error) {
	conn, err := ssh.Dial("tcp", n.SSH, login.Config())
	if err != nil {
		return nil, err
	}
	session, err := conn.NewSession()
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	in, err := session.StdinPipe()
	out, outWriter := io.Pipe()
	session.Stdout, session.Stderr = outWriter, outWriter
	if term != "" {
		err = errors.Join(err, session.RequestPty(term, 24, 80, nil))
	}
	if command == "" {
		err = errors.Join(err, session.Shell())
	} else {
		err = errors.Join(err, session.Start(command))
	}
	go func() {
		_ = session.Wait() // Run is for tests of the exit status
		outWriter.Close()
		conn.Close()
	}()
	return NewClient(t, in, out, conn.Close), err
}

// TelnetLobby connects by telnet, and waits for the lobby's prompt.
func (n *Node) TelnetLobby(t testing.TB) *Client {
	t.Helper()
	c, err := n.DialTelnet(t)
	Must(t, err)
	c.Expect(Lobby)
	return c
}

// SSHLobby connects by SSH without a terminal, and waits for the lobby's prompt.
func (n *Node) SSHLobby(t testing.TB, login Login) *Client {
	t.Helper()
	c, err := n.DialSSH(t, login, "", "")
	Must(t, err)
	c.Expect(Lobby)
	return c
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run gives a command to SSH, with all of its input.
func (n *Node) Run(t testing.TB, login Login, command, input string) Result {
	t.Helper()
	conn, err := ssh.Dial("tcp", n.SSH, login.Config())
	Must(t, err)
	defer conn.Close()
	session, err := conn.NewSession()
	Must(t, err)
	var stdout, stderr strings.Builder
	session.Stdin, session.Stdout, session.Stderr = strings.NewReader(input), &stdout, &stderr
	var status int
	err = session.Run(command)
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		status = exit.ExitStatus()
	} else if !errors.Is(err, io.EOF) { // which is only input that the command left unread
		Must(t, err)
	}
	return Result{stdout.String(), stderr.String(), status}
}

// Output runs a command that must succeed without a word on stderr.
func (n *Node) Output(t testing.TB, login Login, command string) string {
	t.Helper()
	result := n.Run(t, login, command, "")
	if result.Status != 0 || result.Stderr != "" {
		t.Fatalf("%s: exit status %d: %s", command, result.Status, result.Stderr)
	}
	return result.Stdout
}

// WantFailure fails the test unless a command printed nothing, and ended with a
// status and a reason on stderr.
func WantFailure(t testing.TB, result Result, status int, reason string) {
	t.Helper()
	if result.Status != status || result.Stdout != "" || !strings.Contains(result.Stderr, reason) {
		t.Errorf("got %+v, want status %d and %q", result, status, reason)
	}
}

// HostRoom makes a room with the default settings, and returns its code.
func (n *Node) HostRoom(t testing.TB, host Login) string {
	t.Helper()
	return Decode[struct{ Code string }](t, n.Output(t, host, "host --json")).Code
}
