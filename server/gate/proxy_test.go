package gate_test

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/pires/go-proxyproto"

	"guess.example.org/guess/server"
	"guess.example.org/guess/server/peer"
	. "guess.example.org/guess/server/servertest"
)

func behindProxy(c *server.Config) {
	c.TCPProxies = peer.Networks{netip.MustParsePrefix(OtherAddress + "/32")}
}

// proxyHeader names a client. The addresses here are only text: nothing dials them.
func proxyHeader(t *testing.T, version byte, client string) string {
	source := net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.MustParseAddr(client), 4000))
	header, err := proxyproto.HeaderProxyFromAddrs(version, source, source).Format()
	Must(t, err)
	return string(header)
}

func viaProxy(t *testing.T, address, sent string) *net.TCPConn {
	conn := DialFrom(t, OtherAddress, address)
	Must(t, Sending(conn, sent)())
	return conn
}

func TestProxyHeaderGivesTheClientsAddress(t *testing.T) {
	t.Parallel()
	for _, version := range []byte{1, 2} {
		node, admin := StartWithAdmin(t, "", behindProxy, func(c *server.Config) { c.Limits.PerAddress = 2 })
		telnet := func(client string) *Client {
			return TalkOver(t, viaProxy(t, node.Telnet, proxyHeader(t, version, client)+"whoami\n"))
		}
		for _, client := range []string{"192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"} {
			telnet(client).Expect("You are a guest")
		}
		telnet("2001:db8::3").Expect("Too many connections from your address") // the third of its /64
		client := SSHOver(t, viaProxy(t, node.SSH, proxyHeader(t, version, "192.0.2.2")), Login{})
		overSSH := TalkOver(t, OpenChannel(t, client, "shell"))
		overSSH.Expect(Lobby)
		Contains(t, node.Output(t, admin, "admin sessions"), "192.0.2.1", "192.0.2.2", "2001:db8::2")
		node.Output(t, admin, "admin ban ::ffff:192.0.2.0/120")
		Contains(t, overSSH.ExpectEnd(), "banned")
	}
}

func TestOnlyNamedProxiesAreBelieved(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "", behindProxy)
	liar := TalkOver(t, ByTelnet(t, node, HomeAddress))
	liar.Type(proxyHeader(t, 1, "192.0.2.1"))
	liar.Expect("Unknown command")
	if sessions := node.Output(t, admin, "admin sessions"); strings.Contains(sessions, "192.0.2.1") {
		t.Errorf("a stranger chose its address:\n%s", sessions)
	}
	for _, sent := range []string{"no header at all\n", "PROXY TCP4 nonsense\r\n"} {
		if got := TalkOver(t, viaProxy(t, node.Telnet, sent)).ExpectEnd(); got != "" {
			t.Errorf("%q got %q", sent, got)
		}
	}
	if failures := Events[struct{}](t, node.Log, "connection failed"); len(failures) != 2 {
		t.Errorf("want two failures in:\n%s", node.Log)
	}
}

const proxyV2 = "\r\n\r\n\x00\r\nQUIT\n"

func TestAHeaderThatNamesNoClientLeavesTheProxysAddress(t *testing.T) {
	t.Parallel()
	for name, header := range map[string]string{
		"LOCAL":                  proxyV2 + "\x20\x00\x00\x00",
		"LOCAL with addresses":   proxyV2 + "\x20\x11\x00\x0c\xc0\x00\x02\x01\xc0\x00\x02\x01\x00\x01\x00\x01",
		"UNKNOWN":                "PROXY UNKNOWN\r\n",
		"UNKNOWN with addresses": "PROXY UNKNOWN 192.0.2.1 192.0.2.1 1 1\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := Start(t, behindProxy)
			healthCheck := viaProxy(t, node.Telnet, header)
			Must(t, healthCheck.CloseWrite())
			WantText(t, TalkOver(t, healthCheck).ExpectEnd(), "")
			TalkOver(t, viaProxy(t, node.Telnet, header)).Expect(Lobby)
			TalkOver(t, OpenChannel(t, SSHOver(t, viaProxy(t, node.SSH, header), Login{}), "shell")).Expect(Lobby)
			sessions := Events[struct{ Peer netip.AddrPort }](t, node.Log, "connected")
			if len(sessions) != 2 || strings.Contains(node.Log.String(), "connection failed") {
				t.Fatalf("want two sessions and no failure in:\n%s", node.Log)
			}
			for _, session := range sessions {
				WantText(t, session.Peer.Addr().String(), OtherAddress)
			}
		})
	}
}
