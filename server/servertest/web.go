package servertest

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"
	"testing"
)

// A Browser asks for pages and sends forms, with cookies but without script.
type Browser struct {
	*http.Client
	// Site is the address of the server. Cookies follow it to another port.
	Site string
	// Header goes with every request.
	Header http.Header
	// Last is the last answer, after any redirects.
	Last *http.Response

	t testing.TB
}

// NewBrowser returns a browser with no cookies, and connections of its own.
func (n *Node) NewBrowser(t testing.TB) *Browser {
	jar, _ := cookiejar.New(nil) // cannot fail without options
	transport := &http.Transport{MaxConnsPerHost: 6, MaxIdleConnsPerHost: 6}
	t.Cleanup(transport.CloseIdleConnections)
	return &Browser{Client: &http.Client{Jar: jar, Transport: transport, Timeout: Patience}, Site: n.Web, Header: http.Header{}, t: t}
}

// Cookie returns the value of a cookie, or "".
func (b *Browser) Cookie(name string) string {
	for _, cookie := range b.Jar.Cookies(&url.URL{Scheme: "http", Host: b.Site}) {
		if cookie.Name == name {
			return cookie.Value
		}
	}
	return ""
}

// SetCookie sets a cookie for the whole site.
func (b *Browser) SetCookie(name, value string) {
	b.Jar.SetCookies(&url.URL{Scheme: "http", Host: b.Site}, []*http.Cookie{{Name: name, Value: value, Path: "/"}})
}

// Open sends a request, as a form if there are fields: names and values in turn.
// The caller closes the body.
func (b *Browser) Open(path string, fields ...string) (*http.Response, error) {
	method, form := http.MethodGet, url.Values{}
	for i := 0; i < len(fields); i += 2 {
		method = http.MethodPost
		form.Add(fields[i], fields[i+1])
	}
	request, err := http.NewRequestWithContext(b.t.Context(), method, "http://"+b.Site+path, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header, request.Host = b.Header.Clone(), b.Header.Get("Host")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// Like a browser, send it again if a connection that was kept alive closes before any answer.
	request.Header["Idempotency-Key"] = nil
	return b.Do(request)
}

// Get returns the body of a page that must have the given status.
func (b *Browser) Get(status int, path string) string {
	b.t.Helper()
	return b.Post(status, path)
}

// Post is Get for a form, whose fields are names and values in turn.
func (b *Browser) Post(status int, path string, fields ...string) string {
	b.t.Helper()
	response, err := b.Open(path, fields...)
	Must(b.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Must(b.t, err)
	if response.StatusCode != status {
		b.t.Fatalf("%s %v %v: status %d, want %d:\n%s", path, fields, b.Header, response.StatusCode, status, body)
	}
	Contains(b.t, response.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
	b.Last = response
	return string(body)
}

// Name takes a name, and returns its passcode.
func (b *Browser) Name(name string) string {
	b.t.Helper()
	return CodeIn(b.t, b.Post(http.StatusOK, "/me", "do", "name", "name", name, "next", "/"))
}

// A Stream is a page's server-sent events.
type Stream struct {
	io.ReadCloser
	t      testing.TB
	reader *bufio.Reader
}

// Listen opens a stream that ends with the test.
func (b *Browser) Listen(path string) *Stream {
	b.t.Helper()
	response, err := b.Open(path)
	Must(b.t, err)
	b.t.Cleanup(func() { response.Body.Close() })
	return &Stream{response.Body, b.t, bufio.NewReader(response.Body)}
}

// Until reads events until one has a text, and returns its clock and its HTML.
func (s *Stream) Until(text string) (millis int, html string) {
	s.t.Helper()
	for !strings.Contains(html, text) {
		var lines [3]string
		for i := range lines {
			line, err := s.reader.ReadString('\n')
			if err != nil {
				s.t.Fatalf("waiting for %q: %v, after:\n%s", text, err, html)
			}
			lines[i] = strings.TrimSpace(strings.TrimPrefix(line, "data:"))
		}
		var err error
		millis, err = strconv.Atoi(lines[0])
		Must(s.t, err)
		if lines[1] != "" {
			html = lines[1]
		}
	}
	return millis, html
}

// WantAbsent fails the test if text has any of the parts.
func WantAbsent(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%s", part, text)
		}
	}
}
