package web

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"guess.example.org/guess/game/check"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/web/page"
)

// maxForm is the largest body of a form that has only a few fields.
const maxForm = 8 << 10

type connKey struct{}

func connOf(r *page.Request) *gate.Conn { return r.Context().Value(connKey{}).(*gate.Conn) }

// admit holds a request to the limits of its address and to a size of body, and
// answers its error.
func (s *Site) admit(maxBody int64, serve page.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		r := &page.Request{Request: raw, Writer: w, Hub: s.hub, Invitation: s.Sessions.Invitation, Throttle: s.Sessions.Throttle}
		r.Client, r.BaseURL = connOf(r).Peer, func() string { return s.baseURL(r) }
		if err := s.serve(r, maxBody, serve); err != nil && r.Context().Err() == nil {
			r.Fail(err)
		}
	})
}

func (s *Site) serve(r *page.Request, maxBody int64, serve page.Handler) error {
	// Until the body is in, the gate may close the connection to make room.
	if err := readBody(r, maxBody); err != nil {
		r.Writer.Header().Set("Connection", "close") // or net/http would wait for the rest
		return err
	}
	connOf(r).MarkActive()
	r.HTTPS = s.own.Scheme == "https" && r.Host == s.own.Host
	if s.Proxies.Contains(r.Client.Addr()) {
		r.Client = s.forwardedFor(r)
		r.HTTPS = r.HTTPS || r.Header.Get("X-Forwarded-Proto") == "https"
		if err := s.Gate.Claim(r.Client.Addr()); err != nil {
			return refusal.New(refusal.Unavailable, "%v", err)
		}
		defer s.Gate.Release(r.Client.Addr())
	}
	s.pace(r)
	if s.origins.Check(r.Request) != nil {
		return refusal.New(refusal.Forbidden, "That form was sent from another site.")
	}
	return serve(r)
}

// readBody reads a form into memory.
func readBody(r *page.Request, limit int64) error {
	switch {
	case r.ContentLength == 0:
		return nil
	case limit == 0:
		return refusal.New(refusal.Invalid, "A request has no body here.")
	}
	body, err := io.ReadAll(http.MaxBytesReader(r.Writer, r.Body, limit))
	if err != nil {
		return refusal.New(refusal.Invalid, "That form did not arrive whole, or is too long. A pasted run may have %d KB, and any other form %d KB.",
			check.MaxTranscript>>10, maxForm>>10)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// forwardedFor is the last hop that no trusted proxy is at. Whatever stands
// before it, the client may have made up.
func (s *Site) forwardedFor(r *page.Request) netip.AddrPort {
	client := r.Client
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop = strings.TrimSpace(hop)
		addr, _ := netip.ParseAddr(hop)
		if withPort, err := netip.ParseAddrPort(hop); err == nil {
			addr = withPort.Addr()
		}
		if !addr.IsValid() || !s.Proxies.Contains(client.Addr()) {
			break
		}
		client = netip.AddrPortFrom(addr.Unmap().WithZone(""), 0)
	}
	return client
}

func unlessBanned(serve page.Handler) page.Handler {
	return func(r *page.Request) error {
		if err := r.Hub.CheckAddress(r.Client.Addr()); err != nil {
			return err
		}
		return serve(r)
	}
}

// paceShare is how many connections' worth of commands one address may send as
// requests. A hall of phones is one address.
const paceShare = 5

// paces are the request rates of the addresses that have asked lately.
type paces struct {
	mu        sync.Mutex
	byAddress map[netip.Prefix]*rate.Limiter
	swept     time.Time
}

// pace waits if the client's address is over its rate.
func (s *Site) pace(r *page.Request) {
	if s.Sessions.Rate == 0 {
		return
	}
	if limiter := s.paces.of(peer.Group(r.Client.Addr()), s.Sessions.Rate); !limiter.Allow() {
		s.Sessions.Metrics.Refused("rate")
		_ = limiter.Wait(r.Context()) // fails only if nobody is left to answer
	}
}

func (p *paces) of(group netip.Prefix, perSecond int) *rate.Limiter {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.swept) > time.Minute {
		p.swept = time.Now()
		maps.DeleteFunc(p.byAddress, func(_ netip.Prefix, l *rate.Limiter) bool { return l.Tokens() >= float64(l.Burst()) })
	}
	if p.byAddress[group] == nil {
		p.byAddress[group] = rate.NewLimiter(rate.Limit(paceShare*perSecond), paceShare*session.Burst)
	}
	return p.byAddress[group]
}
