package gate

import (
	"bufio"
	"errors"
	"os"
	"time"

	"github.com/pires/go-proxyproto"
)

// healthCheckTime is how soon a proxy's health check hangs up.
const healthCheckTime = 250 * time.Millisecond

var errHealthCheck = errors.New("a proxy's health check")

// readProxyHeader takes the client's address from a PROXY header. One that names
// no client, such as LOCAL or UNKNOWN, leaves the proxy's own address.
func (c *Conn) readProxyHeader() error {
	reader := bufio.NewReader(c.tcp)
	if _, err := reader.Peek(1); err != nil {
		return errHealthCheck
	}
	header, err := proxyproto.Read(reader)
	if err != nil {
		return err
	}
	source, _, ok := header.TCPAddrs()
	if ok && header.Command.IsProxy() {
		c.Peer = addrPort(source)
	} else if c.hangsUpAtOnce(reader) {
		return errHealthCheck
	}
	early, err := reader.Peek(reader.Buffered())
	c.Unread(early)
	return err
}

// hangsUpAtOnce keeps health checks from filling the log with empty sessions.
func (c *Conn) hangsUpAtOnce(reader *bufio.Reader) bool {
	_ = c.tcp.SetReadDeadline(time.Now().Add(healthCheckTime)) // fails only if Peek does
	_, err := reader.Peek(1)
	_ = c.tcp.SetReadDeadline(time.Time{})
	return err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
}
