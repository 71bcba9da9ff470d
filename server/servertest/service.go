package servertest

import (
	"net"
	"net/netip"
	"testing"

	"guess.example.org/guess/server"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/store"
)

// NewService is a server without sockets or files, so it can run on the fake
// clock of testing/synctest. Only the limits and the log can be adjusted.
func NewService(t testing.TB, adjustments ...func(*server.Config)) *session.Service {
	t.Helper()
	config := server.Config{Limits: server.DefaultLimits}
	for _, adjust := range adjustments {
		adjust(&config)
	}
	db, err := store.OpenMemory()
	Must(t, err)
	t.Cleanup(func() { db.Close() })
	limits, counters := config.Limits, metrics.New()
	h, err := hub.New(hub.Config{Store: db, Log: config.Log, Metrics: counters, Quotas: limits.Quotas, Idle: limits.Idle})
	Must(t, err)
	t.Cleanup(h.Close)
	return &session.Service{
		Hub: h, Log: config.Log, Metrics: counters, Secrets: codes.Draw, Idle: limits.Idle, Stall: limits.Stall, Rate: limits.Rate,
	}
}

type pipe struct{ net.Conn }

func (p pipe) Hangup(int) { p.Close() }
func (p pipe) Abort()     { p.Close() }

// Connect runs a guest's session over a pipe, and waits for the lobby's prompt.
func Connect(t testing.TB, service *session.Service) *Client {
	t.Helper()
	return ConnectWith(t, service, console.Screen{})
}

// ConnectWith is Connect for a kind of screen.
func ConnectWith(t testing.TB, service *session.Service, screen console.Screen) *Client {
	t.Helper()
	near, far := net.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		credential := hub.Credential{Transport: "telnet", Peer: netip.MustParseAddrPort(HomeAddress + ":1")}
		service.Run(console.New(pipe{far}, screen), session.Client{Credential: credential, Pace: service.NewPace()})
	}()
	t.Cleanup(func() { <-ended })
	c := NewClient(t, near, near, near.Close)
	c.Expect(Lobby)
	return c
}
