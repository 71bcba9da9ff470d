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
)

// configKey finds a connection's configuration in its context.
type configKey struct{}

// Transport returns the SSH transport.
func Transport(sessions *session.Service, keys hostkeys.Keys) (gate.Transport, error) {
	var err error
	if keys.Main, err = withoutSHA1(keys.Main); err != nil {
		return gate.Transport{}, err
	}
	overdrafts := make(chan struct{}, maxOverdrafts)
	var memory memoryReleaser
	server := &ssh.Server{
		Version: version,
		ConnCallback: func(ctx ssh.Context, c net.Conn) net.Conn {
			config := newConfig(sessions.Hub)
			chooseAlgorithms(config, keys, c.(*conn).peekOffer())
			ctx.SetValue(configKey{}, config)
			return c
		},
		ServerConfigCallback: func(ctx ssh.Context) *gossh.ServerConfig {
			defer ctx.SetValue(configKey{}, nil) // x/crypto makes its own copy
			return ctx.Value(configKey{}).(*gossh.ServerConfig)
		},
		ConnectionFailedCallback: func(failed net.Conn, err error) {
			sessions.Metrics.Refused("handshake")
			failed.RemoteAddr().(address).conn.Failed(transport, err)
		},
		ChannelHandlers: map[string]ssh.ChannelHandler{
			"session": func(_ *ssh.Server, client *gossh.ServerConn, offer gossh.NewChannel, _ ssh.Context) {
				client.RemoteAddr().(address).conn.serveChannel(client, offer)
			},
			"default": func(_ *ssh.Server, client *gossh.ServerConn, offer gossh.NewChannel, _ ssh.Context) {
				client.RemoteAddr().(address).conn.refuse(offer, "forwarding", gossh.Prohibited, "this is a game server: it forwards nothing")
			},
		},
	}
	return gate.Transport{Name: transport, Refusal: refusal, Serve: func(admitted *gate.Conn) {
		memory.count(1)
		defer memory.count(-1)
		server.HandleConn(&conn{Conn: admitted, sessions: sessions, pace: sessions.NewPace(), overdrafts: overdrafts})
	}}, nil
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
