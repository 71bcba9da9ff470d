package gate_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/servertest"
)

// startHAProxy runs the example on loopback, and returns it as a node, with its log.
func startHAProxy(t *testing.T, one, two *servertest.Process) *servertest.Node {
	example, err := os.ReadFile("../../deploy/haproxy.cfg")
	servertest.Must(t, err)
	front := &servertest.Node{Log: &servertest.Buffer{}}
	for _, address := range []*string{&front.SSH, &front.Telnet, &front.Web} {
		port, err := servertest.FreePort()
		servertest.Must(t, err)
		*address = fmt.Sprint("127.0.0.1:", port)
	}
	config := strings.NewReplacer(
		"maxconn 20000", "maxconn 100",
		"bind :2222", "bind "+front.SSH, "10.0.0.11:2222", one.SSH, "10.0.0.12:2222", two.SSH,
		"bind :2323", "bind "+front.Telnet, "10.0.0.11:2323", one.Telnet, "10.0.0.12:2323", two.Telnet,
		"bind :2280", "bind "+front.Web, "10.0.0.11:2280", one.Web, "10.0.0.12:2280", two.Web,
	).Replace(string(example))
	for line := range strings.Lines(config) {
		if words := strings.Fields(line); len(words) > 0 && (words[0] == "server" || words[0] == "bind") && !strings.Contains(line, " 127.0.0.1:") {
			t.Fatalf("not on loopback: %s", line)
		}
	}
	path := filepath.Join(t.TempDir(), "haproxy.cfg")
	servertest.Must(t, os.WriteFile(path, []byte(config), 0o600))
	haproxy := exec.CommandContext(t.Context(), "haproxy", "-db", "-f", path)
	haproxy.Stderr = front.Log
	servertest.Must(t, haproxy.Start())
	t.Cleanup(func() { _ = haproxy.Wait() }) // the context has killed it
	servertest.Eventually(t, "HAProxy listens", func() bool {
		conn, err := net.Dial("tcp", front.Web)
		return err == nil && conn.Close() == nil
	})
	return front
}

func TestHAProxyExample(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "haproxy")
	postgres, admin := servertest.StartPostgres(t), servertest.NewLogin(t, "root")
	flags := []string{"--db", postgres.NewDatabase(t), "--admins", admin.Key.Save(t) + ".pub", "--tcp-proxies=127.0.0.1", "--web-proxies=127.0.0.1"}
	one, two := servertest.Spawn(t, t.TempDir(), flags...), servertest.Spawn(t, t.TempDir(), flags...)
	front := startHAProxy(t, one, two)
	logged := func(text string) {
		servertest.Eventually(t, text, func() bool { return strings.Contains(front.Log.String(), text) })
	}

	one.Kill()
	front.TelnetLobby(t).PlayClassic(1)
	logged("health/one is DOWN")

	dial := func(address string) net.Conn {
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 7)}}).Dial("tcp", address)
		servertest.Must(t, err)
		return conn
	}
	talk := func(conn net.Conn) *servertest.Client { return servertest.NewClient(t, conn, conn, conn.Close) }
	talk(dial(front.Telnet)).Expect(servertest.Lobby)
	conn, channels, requests, err := ssh.NewClientConn(dial(front.SSH), "", admin.Config())
	servertest.Must(t, err)
	defer conn.Close()
	session, err := ssh.NewClient(conn, channels, requests).NewSession()
	servertest.Must(t, err)
	sessions, err := session.Output("admin sessions")
	servertest.Must(t, err)
	servertest.Contains(t, strings.Join(strings.Fields(string(sessions)), " "), "ssh 127.0.0.7", "telnet 127.0.0.7")
	front.Output(t, admin, "admin ban 127.0.0.7/32")
	browser := talk(dial(front.Web))
	browser.Type("GET / HTTP/1.0\r\nX-Forwarded-For: 127.0.0.8\r\n\r\n")
	browser.Expect("403 Forbidden")

	servertest.Must(t, postgres.Crash())
	logged("telnet/two is DOWN")
	front.TelnetLobby(t).PlayClassic(1)
}
