package web_test

import (
	"net/http"
	"strings"
	"testing"

	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

const loggedOut = `href="/me">Log in`

func stopAtRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func TestNamingLoggingOutAndLoggingIn(t *testing.T) {
	t.Parallel()
	node := Start(t)
	browser := node.NewBrowser(t)
	Contains(t, browser.Get(200, "/me"), loggedOut, "No games yet")
	Contains(t, browser.Last.Header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax")
	asGuest := browser.Cookie("guess")

	passcode := browser.Name(" Ada ")
	asAda := browser.Cookie("guess")
	WantAbsent(t, browser.Last.Request.URL.String(), passcode)
	for _, path := range []string{"/", "/play", "/me", "/host"} {
		Contains(t, browser.Get(200, path), passcode, `href="/players/Ada"`, "Log out")
		WantText(t, browser.Last.Header.Get("Cache-Control"), "no-store")
	}
	WantAbsent(t, browser.Post(200, "/me", "do", "dismiss", "next", "/"), passcode, loggedOut)

	Contains(t, browser.Post(200, "/me", "do", "logout", "next", "/"), loggedOut)
	Contains(t, openSocket(t, node, asAda, "").Expect(Lobby)[0], "guest")
	Contains(t, browser.Post(409, "/me", "do", "name", "name", "ADA"), "That name is taken", `value="ADA"`)
	WantAbsent(t, browser.Post(403, "/me", "do", "login", "name", "ada", "passcode", passcode+"X"), passcode)
	Contains(t, browser.Post(200, "/me", "do", "login", "name", "ada", "passcode", strings.ToLower(passcode), "next", "/players/ada"), "<h1><bdi>Ada", "Log out")
	if again := browser.Cookie("guess"); again == asAda || again == asGuest || asAda == asGuest {
		t.Error("a login kept the token")
	}
	WantAbsent(t, node.Log.String(), passcode, asAda, asGuest)
}

func TestLogoutTakesAnUndismissedPasscodeAway(t *testing.T) {
	t.Parallel()
	browser := Start(t).NewBrowser(t)
	passcode := browser.Name("ada")
	WantAbsent(t, browser.Post(200, "/me", "do", "logout")+browser.Cookie("guess-passcode"), passcode)
}

func TestNamingAgainAfterALostReply(t *testing.T) {
	t.Parallel()
	node := Start(t)
	browser := node.NewBrowser(t)
	browser.Get(200, "/me")
	asGuest := browser.Cookie("guess")
	browser.CheckRedirect = stopAtRedirect
	browser.Post(http.StatusSeeOther, "/me", "do", "name", "name", "ada")

	browser.CheckRedirect = nil
	browser.SetCookie("guess", asGuest)
	passcode := browser.Name("ada")
	Contains(t, node.NewBrowser(t).Post(200, "/me", "do", "login", "name", "ada", "passcode", passcode, "next", "/"), `href="/players/ada"`)
	node.NewBrowser(t).Post(409, "/me", "do", "name", "name", "ada")
}

func TestFormsComeOnlyFromOurPages(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.WebURL = "https://guess.example.org" })
	for header, status := range map[[2]string]int{
		{"Origin", "http://" + node.Web}:        http.StatusOK,
		{"Origin", "https://guess.example.org"}: http.StatusOK,
		{"Origin", "https://other.example.org"}: http.StatusForbidden,
		{"Sec-Fetch-Site", "same-site"}:         http.StatusForbidden,
	} {
		browser := node.NewBrowser(t)
		browser.Header.Set(header[0], header[1])
		browser.Post(status, "/me", "do", "logout")
	}
	for _, next := range []string{"//other.example.org", `/\other.example.org`, "https://other.example.org", "/\t/other.example.org"} {
		browser := node.NewBrowser(t)
		browser.CheckRedirect = stopAtRedirect
		browser.Post(http.StatusSeeOther, "/me", "do", "dismiss", "next", next)
		WantAbsent(t, browser.Last.Header.Get("Location"), "other")
	}
}

func TestCookieIsSecureBehindTLS(t *testing.T) {
	t.Parallel()
	browser := Start(t, trustLoopback).NewBrowser(t)
	browser.Header.Set("X-Forwarded-Proto", "https")
	browser.Get(200, "/me")
	Contains(t, browser.Last.Header.Get("Set-Cookie"), "Secure")
}
