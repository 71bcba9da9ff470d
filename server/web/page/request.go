// Package page is what the web's handlers share: the request and its cookies,
// the layout and static files, the answers to errors, and event streams.
package page

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/throttle"
	"guess.example.org/guess/server/view"
)

// Transport names the web in logs, metrics and the list of who is online.
const Transport = "web"

const (
	tokenCookie = "guess"
	// tokenLife is how long a browser keeps its games as a guest. The hub ends a
	// login much sooner.
	tokenLife = 365 * 24 * time.Hour

	// passcodeCookie holds a new passcode until it is dismissed, since the server
	// keeps only its hash.
	passcodeCookie = "guess-passcode"
	passcodeLife   = 12 * time.Hour
)

// ErrNoSuchPage answers a path that leads nowhere.
var ErrNoSuchPage = refusal.New(noSuchPage, "There is no such page.")

const noSuchPage refusal.Code = "no_such_page"

// A Request is one that has been admitted, with the means to answer it.
type Request struct {
	*http.Request
	Writer     http.ResponseWriter
	Hub        *hub.Hub
	Invitation view.Invitation
	Throttle   *throttle.Throttle
	// BaseURL returns the address at which a phone finds the site, without a final slash.
	BaseURL func() string
	// Client is who asks, as told by a trusted proxy if there is one.
	Client netip.AddrPort
	// HTTPS is set if the browser came through a proxy with TLS.
	HTTPS bool
	// Visitor is who the browser is. It is set for the handlers of a Route.
	Visitor *hub.Visitor
	// Refused is why the form that was sent did not go through, if it did not.
	Refused refusal.Code
	// Notice is shown above the page. A refused form sets it to the reason.
	Notice string

	passcode string // a new one, from this request
	presence presence
	job      *throttle.Job
}

// A Handler answers a request. It returns an error only before it has written anything.
type Handler func(*Request) error

// Costly holds a handler that reads or computes much to its address's share of
// the processor. A Download needs that.
func Costly(serve Handler) Handler {
	return func(r *Request) error {
		r.job = r.Throttle.Begin(r.Context(), r.Client.Addr())
		defer r.job.End()
		return serve(r)
	}
}

// A Route is a page and its forms.
type Route struct {
	// Path is a pattern of http.ServeMux, without a method.
	Path string
	Get  Handler
	// Post has a handler for each value of the form's field "do". If one refuses,
	// Get shows the page again with the reason.
	Post map[string]Handler
	// MaxBody is the largest form in bytes, if that is more than a few fields.
	MaxBody int64
}

// Serve finds out who is asking, and calls the handler for the request.
func (route Route) Serve(r *Request) (err error) {
	if r.Visitor, err = r.Hub.Visit(r.Context(), r.Credential()); err != nil {
		if refusal.CodeOf(err) == refusal.Banned { // the next person here must not inherit a player's ban
			r.SetToken("")
		}
		return err
	}
	if r.Visitor.LoginEnded() {
		r.Notice = "Your login has ended, so you are a guest."
	}
	if r.Method != http.MethodPost {
		return route.Get(r)
	}
	action := route.Post[r.PostFormValue("do")]
	if action == nil {
		return refusal.New(refusal.Invalid, "This page has no such form.")
	}
	err = action(r)
	refused, final := finalRefusal(err)
	if !final {
		return err
	}
	r.Refused, r.Notice = refused.Code, strings.TrimSpace(r.Notice+" "+refused.Text)
	return route.Get(r)
}

// Credential is what the hub needs to know of the browser.
func (r *Request) Credential() hub.Credential {
	return hub.Credential{Transport: Transport, Peer: r.Client, Browser: true, Token: r.token()}
}

func (r *Request) token() players.Token { return players.Token(r.cookie(tokenCookie)) }

