package phone_test

import (
	"html"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

// A phone is a browser with our script, and the page that it shows.
type phone struct {
	*Browser
	t    testing.TB
	page string
}

func openPhone(t testing.TB, node *Node, path string) *phone {
	t.Helper()
	p := &phone{Browser: node.NewBrowser(t), t: t}
	p.Header.Set("Guess-Script", "1")
	p.Transport = resending{p.Transport}
	p.open(path)
	return p
}

// resending tries again after a 503, as the script does. A busy machine can make storage late.
type resending struct{ http.RoundTripper }

func (r resending) RoundTrip(request *http.Request) (*http.Response, error) {
	for tries := 1; ; tries++ {
		response, err := r.RoundTripper.RoundTrip(request)
		if err != nil || response.StatusCode != http.StatusServiceUnavailable || tries == 10 {
			return response, err
		}
		response.Body.Close()
		if request.ContentLength > 0 {
			request = request.Clone(request.Context())
			request.Body, _ = request.GetBody() // it is a string
		}
	}
}

func (p *phone) open(path string) string {
	p.t.Helper()
	p.page = p.Get(http.StatusOK, path)
	return p.page
}

// restart stops a node and starts another on its data, to which the phones then turn.
func restart(t *testing.T, node *Node, phones ...*phone) *Node {
	t.Helper()
	node.Stop()
	next := Start(t, func(c *server.Config) { c.Data = node.Data })
	for _, p := range phones {
		p.Site = next.Web
	}
	return next
}

var (
	formTag      = regexp.MustCompile(`<form[^>]* method="post" action="([^"]*)"`)
	hiddenField  = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)
	numbersLeft  = regexp.MustCompile(`Still possible:</span> <b>(\d+)(?: to (\d+))?`)
	staticAssets = regexp.MustCompile(`"(/static/[^"]*)"`)
)

// form fills in the page's first form, and returns a way to send it any number of times.
func (p *phone) form(fields ...string) (send func(status int) string) {
	p.t.Helper()
	main := p.page[max(strings.Index(p.page, "<main"), 0):]
	tag := formTag.FindStringSubmatchIndex(main)
	if tag == nil {
		p.t.Fatalf("no form in:\n%s", p.page)
	}
	inside, _, _ := strings.Cut(main[tag[1]:], "</form>")
	for _, field := range hiddenField.FindAllStringSubmatch(inside, -1) {
		fields = append(fields, field[1], html.UnescapeString(field[2]))
	}
	return func(status int) string {
		p.t.Helper()
		p.page = p.Post(status, html.UnescapeString(main[tag[2]:tag[3]]), fields...)
		return p.page
	}
}

func (p *phone) submit(fields ...string) string {
	p.t.Helper()
	return p.form(fields...)(http.StatusOK)
}

// left is the range that the page shows. It reports false if the page takes no guess.
func (p *phone) left() (left game.Span, open bool) {
	match := numbersLeft.FindStringSubmatch(p.page)
	if match == nil {
		return left, false
	}
	left.Low, _ = strconv.Atoi(match[1])
	left.High, _ = strconv.Atoi(match[2])
	left.High = max(left.Low, left.High)
	return left, true
}

func (p *phone) guess(n int) string {
	p.t.Helper()
	return p.submit("guess", strconv.Itoa(n))
}

// halve plays until the page takes no more guesses.
func (p *phone) halve() string {
	p.t.Helper()
	for left, open := p.left(); open; left, open = p.left() {
		p.guess(left.Median())
	}
	return p.page
}

func (p *phone) start(mode string) string {
	p.t.Helper()
	p.open("/play?menu")
	return p.submit("mode", mode)
}

// openRoom has a new player host a room, and returns their phone and its code.
func openRoom(t testing.TB, node *Node, rounds int) (host *phone, code string) {
	t.Helper()
	host = openPhone(t, node, "/host")
	host.submit("name", "grace", "title", "<i>Night</i>", "rounds", strconv.Itoa(rounds), "seconds", "600", "break", "300")
	return host, host.Last.Request.FormValue("room")
}

// control presses one of the host's buttons, on a page that is up to date.
func (p *phone) control(code, command string) string {
	p.t.Helper()
	p.open("/host?room=" + code)
	return p.submit("command", command)
}

// seat joins a room under a new name, and follows its events.
func seat(t testing.TB, node *Node, code, name string) (*phone, *Stream) {
	t.Helper()
	p := openPhone(t, node, "/play?room="+code)
	p.submit("name", name)
	events := p.Listen("/play/events?room=" + code)
	events.Until("data-scene")
	return p, events
}

// await shows the next event that has a text.
func (p *phone) await(events *Stream, text string) string {
	p.t.Helper()
	_, p.page = events.Until(text)
	return p.page
}
