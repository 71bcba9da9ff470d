package server_test

import (
	"testing"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game"
	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/metrics"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/sshd"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/telnet"
)

// startBuggy wires a server by hand, with a game of nine that panics, and in
// place of the web a transport that does.
func startBuggy(t *testing.T) *Node {
	node := &Node{Log: &Buffer{}}
	log, counters := zerolog.New(node.Log), metrics.New()
	db, err := store.OpenMemory()
	Must(t, err)
	t.Cleanup(func() { db.Close() })
	h, err := hub.New(hub.Config{Store: db, Log: log, Metrics: counters})
	Must(t, err)
	t.Cleanup(h.Close)
	sessions := &session.Service{Hub: h, Log: log, Metrics: counters, Secrets: func(span game.Span) int {
		return map[int][]int{game.ClassicMax: {42}}[span.High][0]
	}}
	overSSH := sshd.Transport(sessions, hostkeys.Keys{Main: NewKey(t).Signer})
	g := gate.New(gate.Limits{}, log, counters)
	for address, transport := range map[*string]gate.Transport{
		&node.SSH: overSSH, &node.Telnet: telnet.Transport(sessions), &node.Web: {Serve: func(*gate.Conn) { panic("a bug") }},
	} {
		listener, err := gate.Listen("127.0.0.1:0")
		Must(t, err)
		t.Cleanup(func() { listener.Close() })
		*address = listener.Addr().String()
		go g.Serve(listener, transport)
	}
	return node
}

func TestAPanicEndsOneSession(t *testing.T) {
	EachTransport(t, func(t *testing.T, connect Transport) {
		node := startBuggy(t)
		bystander, victim := connect.Lobby(t, node, HomeAddress), connect.Lobby(t, node, HomeAddress)
		victim.Send("nine")
		Contains(t, victim.ExpectEnd(), "Something went wrong")
		WantFailure(t, node.Run(t, Login{}, "nine", ""), 1, "Something went wrong")
		TalkOver(t, DialFrom(t, HomeAddress, node.Web)).ExpectEnd()
		Contains(t, node.Log.String(), "session panicked", "index out of range", "startBuggy", "connection panicked", "a bug")
		bystander.PlayClassic(1)
	})
}
