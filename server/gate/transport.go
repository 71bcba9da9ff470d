package gate

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"syscall"
	"time"

	"guess.example.org/guess/server/peer"
)

const (
	// socketBuffer bounds what the kernel holds for one connection, in each direction.
	socketBuffer = 64 << 10
	// ackTimeout is how long sent data may go unacknowledged. With
	// defaultKeepalive before it, a dead peer is found within two minutes.
	ackTimeout       = 70 * time.Second
	defaultKeepalive = 45 * time.Second
)

// A Transport is a protocol that the gate hands connections to.
type Transport struct {
	Name string
	// Serve runs on the connection's own goroutine, and sees to closing it.
	Serve func(*Conn)
	// Refusal puts a reason in the transport's protocol.
	Refusal func(reason string) []byte
	// ClientFirst is set if clients throw away an answer that comes before their request.
	ClientFirst bool
	// Proxies must begin with a PROXY header, which gives the client's address.
	Proxies peer.Networks
	// Forwarders carry many clients on one connection. They count against no
	// address, and the transport Claims each client's instead.
	Forwarders peer.Networks
}

// Listen listens on a TCP address. Its connections find a dead peer within two minutes.
func Listen(address string) (*net.TCPListener, error) { return listen(address, ackTimeout) }

func listen(address string, ackTimeout time.Duration) (*net.TCPListener, error) {
	config := net.ListenConfig{
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: time.Minute, Interval: 15 * time.Second, Count: 4},
		Control:         func(_, _ string, socket syscall.RawConn) error { return setAckTimeout(socket, ackTimeout) },
	}
	config.SetMultipathTCP(false) // whose sockets have no such timeout
	listener, err := config.Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

// Serve admits connections for a transport until the listener is closed.
func (g *Gate) Serve(listener *net.TCPListener, transport Transport) {
	for {
		tcp, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, most likely
			g.log.Error().Err(err).Str("transport", transport.Name).Msg("cannot accept a connection")
			time.Sleep(50 * time.Millisecond)
			continue
		}
		c := &Conn{Conn: tcp, Peer: addrPort(tcp.RemoteAddr()), gate: g, tcp: tcp}
		if !transport.Proxies.Contains(c.Peer.Addr()) && !transport.Forwarders.Contains(c.Peer.Addr()) {
			err = g.count(c) // first, so that a refused address evicts nobody
		}
		if err == nil {
			err = g.admit(c)
		}
		if err != nil {
			g.refuse(c, transport, err)
		} else {
			go g.serve(c, transport)
		}
	}
}

// count is Claim for a whole connection.
func (g *Gate) count(c *Conn) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	group := peer.Group(c.Peer.Addr())
	err := g.claim(group)
	if err == nil {
		c.group = group
	}
	return err
}

func (g *Gate) serve(c *Conn, transport Transport) {
	defer c.Recover()
	if transport.Proxies.Contains(c.Peer.Addr()) {
		if err := c.readProxyHeader(); err != nil {
			if !errors.Is(err, errHealthCheck) {
				c.Failed(transport.Name, err)
			}
			c.Close()
			return
		}
		if err := g.count(c); err != nil {
			g.refuse(c, transport, err)
			return
		}
	}
	_ = c.tcp.SetWriteBuffer(socketBuffer) // a dead connection shows at its first read
	_ = c.tcp.SetReadBuffer(socketBuffer)
	transport.Serve(c)
}

// refuse gives the reason, and stays for the client to read it unless too many
// refusals are doing so already.
func (g *Gate) refuse(c *Conn, transport Transport, reason error) {
	g.mu.Lock()
	g.forget(c)
	g.mu.Unlock()
	c.Failed(transport.Name, reason)
	tell := func() { _, _ = c.Write(transport.Refusal(reason.Error())) } // a new socket's buffer takes it at once
	select {
	case g.refusing <- struct{}{}:
		go func() {
			if transport.ClientFirst && c.tcp.SetReadDeadline(time.Now().Add(lingerTime)) == nil {
				_, _ = c.Read(make([]byte, 1))
			}
			tell()
			_ = c.CloseWrite()
			c.Drain()
			<-g.refusing
		}()
	default:
		tell()
		c.Close()
	}
}

func addrPort(addr net.Addr) netip.AddrPort {
	both := addr.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(both.Addr().Unmap().WithZone(""), both.Port())
}
