package web

import (
	"errors"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/session"
)

var errNoSuchPage = failure{errors.New("There is no such page."), http.StatusNotFound}

type connKey struct{}

// A request is one that has been admitted.
type request struct {
	*http.Request
	conn *gate.Conn
	// client is who asks, as told by a trusted proxy if there is one.
	client  netip.AddrPort
	proxied bool
}

// A handler fails only before it has written anything.
type handler func(http.ResponseWriter, request) error

// A failure is an error in words for the client, with its own status.
type failure struct {
	error
	status int
}

// admit holds a request to the limits of its address, and answers its error.
func (s *Site) admit(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		conn := raw.Context().Value(connKey{}).(*gate.Conn)
		r := request{raw, conn, conn.Peer, s.Proxies.Contains(conn.Peer.Addr())}
		if r.ContentLength != 0 { // net/http would wait for the body, in a place that is not on the clock
			w.Header().Set("Connection", "close")
			s.fail(w, r, failure{errors.New("A request has no body here."), http.StatusBadRequest})
			return
		}
		conn.MarkActive()
		if r.proxied {
			r.client = s.forwardedFor(r)
			if err := s.Gate.Claim(r.client.Addr()); err != nil {
				s.fail(w, r, failure{err, http.StatusServiceUnavailable})
				return
			}
			defer s.Gate.Release(r.client.Addr())
		}
		s.pace(r)
		if err := serve(w, r); err != nil && r.Context().Err() == nil {
			s.fail(w, r, err)
		}
	})
}

// forwardedFor is the last hop that no trusted proxy is at. Whatever stands
// before it, the client may have made up.
func (s *Site) forwardedFor(r request) netip.AddrPort {
	client := r.client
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

func (s *Site) unlessBanned(serve handler) handler {
	return func(w http.ResponseWriter, r request) error {
		if err := s.hub.CheckAddress(r.client.Addr()); err != nil {
			return failure{err, http.StatusForbidden}
		}
		return serve(w, r)
	}
}

// inRoom serves the room that the path names.
func (s *Site) inRoom(serve func(http.ResponseWriter, request, *rooms.Room) error) handler {
	return func(w http.ResponseWriter, r request) error {
		room, err := s.hub.WatchRoom(r.Context(), r.client.Addr(), r.PathValue("code"))
		if err != nil {
			return err
		}
		defer room.Close()
		return serve(w, r, room)
	}
}

// fail answers with what is safe to say of an error, as JSON or as a page.
func (s *Site) fail(w http.ResponseWriter, r request, err error) {
	f, worded := errors.AsType[failure](err)
	if !worded {
		refused, failed := hub.Explain(err)
		if failed {
			s.log.Error().Err(err).Str("route", r.Pattern).Stringer("peer", r.client).Msg("request failed")
		}
		f = failure{refused, http.StatusServiceUnavailable}
		if refused.Code == refusal.NoSuchPlayer || refused.Code == refusal.NoSuchRoom {
			f.status = http.StatusNotFound
		}
	}
	// Neither can fail on one string.
	if strings.HasPrefix(r.URL.Path, "/api/") {
		_ = sendJSON(w, f.status, map[string]string{"error": f.Error()})
	} else {
		_ = sendPage(w, f.status, "error.html", struct{ Title, Reason string }{http.StatusText(f.status), f.Error()})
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
func (s *Site) pace(r request) {
	if s.Sessions.Rate == 0 {
		return
	}
	if limiter := s.paces.of(peer.Group(r.client.Addr()), s.Sessions.Rate); !limiter.Allow() {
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
