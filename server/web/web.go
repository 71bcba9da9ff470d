// Package web serves the pages, the JSON API and play in a browser.
package web

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/web/group"
	"guess.example.org/guess/server/web/page"
	"guess.example.org/guess/server/web/phone"
	"guess.example.org/guess/server/web/wall"
)

// Config is what a site needs.
type Config struct {
	Sessions *session.Service
	Gate     *gate.Gate
	// Proxies are trusted to say whom they forward for.
	Proxies peer.Networks
	// Fingerprint is that of the SSH host key.
	Fingerprint string
	// Unnamed is set if the operator has not said by what name the server is reached.
	Unnamed bool
}

// A Site is the web side of a server.
type Site struct {
	Config
	hub      *hub.Hub
	log      *zerolog.Logger // sampled
	server   *http.Server
	admitted *handover
	paces    paces
	// own is the address that players are given. Our pages come from there, or
	// from the request's host.
	own     *url.URL
	origins http.CrossOriginProtection
}

// New returns a site.
func New(config Config) *Site {
	s := &Site{
		Config: config, hub: config.Sessions.Hub, admitted: newHandover(),
		log:   config.Sessions.Hub.Sampled(),
		paces: paces{byAddress: map[netip.Prefix]*rate.Limiter{}},
	}
	s.own, _ = url.Parse(s.Sessions.Invitation.Web)                   // checked at the start
	_ = s.origins.AddTrustedOrigin(s.own.Scheme + "://" + s.own.Host) // fails only if the web is off
	s.server = &http.Server{
		Handler: secure(s.routes()), ErrorLog: log.New(errorWriter{s.log}, "", 0),
		MaxHeaderBytes: 16 << 10, ReadTimeout: page.Timeout, WriteTimeout: page.Timeout,
		IdleTimeout: -1, // the gate times idle connections
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
		ConnState: func(c net.Conn, state http.ConnState) {
			if state == http.StateIdle {
				c.(*gate.Conn).MarkIdle()
			}
		},
	}
	go func() { _ = s.server.Serve(s.admitted) }() // until it is closed
	return s
}

// An errorWriter makes net/http's complaints events of the log.
type errorWriter struct{ log *zerolog.Logger }

func (w errorWriter) Write(line []byte) (int, error) {
	w.log.Error().Msg(strings.TrimSpace(string(line)))
	return len(line), nil
}

func (s *Site) routes() http.Handler {
	mux := http.NewServeMux()
	pages := []page.Route{
		{Path: "/{$}", Get: page.Costly(s.home)},
		{Path: "/players/{name}", Get: page.Costly(player)},
		{Path: "/terminal", Get: terminal},
		{Path: "/", Get: notFound},
		account,
		checkRoute,
	}
	for _, route := range slices.Concat(pages, phone.Routes, group.Routes) {
		mux.Handle("GET "+route.Path, s.admit(0, unlessBanned(route.Serve)))
		if route.Post != nil {
			mux.Handle("POST "+route.Path, s.admit(max(route.MaxBody, maxForm), unlessBanned(route.Serve)))
		}
	}
	// These are the same for everyone, so they do not ask who the browser is.
	for path, serve := range map[string]page.Handler{
		"/rooms":                    findRoom,
		"/rooms/{code}":             inRoom(costly(wall.Page)),
		"/rooms/{code}/events":      inRoom(wall.NewFeeds().Events),
		"/rooms/{code}/export.json": inRoom(costly(exportJSON)),
		"/rooms/{code}/export.csv":  inRoom(costly(exportCSV)),
		"/api/stats":                page.Costly(apiStats),
		"/api/top":                  page.Costly(apiTop),
		"/api/players/{name}":       page.Costly(apiPlayer),
		"/api/rooms/{code}":         inRoom(costly(apiRoom)),
	} {
		mux.Handle("GET "+path, s.admit(0, unlessBanned(serve)))
	}
	// A session tells of a ban itself: a browser cannot read a refused handshake.
	mux.Handle("GET /play/socket", s.admit(0, s.playSocket))
	mux.Handle("GET /static/{version}/{file}", s.admit(0, page.Static))
	mux.HandleFunc("GET /healthz", s.health)
	return mux
}

func secure(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin") // a URL may hold a room's code
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// Transport returns the web transport.
func (s *Site) Transport() gate.Transport {
	return gate.Transport{
		Name: page.Transport, Serve: s.admitted.offer, Forwarders: s.Proxies, ClientFirst: true,
		Refusal: func(reason string) []byte {
			return fmt.Appendf(nil, "HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain; charset=utf-8\r\n"+
				"Content-Length: %d\r\nRetry-After: 10\r\nConnection: close\r\n\r\n%s\n", len(reason)+1, reason)
		},
	}
}

// Close takes no more requests and ends live streams, without waiting. Players'
// sessions stay open for the hub to say goodbye on.
func (s *Site) Close() {
	s.admitted.Close()
	s.server.Close()
}

// A handover is the listener through which the gate's connections reach net/http.
type handover struct {
	conns chan *gate.Conn
	open  context.Context
	close context.CancelFunc
}

func newHandover() *handover {
	h := &handover{conns: make(chan *gate.Conn)}
	h.open, h.close = context.WithCancel(context.Background())
	return h
}

func (h *handover) offer(c *gate.Conn) {
	select {
	case h.conns <- c:
	case <-h.open.Done():
		c.Close()
	}
}

func (h *handover) Accept() (net.Conn, error) {
	select {
	case c := <-h.conns:
		return c, nil
	case <-h.open.Done():
		return nil, net.ErrClosed
	}
}

func (h *handover) Close() error {
	h.close()
	return nil
}

func (h *handover) Addr() net.Addr { return &net.TCPAddr{} }
