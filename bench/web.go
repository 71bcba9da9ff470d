package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
)

// stream returns the body of a page that is still arriving.
func (p *probe) stream(address, path string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(p.ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New(response.Status), response.Body.Close())
	}
	return response.Body, nil
}

func (p *probe) get(address, path string) ([]byte, error) {
	body, err := p.stream(address, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer body.Close()
	return io.ReadAll(body)
}

// page asks for a page, and checks that it has what it should.
func (p *probe) page(path, want string) error {
	body, err := p.get(p.nodes[0].Web, path)
	return cmp.Or(err, mustHave(path, body, want))
}

// watch follows a room's live events, as its page does.
func (p *probe) watch(who int, code string) (*client, error) {
	events, err := p.stream(p.nodeOf(who).Web, "/rooms/"+code+"/events")
	if err != nil {
		return nil, err
	}
	c := &client{out: events, hangUp: func() { events.Close() }}
	return c, c.expect("\n\n")
}

// inBrowser plays as the page /terminal does, as a guest.
func inBrowser(p *probe, who int, command string) (*client, error) {
	ws, _, err := websocket.Dial(p.ctx, "ws://"+p.nodeOf(who).Web+"/play/socket", nil) //nolint:bodyclose // ws owns it
	if err != nil {
		return nil, err
	}
	s := &socket{ws: ws}
	c := &client{in: s, out: s, hangUp: p.closing(ws.CloseNow)}
	return c, cmp.Or(c.send("{}"), c.expect(lobbyPrompt), c.send(command))
}

// A socket sends each write as a line. It reads the output, which is in the binary messages.
type socket struct {
	ws      *websocket.Conn
	message bytes.Reader
}

func (s *socket) Write(line []byte) (int, error) {
	return len(line), s.ws.Write(context.Background(), websocket.MessageText, line)
}

func (s *socket) Read(p []byte) (int, error) {
	for {
		if n, _ := s.message.Read(p); n > 0 {
			return n, nil
		}
		kind, message, err := s.ws.Read(context.Background())
		if err != nil {
			return 0, err
		}
		if kind == websocket.MessageBinary {
			s.message.Reset(message)
		}
	}
}
