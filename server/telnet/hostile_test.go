package telnet_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func TestHostileClientsHarmNobodyAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	Withstand(t, []HostileClient{
		{Name: "an endless line", Memory: ConnectionMemory, Run: EndlessLine(ByTelnet, "")},
		{Name: "never reading", Memory: ConnectionMemory, Run: NeverReading(ByTelnet)},
		SilentCrowd(func(node *Node) string { return node.Telnet }),
	})
}

func TestAClientThatDoesNotReadItsNegotiationIsDisconnected(t *testing.T) {
	t.Parallel()
	conn := DialFrom(t, HomeAddress, Start(t, func(c *server.Config) { c.Limits.Stall = 300 * time.Millisecond }).Telnet)
	Must(t, conn.SetDeadline(time.Now().Add(Patience)))
	_, err := io.WriteString(conn, strings.Repeat("\xff\xfd\x01", 10<<20))
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the Flood ended with %v", err)
	}
}

// Closing with input unread would reset the connection, and lose the goodbye.
func TestTheGoodbyeOutlivesUnreadInput(t *testing.T) {
	t.Parallel()
	conn := DialFrom(t, HomeAddress, Start(t).Telnet)
	Must(t, errors.Join(Sending(conn, "quit\n"+strings.Repeat("unread\n", 2000))(), conn.CloseWrite()))
	output, err := io.ReadAll(conn)
	Must(t, err)
	Contains(t, string(output), "Goodbye!")
}
