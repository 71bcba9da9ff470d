package web_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

type pageState struct {
	Token, Room     string
	Numeric, Secret bool
}

// A socketClient plays as the page does.
type socketClient struct {
	*Client
	ws     *websocket.Conn
	state  atomic.Pointer[pageState]
	closed atomic.Int32 // the server's status
}

type socketLines struct{ *websocket.Conn }

func (s socketLines) Write(line []byte) (int, error) {
	return len(line), s.Conn.Write(context.Background(), websocket.MessageText, line[:len(line)-1])
}

func dialSocket(t *testing.T, node *Node, origin string) (*websocket.Conn, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	ws, _, err := websocket.Dial(t.Context(), "ws://"+node.Web+"/play/socket", options) //nolint:bodyclose // Dial does
	return ws, err
}

func openSocket(t *testing.T, node *Node, token, room string) *socketClient {
	t.Helper()
	ws, err := dialSocket(t, node, "http://"+node.Web)
	Must(t, err)
	Must(t, wsjson.Write(t.Context(), ws, map[string]string{"token": token, "room": room}))
	output, sink := io.Pipe()
	c := &socketClient{Client: NewClient(t, socketLines{ws}, output, ws.CloseNow), ws: ws}
	go func() {
		defer sink.Close()
		for {
			kind, message, err := ws.Read(context.Background())
			var state pageState
			switch {
			case err != nil:
				c.closed.Store(int32(websocket.CloseStatus(err)))
				return
			case kind == websocket.MessageBinary:
				_, _ = sink.Write(message) // the client reads to the end
			case json.Unmarshal(message, &state) == nil:
				c.state.Store(&state)
			}
		}
	}()
	return c
}

func (c *socketClient) wantClosed(t *testing.T, goodbye string, status websocket.StatusCode) {
	t.Helper()
	Contains(t, c.ExpectEnd(), goodbye)
	if got := websocket.StatusCode(c.closed.Load()); got != status {
		t.Fatalf("closed with %v, want %v", got, status)
	}
}

func TestSocketCarriesTheSession(t *testing.T) {
	t.Parallel()
	c := openSocket(t, Start(t), "", "no\nroom")
	c.Expect(Lobby)
	c.Send(ClassicCommand)
	for line := range strings.Lines(ClassicInput()) {
		c.Type(line)
	}
	Contains(t, c.Expect(Lobby)[0], ClassicOutput())
	Contains(t, c.Do(strings.Repeat("x", 1<<20)), "too long")
	Contains(t, c.Do("whoami"), "guest")

	c.Send("")
	if c.Expect(`Your guess\? `); !c.state.Load().Numeric {
		t.Fatal("a guess does not ask for the number pad")
	}
	if c.Do("quit"); c.state.Load().Numeric {
		t.Fatal("the lobby asks for the number pad")
	}
	c.Send("quit")
	c.wantClosed(t, "Goodbye!", websocket.StatusNormalClosure)
}

func TestSocketTokenLastsUntilLogout(t *testing.T) {
	t.Parallel()
	node := Start(t)
	whoHas := func(token string) string { return openSocket(t, node, token, "").Expect(Lobby)[0] }
	c := openSocket(t, node, "", "")
	c.Expect(Lobby)
	asGuest := c.state.Load().Token
	passcode := CodeIn(t, c.Do("name ada"))
	asAda := c.state.Load().Token
	Contains(t, whoHas(asAda), "You are ada")
	Contains(t, whoHas(asGuest), "as a guest")

	c.Do("logout")
	Contains(t, whoHas(asAda), "as a guest")
	c.Send("login ada")
	if c.Expect("Passcode for ada: "); !c.state.Load().Secret {
		t.Fatal("the passcode would show")
	}
	Contains(t, c.Do(passcode), "Welcome back")
	WantAbsent(t, node.Log.String(), asAda, c.state.Load().Token, passcode)
}

func TestSocketComesBackOnlyAfterAShutdown(t *testing.T) {
	t.Parallel()
	admin := NewLogin(t, "root")
	node := Start(t, func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" })
	kicked, other := openSocket(t, node, "", ""), openSocket(t, node, "", "")
	kicked.Expect(Lobby)
	kicked.Do("name ada")
	node.Output(t, admin, "admin kick ada")
	kicked.wantClosed(t, "admin", websocket.StatusNormalClosure)
	other.Expect(Lobby)
	node.Stop()
	other.wantClosed(t, "shutting down", websocket.StatusServiceRestart)
}

func TestSocketChecksItsOrigin(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.WebURL = "https://guess.example.org" })
	for origin, allowed := range map[string]bool{
		"http://" + node.Web: true, "https://guess.example.org": true,
		"http://guess.example.org": false, "https://other.example.org": false, "http://127.0.0.1:1": false, "null": false,
	} {
		ws, err := dialSocket(t, node, origin)
		if (err == nil) != allowed {
			t.Errorf("origin %s: %v", origin, err)
		}
		if err == nil {
			Must(t, ws.CloseNow())
		}
	}
}
