package web

import (
	"cmp"
	"net/http"

	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/web/page"
)

// account is one's own page, and the forms that change who a browser is. Any page
// may post to it, with the path to go on to in the field "next".
var account = page.Route{Path: "/me", Get: ownPage, Post: map[string]page.Handler{
	"name":    takeName,
	"login":   logIn,
	"logout":  logOut,
	"dismiss": dismissPasscode,
	"adopt":   adoptToken,
	"leave":   logOutPlayer,
}}

var guestPage = page.Parse(files, "guest.html", "modes.html")

func ownPage(r *page.Request) error {
	if !r.Visitor.Guest() && r.Refused == "" {
		return r.Redirect(cmp.Or(r.FormValue("next"), page.PlayerPath(r.Visitor.Name())))
	}
	stats, err := r.Visitor.Stats()
	if err != nil {
		return err
	}
	return page.Show(r, guestPage, struct {
		Modes []modeView
		Next  string
		Typed map[string]string // the name, by the form that it was typed into
	}{playedModes(stats), r.FormValue("next"), map[string]string{r.PostFormValue("do"): r.PostFormValue("name")}})
}

func goOn(r *page.Request) error { return r.Redirect(r.FormValue("next")) }

func takeName(r *page.Request) error {
	if err := r.Claim(r.PostFormValue("name")); err != nil {
		return err
	}
	return goOn(r)
}

func logIn(r *page.Request) error {
	if err := r.LogIn(); err != nil {
		return err
	}
	if r.Notice != "" && r.FormValue("next") == "" {
		return showPlayer(r, r.Visitor.Name())
	}
	return goOn(r)
}

func logOut(r *page.Request) error {
	r.Visitor.Logout()
	return goOn(r)
}

func dismissPasscode(r *page.Request) error {
	r.DismissPasscode()
	return goOn(r)
}

// adoptToken keeps the token that /terminal was given, since a WebSocket cannot set a cookie.
func adoptToken(r *page.Request) error {
	r.SetToken(players.Token(r.PostFormValue("token")))
	r.Writer.WriteHeader(http.StatusNoContent)
	return nil
}

// logOutPlayer follows a quit in /terminal. A guest keeps their games.
func logOutPlayer(r *page.Request) error {
	if r.Visitor.Guest() {
		return goOn(r)
	}
	return logOut(r)
}
