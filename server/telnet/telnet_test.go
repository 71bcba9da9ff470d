package telnet_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestAPasscodeDoesNotStayOnTheScreen(t *testing.T) {
	t.Parallel()
	node := Start(t)
	passcode := CodeIn(t, node.TelnetLobby(t).Do("name ada"))
	host, port, _ := net.SplitHostPort(node.Telnet)
	for name, client := range map[string]struct {
		line       []string
		negotiates bool
	}{
		"telnet":               {[]string{"telnet", host, port}, false},
		"telnet as on port 23": {[]string{"telnet", "--", host, "-" + port}, true},
		"plink":                {[]string{"plink", "-telnet", "-P", port, host}, true},
	} {
		t.Run(name, func(t *testing.T) {
			terminal, err := pty.Start(RealClient(t, client.line[0], client.line[1:]...))
			Must(t, err)
			c := NewClient(t, terminal, terminal, terminal.Close)
			c.Expect(Lobby)
			c.Type("login ada\r")
			c.Expect("Passcode for ada: ")
			c.Type(passcode + "\r")
			c.Expect(`(?s)Welcome back.*` + Lobby)
			c.Type("whoami\r")
			c.Expect("You are ada")

			screen := vt.NewEmulator(80, 100)
			_, _ = screen.WriteString(c.Output())
			Contains(t, screen.String(), "login ada\nPasscode for ada:\n", "whoami\nYou are ada")
			if strings.Contains(screen.String(), passcode) || (client.negotiates && strings.Contains(c.Output(), passcode)) {
				t.Errorf("the passcode shows in %q", c.Output())
			}
		})
	}
}

func keepAliveOften(c *server.Config) { c.Limits.Keepalive = time.Millisecond }

func TestNetcatGetsOnlyText(t *testing.T) {
	t.Parallel()
	node := Start(t, keepAliveOften)
	passcode := CodeIn(t, node.TelnetLobby(t).Do("name ada"))
	typist, script := node.TelnetLobby(t), node.TelnetLobby(t)
	typist.Send("login ada")
	typist.Expect("Passcode for ada: ")
	typist.Send(passcode)
	script.Type("login ada\r\n" + passcode + "\r\n")
	for _, c := range []*Client{typist, script} {
		c.Expect(`(?s)Welcome back.*` + Lobby)
		if output := c.Output(); strings.Contains(output, "\x1b") || strings.Contains(output, "\xff") {
			t.Errorf("got %q", output)
		}
	}
}

func TestAClientThatNegotiatesGetsKeepalives(t *testing.T) {
	t.Parallel()
	c := Start(t, keepAliveOften).TelnetLobby(t)
	c.Type("\xff\xfd\x03")
	Eventually(t, "several come", func() bool { return strings.Count(c.Output(), "\xff\xf1") > 2 })
}

func TestMain(m *testing.M) { Main(m) }

func TestRealClients(t *testing.T) {
	t.Parallel()
	host, port, _ := net.SplitHostPort(Start(t).Telnet)
	t.Run("telnet", func(t *testing.T) { PlayOnATerminal(t, RealClient(t, "telnet", host, port)) })
	t.Run("plink", func(t *testing.T) { PlayOnATerminal(t, RealClient(t, "plink", "-telnet", "-P", port, host)) })
	t.Run("nc", func(t *testing.T) {
		nc := RealClient(t, "nc.openbsd", "-N", host, port)
		Contains(t, PipeThrough(t, nc, ClassicCommand+"\n"+ClassicInput()), Lobby+CRLF(ClassicOutput()))
	})
}
