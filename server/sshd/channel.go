package sshd

import (
	"encoding/binary"
	"sync"

	gossh "golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/session"
)

// A channel is one session's stream.
type channel struct {
	*queue
	conn   *conn
	client *gossh.ServerConn

	screen        console.Screen
	width, height uint32
	console       *console.Console // nil until the session starts
	session       sync.WaitGroup
}

// The payloads of RFC 4254.
type (
	ptyRequest struct {
		Term                      string
		Columns, Rows, XPix, YPix uint32
		Modes                     string
	}
	windowChange struct{ Columns, Rows, XPix, YPix uint32 }
	envRequest   struct{ Name, Value string }
	execRequest  struct{ Command string }
)

func (ch *channel) answer(request *gossh.Request) {
	var exec execRequest
	starts := ch.console == nil &&
		(request.Type == "shell" || (request.Type == "exec" && gossh.Unmarshal(request.Payload, &exec) == nil))
	_ = request.Reply(starts || ch.configure(request), nil) // a dead connection ends the requests
	if starts {
		ch.start(exec.Command)
	}
}

// configure reports false for a request that is unknown, malformed or too late.
func (ch *channel) configure(request *gossh.Request) bool {
	var (
		pty    ptyRequest
		window windowChange
		env    envRequest
	)
	switch {
	case request.Type == "window-change" && gossh.Unmarshal(request.Payload, &window) == nil:
		ch.resize(window.Columns, window.Rows)
	case ch.console != nil:
		return false
	case request.Type == "pty-req" && gossh.Unmarshal(request.Payload, &pty) == nil:
		ch.screen.Kind, ch.screen.Dumb = console.Terminal, pty.Term == "dumb"
		ch.resize(pty.Columns, pty.Rows)
	case request.Type == "env" && gossh.Unmarshal(request.Payload, &env) == nil:
		if env.Name == "NO_COLOR" {
			ch.screen.NoColor = env.Value != ""
		}
	default:
		if request.Type == "subsystem" {
			ch.conn.sessions.Metrics.Refused("subsystem")
		}
		return false
	}
	return true
}

func (ch *channel) resize(columns, rows uint32) {
	ch.width, ch.height = columns, rows
	if ch.console != nil {
		ch.console.Resize(int(columns), int(rows))
	}
}

func (ch *channel) start(command string) {
	if command != "" {
		ch.screen.Stderr = stderr{ch.queue}
	}
	con := console.New(ch, ch.screen)
	ch.console = con
	ch.resize(ch.width, ch.height)
	ch.started.Store(true)
	ch.conn.countSessions(1)
	ch.conn.KeepAlive(ping(ch.client))
	ch.session.Go(func() {
		defer ch.conn.countSessions(-1)
		defer ch.inputOver.Store(true)
		ch.conn.sessions.Run(con, session.Client{Credential: ch.conn.credential(ch.client), Command: command, Pace: ch.conn.pace})
	})
}

// ping asks for a reply, so that a relay sees data go both ways.
func ping(client *gossh.ServerConn) func() error {
	return func() error {
		_, _, err := client.SendRequest(keepalive, true, nil)
		return err
	}
}

// Hangup's errors can only say that the client has gone first.
func (ch *channel) Hangup(status int) {
	_, _ = ch.SendRequest("exit-status", false, binary.BigEndian.AppendUint32(nil, uint32(status)))
	_ = ch.CloseWrite()
	_ = ch.Close()
}

// Abort closes the whole connection: nothing less wakes a blocked write.
func (ch *channel) Abort() { ch.conn.Close() }
