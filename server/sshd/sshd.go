// Package sshd serves SSH clients, on gliderlabs/ssh. It handles the session
// channel itself: the library's own handler panics on a malformed request, and
// keeps whatever a client sends it.
package sshd

import (
	"encoding/binary"
	"net"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"

	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/session"
)

const (
	transport   = "ssh"
	version     = "Guess"
	versionLine = "SSH-2.0-" + version + "\r\n"
	keepalive   = "keepalive@openssh.com"
)

// Transport returns the SSH transport.
func Transport(sessions *session.Service, keys hostkeys.Keys) gate.Transport {
	overdrafts := make(chan struct{}, maxOverdrafts)
	var memory memoryReleaser
	return gate.Transport{Name: transport, Refusal: refusal, Serve: func(admitted *gate.Conn) {
		memory.count(1)
		defer memory.count(-1)
		c := &conn{Conn: admitted, sessions: sessions, pace: sessions.NewPace()}
		c.meter = meter{socket: admitted, overdrafts: overdrafts}
		c.server(keys).HandleConn(c)
	}}
}

// server is for this connection alone, as its algorithms depend on the client.
func (c *conn) server(keys hostkeys.Keys) *ssh.Server {
	return &ssh.Server{
		Version: version,
		ServerConfigCallback: func(ssh.Context) *gossh.ServerConfig {
			offered := c.peekOffer()
			config := newConfig(c.sessions.Hub)
			chooseAlgorithms(config, keys, offered)
			return config
		},
		ConnectionFailedCallback: func(_ net.Conn, err error) {
			c.sessions.Metrics.Refused("handshake")
			c.Failed(transport, err)
		},
		ChannelHandlers: map[string]ssh.ChannelHandler{"default": c.serveChannel},
	}
}

// refusal is a line for a person, and then the same as a disconnect message,
// since OpenSSH shows only that.
func refusal(reason string) []byte {
	const tooManyConnections = 12
	payload := gossh.Marshal(struct {
		Code              uint32 `sshtype:"1"`
		Message, Language string
	}{Code: tooManyConnections, Message: reason})
	padding := 4 + (8-(len(payload)+9)%8)%8
	packet := binary.BigEndian.AppendUint32([]byte(reason+"\r\n"+versionLine), uint32(1+len(payload)+padding))
	packet = append(append(packet, byte(padding)), payload...)
	return append(packet, make([]byte, padding)...)
}
