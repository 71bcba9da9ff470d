package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session"
)

// A hello is a browser's first message.
type hello struct {
	Token string `json:"token"`
	Room  string `json:"room"`
}

// A pageState is session.PageState on the wire.
type pageState struct {
	Token   string `json:"token"`
	Room    string `json:"room"`
	Numeric bool   `json:"numeric"`
	Secret  bool   `json:"secret"`
}

func (s *Site) playSocket(w http.ResponseWriter, r request) error {
	// A page of ours comes from the request's host or, if a proxy rewrites that,
	// from the address that players are given.
	own, _ := url.Parse(s.Sessions.Invitation.Web) // checked at the start
	origin, err := url.Parse(r.Header.Get("Origin"))
	ws, err := websocket.Accept(w, r.Request, &websocket.AcceptOptions{InsecureSkipVerify: err == nil && *origin == *own})
	if err != nil {
		r.conn.Failed(transport, err) // Accept has answered
		return nil
	}
	defer r.conn.Close()
	defer func() { _ = ws.CloseNow() }() // it is closed already, as a rule
	client, err := greet(ws, r)
	if err != nil {
		r.conn.Failed(transport, err)
		return nil
	}
	stream := &socket{ws: ws, conn: r.conn, serving: s.admitted.open}
	stream.console = console.New(stream, console.Screen{Kind: console.Page})
	client.Pace, client.Page = s.Sessions.NewPace(), stream.tell
	stream.beat()
	s.Sessions.Run(stream.console, client)
	stream.hangingUp.Wait()
	return nil
}

// greet waits for the hello. Until then the connection has no session.
func greet(ws *websocket.Conn, r request) (session.Client, error) {
	r.conn.MarkIdle()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var first hello
	ws.SetReadLimit(1024)
	if wsjson.Read(ctx, ws, &first) != nil { // the error could quote a token
		return session.Client{}, errors.New("no hello on the WebSocket")
	}
	ws.SetReadLimit(-1) // lines stream into the console, which bounds them
	r.conn.MarkActive()
	client := session.Client{Credential: hub.Credential{Transport: transport, Peer: r.client, Browser: true, Token: players.Token(first.Token)}}
	if code := codes.Room.Parse(first.Room); code != "" {
		client.Start = "join " + code
	}
	return client, nil
}

// A socket is a WebSocket as a console's stream. Each message from the browser is
// a line. Output goes as binary messages, since a write may end inside a
// character, and the page's state as text messages.
type socket struct {
	ws      *websocket.Conn
	conn    *gate.Conn
	console *console.Console
	serving context.Context // until the server shuts down

	line      io.Reader // the message that is being read
	told      session.PageState
	hangingUp sync.WaitGroup
}

func (s *socket) Read(p []byte) (n int, err error) {
	if s.line == nil {
		_, s.line, err = s.ws.Reader(context.Background())
	}
	// A whole line in one read lets the console answer it in one write.
	for err == nil && n < len(p)-1 {
		var more int
		more, err = s.line.Read(p[n : len(p)-1])
		n += more
	}
	switch err {
	case nil:
		return n, nil
	case io.EOF: //nolint:errorlint // a message's end is the bare one, and a lost connection wraps it
		s.line, p[n] = nil, '\n'
		return n + 1, nil
	default:
		s.console.Disconnected()
		return 0, err
	}
}

func (s *socket) Write(p []byte) (int, error) {
	if err := s.ws.Write(context.Background(), websocket.MessageBinary, p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// tell sends a state that is new. It goes ahead of the text that led to it.
func (s *socket) tell(state session.PageState) {
	if state == s.told {
		return
	}
	s.told = state
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if wsjson.Write(ctx, s.ws, pageState(state)) != nil {
		s.console.Disconnected()
	}
}

// beat sends empty output now and then, until the socket closes.
func (s *socket) beat() {
	time.AfterFunc(heartbeat, func() {
		if _, err := s.Write(nil); err == nil {
			s.beat()
		}
	})
}

// Hangup asks the page to come back only if it is the server that is going.
func (s *socket) Hangup(int) {
	status := websocket.StatusNormalClosure
	if s.serving.Err() != nil {
		status = websocket.StatusServiceRestart
	}
	s.hangingUp.Go(func() { _ = s.ws.Close(status, "") }) // it waits for the browser to agree
}

func (s *socket) Abort() { s.conn.Close() }
