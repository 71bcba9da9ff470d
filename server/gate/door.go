package gate

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/pires/go-proxyproto"

	"guess.example.org/guess/server/peer"
)

// socketBuffer bounds what the kernel holds for one connection, in each direction.
const socketBuffer = 64 << 10

// A Door is one transport's way in.
type Door struct {
	Transport string
	// Serve runs on the connection's own goroutine, and sees to closing it.
	Serve func(*Conn)
	// Refusal puts a reason in the transport's protocol.
	Refusal func(reason string) []byte
	// AsksFirst is set if clients throw away an answer that comes before their request.
	AsksFirst bool
	// Proxies must begin with a PROXY header, which gives the client's address.
	Proxies peer.Networks
	// Forwarders carry many clients on one connection. They count against no
	// address, and the transport Claims each client's instead.
	Forwarders peer.Networks
}

// Listen listens on a TCP address. Keepalives find dead peers within two minutes.
func Listen(address string) (*net.TCPListener, error) {
	config := net.ListenConfig{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: time.Minute, Interval: 15 * time.Second, Count: 4}}
	listener, err := config.Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	return listener.(*net.TCPListener), nil
}

// Serve admits connections through a door until the listener is closed.
func (g *Gate) Serve(listener *net.TCPListener, door Door) {
	for {
		tcp, err := listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, most likely
			g.log.Error().Err(err).Str("transport", door.Transport).Msg("cannot accept a connection")
			time.Sleep(50 * time.Millisecond)
			continue
		}
		c := &Conn{Conn: tcp, Peer: addrPort(tcp.RemoteAddr()), gate: g, tcp: tcp}
		if door.Proxies.Contains(c.Peer.Addr()) || door.Forwarders.Contains(c.Peer.Addr()) {
			err = g.admit(c)
		} else if err = g.count(c); err == nil { // first, so that a refused address evicts nobody
			err = g.admit(c)
		}
		if err != nil {
			g.refuse(c, door, err)
		} else {
			go g.enter(c, door)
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

func (g *Gate) enter(c *Conn, door Door) {
	defer c.Recover()
	if door.Proxies.Contains(c.Peer.Addr()) {
		if fromClient, err := c.readProxyHeader(); !fromClient {
			if err != nil {
				c.Failed(door.Transport, err)
			}
			c.Close()
			return
		}
		if err := g.count(c); err != nil {
			g.refuse(c, door, err)
			return
		}
	}
	_, _ = c.tcp.SetWriteBuffer(socketBuffer), c.tcp.SetReadBuffer(socketBuffer) // a dead connection shows at its first read
	door.Serve(c)
}

// readProxyHeader reports false for a proxy's own health check.
func (c *Conn) readProxyHeader() (fromClient bool, err error) {
	reader := bufio.NewReader(c.tcp)
	if _, err := reader.Peek(1); err != nil {
		return false, nil
	}
	header, err := proxyproto.Read(reader)
	if err != nil || header.Command.IsLocal() {
		return false, err
	}
	if source, _, ok := header.TCPAddrs(); ok {
		c.Peer = addrPort(source)
	}
	early, err := reader.Peek(reader.Buffered())
	c.early = slices.Clone(early)
	return true, err
}

// refuse gives the reason, and stays for the client to read it unless too many
// refusals are doing so already.
func (g *Gate) refuse(c *Conn, door Door, reason error) {
	g.mu.Lock()
	g.forget(c)
	g.mu.Unlock()
	c.Failed(door.Transport, reason)
	tell := func() { _, _ = c.Write(door.Refusal(reason.Error())) } // a new socket's buffer takes it at once
	select {
	case g.refusing <- struct{}{}:
		go func() {
			if door.AsksFirst && c.tcp.SetReadDeadline(time.Now().Add(lingerTime)) == nil {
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
