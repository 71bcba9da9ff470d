package hub_test

import (
	"context"
	"errors"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/rs/zerolog"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/metrics"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/store"
)

// A testHub is a hub on a fake clock, with a database in memory.
type testHub struct {
	*hub.Hub
	t *testing.T
}

func withHub(t *testing.T, test func(*testing.T, testHub)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.OpenMemory()
		Must(t, err)
		t.Cleanup(func() { db.Close() })
		h, err := hub.New(hub.Config{Store: db, Log: zerolog.Nop(), Metrics: metrics.New()})
		Must(t, err)
		t.Cleanup(h.Close)
		test(t, testHub{h, t})
	})
}

// A person is a visitor, and the client through which the hub reaches them.
type person struct {
	*hub.Visitor
	t *testing.T
	// ended is the cause with which the hub ended the session.
	ended string
}

func (p *person) Context() context.Context { return p.t.Context() }
func (p *person) Post(string)              {}
func (p *person) End(cause, _ string)      { p.ended = cause }

var home = netip.MustParseAddrPort("192.0.2.1:1024")

func (h testHub) enter(credential hub.Credential) *person {
	h.t.Helper()
	p := &person{t: h.t}
	credential.Peer = home
	var err error
	p.Visitor, err = h.Enter(credential, p)
	Must(h.t, err)
	h.t.Cleanup(p.Leave)
	return p
}

func (h testHub) guest() *person { return h.enter(hub.Credential{}) }

func (h testHub) withKey(key, user string) *person {
	return h.enter(hub.Credential{Key: "SHA256:" + key, User: user})
}

// request is a browser's request with a token, which is empty the first time.
func (h testHub) request(token players.Token) *person {
	h.t.Helper()
	v, err := h.Visit(h.t.Context(), hub.Credential{Peer: home, Browser: true, Token: token})
	Must(h.t, err)
	return &person{Visitor: v, t: h.t}
}

func (p *person) claim(name string) hub.Claim {
	p.t.Helper()
	claim, err := p.Claim(name)
	Must(p.t, err)
	return claim
}

func (p *person) win(games int) {
	p.t.Helper()
	hunt := game.Puzzle{Span: ClassicSpan}.NewHunt(25, 50, 25)
	for range games {
		Must(p.t, p.Record(game.Result{Mode: game.ModeClassic, Hunt: hunt}, false))
	}
}

func (p *person) winDaily() {
	p.t.Helper()
	g, err := p.Play().Start(game.ModeDaily, "")
	Must(p.t, err)
	_, err = p.Play().Move(g.ID, results.Move{Turn: 1, Number: g.Secret})
	Must(p.t, err)
}

func (p *person) wantGames(mode game.Mode, want int64) {
	p.t.Helper()
	stats, err := p.Stats()
	Must(p.t, err)
	if got := stats.Modes[mode].Games; got != want {
		p.t.Errorf("%q has %d games of %s, want %d", p.Name(), got, mode, want)
	}
}

func (p *person) wantDaily(played bool) {
	p.t.Helper()
	daily, err := p.Play().Daily()
	Must(p.t, err)
	if got := daily.Game != nil; got != played {
		p.t.Errorf("%q has played the daily: %t", p.Name(), got)
	}
}

func (p *person) bring(want int) {
	p.t.Helper()
	offered, err := p.EarlierGames()
	Must(p.t, err)
	brought, err := p.BringGames()
	Must(p.t, err)
	if offered != want || brought != want {
		p.t.Errorf("%d games were offered and %d came, want %d", offered, brought, want)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestADismissedHubEndsItsSessionsAndAdmitsNoMore(t *testing.T) {
	withHub(t, func(t *testing.T, h testHub) {
		p := h.guest()
		empty := h.Dismiss()
		WantText(t, p.ended, "shutdown")
		if _, err := h.Enter(hub.Credential{}, p); err == nil {
			t.Error("a session was admitted")
		}
		synctest.Wait()
		select {
		case <-empty:
			t.Error("the hub did not wait for the session to leave")
		default:
		}
	})
}

func TestExplainShowsNothingOfAFailure(t *testing.T) {
	t.Parallel()
	for err, wantFailed := range map[error]bool{
		players.ErrNameTaken: false, errors.New("password=secret"): true, errors.Join(store.ErrUnknownOutcome, errors.New("secret")): true,
	} {
		refused, failed := hub.Explain(err)
		WantAbsent(t, refused.Text, "secret")
		if failed != wantFailed || refused.Code == "" {
			t.Errorf("%v gives %+v, %t", err, refused, failed)
		}
	}
}