func (r *Request) cookie(name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie deletes the cookie if the value is empty.
func (r *Request) setCookie(name, value string, life time.Duration) {
	cookie := http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.HTTPS,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(r.Writer, &cookie)
}

// SetToken gives the browser another token, and takes away the passcode that
// went with the last. Pages need not call it: each answer keeps the cookie in
// step with the Visitor.
func (r *Request) SetToken(token players.Token) {
	r.setCookie(tokenCookie, string(token), tokenLife)
	r.setCookie(passcodeCookie, r.passcode, passcodeLife)
}

func (r *Request) saveToken() {
	if r.Visitor != nil && r.Visitor.Token != r.token() {
		r.SetToken(r.Visitor.Token)
	}
}

// Claim makes the visitor a new player. Every page then shows the passcode,
// until it is dismissed.
func (r *Request) Claim(name string) error {
	claim, err := r.Visitor.Claim(name)
	if err == nil {
		r.passcode = claim.Passcode
	}
	return err
}

// LogIn logs in with the form's name and passcode. If the template "bring field" is
// ticked, the games played as a guest come along, and Notice counts them.
func (r *Request) LogIn() error {
	if err := r.Visitor.Login(r.PostFormValue("name"), r.PostFormValue("passcode")); err != nil {
		return err
	}
	if r.PostFormValue("bring") == "" {
		return nil
	}
	games, err := r.Visitor.BringGames()
	if err != nil {
		r.Visitor.Token = r.token() // the browser stays the guest who has them, and can try again
		return err
	}
	if games > 0 {
		r.Notice = view.Count(games, "game") + " came along."
	}
	return nil
}

// DismissPasscode takes the passcode off the pages.
func (r *Request) DismissPasscode() { r.setCookie(passcodeCookie, "", 0) }

// Redirect sends the browser to a page of this site. Any other address leads to /play.
func (r *Request) Redirect(path string) error {
	if _, err := url.Parse(path); err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		path = "/play"
	}
	r.saveToken()
	http.Redirect(r.Writer, r.Request, path, http.StatusSeeOther)
	return nil
}

// Done answers a form that has gone through with its page. Our script gets it at
// once from show, which saves a round trip. A browser without it is redirected,
// so that a reload does not send the form again.
func (r *Request) Done(show Handler) error {
	if r.Header.Get("Guess-Script") == "" {
		return r.Redirect(r.URL.RequestURI())
	}
	return show(r)
}

var errorPage = Parse(files, "error.html")

// Fail answers with what is safe to say of an error, as JSON or as a page.
func (r *Request) Fail(err error) {
	refused, failed := hub.Explain(err)
	if failed {
		r.Hub.Sampled().Error().Err(err).Str("route", r.Pattern).Stringer("peer", r.Client).Msg("request failed")
	}
	r.Refused, r.Notice = refused.Code, ""
	// Neither can fail on one string.
	if strings.HasPrefix(r.URL.Path, "/api/") {
		_ = SendJSON(r, map[string]string{"error": refused.Text})
	} else {
		_ = Show(r, errorPage, refused.Text)
	}
}

// finalRefusal reports whether an error is a refusal that trying again would not change.
func finalRefusal(err error) (refusal.Error, bool) {
	if err == nil {
		return refusal.Error{}, false
	}
	refused, _ := hub.Explain(err)
	return refused, statusOf(refused.Code) != http.StatusServiceUnavailable
}

// statusOf is the HTTP status of a refusal. Our script sends a form again after a 503.
func statusOf(code refusal.Code) int {
	switch code {
	case refusal.Unavailable, refusal.Unconfirmed:
		return http.StatusServiceUnavailable
	case refusal.Invalid:
		return http.StatusBadRequest
	case refusal.Banned, refusal.Forbidden, refusal.Guest, refusal.WrongCode:
		return http.StatusForbidden
	case refusal.Limit, refusal.TooManyRooms:
		return http.StatusTooManyRequests
	}
	if strings.HasPrefix(string(code), "no_such_") {
		return http.StatusNotFound
	}
	return http.StatusConflict
}
