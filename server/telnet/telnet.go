// Package telnet serves telnet clients and raw TCP on one port.
package telnet

import (
	"time"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session"
)

const transport = "telnet"

// Transport returns the telnet transport.
func Transport(sessions *session.Service) gate.Transport {
	return gate.Transport{
		Name:    transport,
		Refusal: func(reason string) []byte { return []byte(reason + "\r\n") },
		Serve: func(conn *gate.Conn) {
			conn.MarkActive()
			defer conn.Drain()
			s := &stream{Conn: conn, stall: sessions.Stall}
			sessions.Run(console.New(s, console.Screen{Kind: console.Telnet, Echo: s.decoder.echo}), session.Client{
				Credential: hub.Credential{Transport: transport, Peer: conn.Peer},
				Pace:       sessions.NewPace(),
			})
		},
	}
}

// A stream is a connection without its telnet commands. Output needs no
// escaping, because UTF-8 has no byte 255.
type stream struct {
	*gate.Conn
	decoder decoder
	stall   time.Duration
}

func (s *stream) Read(p []byte) (int, error) {
	for {
		n, err := s.Conn.Read(p)
		data, reply := s.decoder.decode(p[:n])
		if len(reply) > 0 && err == nil {
			s.KeepAlive(func() error { return s.command([]byte{iac, cmdNoOp}) })
			err = s.command(reply)
		}
		if len(data) > 0 || err != nil {
			return len(data), err
		}
	}
}

// command keeps its own time, because the console watches only its own writes.
func (s *stream) command(p []byte) error {
	if s.stall > 0 {
		defer time.AfterFunc(s.stall, s.Abort).Stop()
	}
	_, err := s.Write(p)
	return err
}

func (s *stream) Hangup(int) { _ = s.CloseWrite() }

func (s *stream) Abort() { s.Close() }
