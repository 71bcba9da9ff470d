package web

import (
	"cmp"
	"context"
	"errors"
	"io"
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
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/web/page"
)

// A hello is a browser's first message.
type hello struct {
	Token players.Token `json:"token"`
	Room  string        `json:"room"`
	// Back is set after a reload or a lost connection.
	Back bool `json:"back"`
}

// A pageState is session.PageState on the wire.
type pageState struct {
	Token   string `json:"token"`
	Room    string `json:"room"`
	Numeric bool   `json:"numeric"`
	Secret  bool   `json:"secret"`
}

var terminalPage = page.Parse(files, "terminal.html")

func terminal(r *page.Request) error {
	if typed := r.FormValue("room"); typed != "" && codes.Room.Parse(typed) == "" {
		return rooms.ErrNoSuchRoom
	}
	return page.Show(r, terminalPage, struct{}{})
}

func (s *Site) playSocket(r *page.Request) error {
	conn := connOf(r)
	origin, err := url.Parse(r.Header.Get("Origin"))
	ws, err := websocket.Accept(r.Writer, r.Request, &websocket.AcceptOptions{InsecureSkipVerify: err == nil && *origin == *s.own})
	if err != nil {
		conn.Failed(page.Transport, err) // Accept has answered
		return nil
	}
	defer conn.Close()
	defer func() { _ = ws.CloseNow() }() // it is closed already, as a rule
	first, err := readHello(ws, conn)
	if err != nil {
		conn.Failed(page.Transport, err)
		return nil
	}
	client := session.Client{Credential: r.Credential(), Pace: s.Sessions.NewPace()}
	stream := &socket{ws: ws, conn: conn, serving: s.admitted.open, cookie: string(client.Token)}
	stream.console = console.New(stream, console.Screen{Kind: console.Page})
	client.Token, client.Page = cmp.Or(first.Token, client.Token), stream.tell
	if code := codes.Room.Parse(first.Room); code != "" {
		client.Start = "join " + code
	} else if first.Back {
		client.Start = watchOwnRoom(r, client.Credential)
	}
	stream.beat()
	s.Sessions.Run(stream.console, client)
	stream.hangingUp.Wait()
	return nil
}

// watchOwnRoom is the command that takes a host back to their open room, if any.
// If that cannot be found out, the session says what is wrong.
func watchOwnRoom(r *page.Request, credential hub.Credential) string {
	visitor, err := r.Hub.Visit(r.Context(), credential)
	if err != nil {
		return ""
	}
	if open, _ := visitor.OpenRooms(); len(open) > 0 {
		return "watch " + open[0]
	}
	return ""
}

// readHello waits for the first message. Until then the connection has no session.
func readHello(ws *websocket.Conn, conn *gate.Conn) (first hello, err error) {
	conn.MarkIdle()
	ctx, cancel := context.WithTimeout(context.Background(), page.Timeout)
	defer cancel()
	ws.SetReadLimit(1024)
	if wsjson.Read(ctx, ws, &first) != nil { // the error could quote a token
		return first, errors.New("no hello on the WebSocket")
	}
	ws.SetReadLimit(-1) // lines stream into the console, which bounds them
	conn.MarkActive()
	return first, nil
}

// A socket is a WebSocket as a console's stream. Each message from the browser is
// a line. Output goes as binary messages, since a write may end inside a
// character, and the page's state as text messages.
type socket struct {
	ws      *websocket.Conn
	conn    *gate.Conn
	console *console.Console
	serving context.Context // until the server shuts down
	cookie  string          // the token that the page's script must not learn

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
	if state.Token == s.cookie {
		state.Token = ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), page.Timeout)
	defer cancel()
	if wsjson.Write(ctx, s.ws, pageState(state)) != nil {
		s.console.Disconnected()
	}
}

// beat sends empty output now and then, until the socket closes.
func (s *socket) beat() {
	time.AfterFunc(page.Heartbeat, func() {
		if _, err := s.Write(nil); err == nil {
			s.beat()
		}
	})
}

// Hangup asks the page to come back if it is the server that is going, and tells
// it if the player has quit.
func (s *socket) Hangup(status int) {
	code, reason := websocket.StatusNormalClosure, ""
	if s.serving.Err() != nil {
		code = websocket.StatusServiceRestart
	} else if status == 0 && s.console.Context().Err() == nil {
		reason = "quit"
	}
	s.hangingUp.Go(func() { _ = s.ws.Close(code, reason) }) // it waits for the browser to agree
}

func (s *socket) Abort() { s.conn.Close() }
