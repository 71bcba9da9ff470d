package sshd_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	. "guess.example.org/guess/server/servertest"
)

var hostileClients = []HostileClient{
	{Name: "an endless line", Memory: ConnectionMemory, Run: EndlessLine(BySSH, "")},
	{Name: "an endless bracketed paste", Memory: ConnectionMemory, Run: EndlessLine(BySSHTerminal, "\x1b[200~")},
	{Name: "never reading", Memory: OverdraftMemory, Run: NeverReading(BySSH)},
	{Name: "one-byte packets", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		Flood(1_000_000, Sending(Transport(BySSH).Lobby(t, node, HomeAddress), "\n"))
	}},
	{Name: "one-byte packets, never reading", Memory: OverdraftMemory, Run: func(t *testing.T, node *Node) {
		channel := BySSH(t, node, HomeAddress)
		Must(t, Sending(channel, strings.Repeat("help\n", 1900))())
		Flood(1_000_000, Sending(channel, "\n"))
	}},
	{Name: "input before the shell", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		Flood(1_000_000, Sending(OpenChannel(t, GuestSSH(t, node)), "x"))
	}},
	{Name: "the client's stderr", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		Flood(50_000, Sending(OpenChannel(t, GuestSSH(t, node), "shell").Stderr(), "x"))
	}},
	{Name: "env requests, resizes and malformed requests", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		channel := OpenChannel(t, GuestSSH(t, node))
		for request, payload := range map[string][]byte{
			"env":           ssh.Marshal(struct{ Name, Value string }{"A", strings.Repeat("x", 30_000)}),
			"window-change": make([]byte, 16), "pty-req": {0xff, 0xff, 0xff, 0xff},
		} {
			for range 200 {
				_, err := channel.SendRequest(request, true, payload)
				Must(t, err)
			}
		}
	}},
	{Name: "1,000 channels", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		client := GuestSSH(t, node)
		var opened atomic.Int64
		var asking sync.WaitGroup
		for range 1000 {
			asking.Go(func() {
				if channel, _, err := client.OpenChannel("session", nil); err == nil {
					opened.Add(1)
					_, _ = channel.SendRequest("shell", true, nil)
				}
			})
		}
		asking.Wait()
		if opened.Load() != 10 {
			t.Errorf("%d sessions opened", opened.Load())
		}
	}},
	{Name: "forwarding, never reading the refusals", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		client := DeafSSH(t, node)
		for range 7000 {
			go client.OpenChannel("direct-tcpip", nil) //nolint:errcheck // no answer is read
		}
		AwaitRefusals(t, node, "forwarding", 1000)
		Flood(1_000_000, func() error {
			_, _, err := client.SendRequest("filler", false, make([]byte, 1000))
			return err
		})
	}},
	{Name: "no SSH at all", Memory: ConnectionMemory, Run: func(t *testing.T, node *Node) {
		for _, start := range []string{"", "SSH-2.0-x\r\n", "SSH-2.0-x\r\n\x00\x03\xff\xfc\x04\x14"} {
			conn := DialFrom(t, HomeAddress, node.SSH)
			Flood(100, Sending(conn, start+strings.Repeat("\xff", 1<<20)))
			TalkOver(t, conn).ExpectEnd()
		}
	}},
	SilentCrowd(func(node *Node) string { return node.SSH }),
}

func TestHostileClientsHarmNobodyAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	Withstand(t, hostileClients)
}
