package page

import (
	"bytes"
	"context"
	"fmt"
	"html/template"
	"net/http"
	"sync/atomic"
	"time"

	"guess.example.org/guess/server/hub/refusal"
)

const (
	// Timeout is how long a client has to send a request, or to take an answer.
	Timeout = 20 * time.Second
	// Heartbeat is the longest that the wall's stream and a WebSocket stay silent,
	// so that proxies keep them and pages notice their loss.
	Heartbeat = 10 * time.Second
	// liveInterval is the same for Live. It is shorter, since a round's clock
	// runs on while a phone has not noticed that its stream is dead.
	liveInterval = 2 * time.Second
	// announcementLife is how long an admin's message stays on a live page.
	announcementLife = time.Minute
)

// OneLine renders a template for an event, which cannot hold a line end.
func OneLine[T any](page *template.Template, name string, data T) ([]byte, error) {
	var html bytes.Buffer
	err := page.ExecuteTemplate(&html, name, data)
	line := html.Bytes()
	for i, b := range line {
		if b == '\n' || b == '\r' {
			line[i] = ' '
		}
	}
	return line, err
}

// SendEvent sends a server-sent event: the time left on the clock, and any HTML.
// It reports whether the stream can go on.
func (r *Request) SendEvent(left time.Duration, html []byte) bool {
	header := r.Writer.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("X-Accel-Buffering", "no")       // or nginx holds events back
	header.Set("Transfer-Encoding", "identity") // without chunks, an event is one write
	_, err := r.write(fmt.Appendf(nil, "data: %d\ndata: %s\n\n", left.Milliseconds(), html))
	return err == nil && http.NewResponseController(r.Writer).Flush() == nil && r.Method != http.MethodHead
}

// An Update is the live part of a page at one moment.
type Update[T any] struct {
	Data T
	// Left is the time on the page's clock, if it has one.
	Left time.Duration
	// Changed, if set, closes when the next update should not wait its two seconds.
	Changed <-chan struct{}
}

// Live streams a page's template "live" to the element
// <div id="live" data-events="PATH">, whenever it has changed. A refusal ends the
// stream with its reason. After any other error the page connects again.
func Live[T any](r *Request, page *template.Template, next func() (Update[T], error)) error {
	ticker := time.NewTicker(liveInterval)
	defer ticker.Stop()
	var sent []byte
	for {
		update, html, err := nextEvent(r, page, next)
		if refused, final := finalRefusal(err); final {
			html, _ = OneLine(page, "refused", refused.Text) // cannot fail on one string
			r.SendEvent(0, html)
			return nil
		}
		if err != nil && sent == nil {
			return err
		}
		if err != nil {
			return nil
		}
		if bytes.Equal(html, sent) {
			html = nil
		} else {
			sent = html
		}
		if !r.SendEvent(update.Left, html) {
			return nil
		}
		select {
		case <-update.Changed:
		case <-ticker.C:
		case <-r.Context().Done():
			return nil
		}
	}
}

func nextEvent[T any](r *Request, page *template.Template, next func() (Update[T], error)) (update Update[T], html []byte, err error) {
	if err := r.presence.ended(); err != nil {
		return update, nil, err
	}
	if err := r.Visitor.Refresh(); err != nil {
		return update, nil, err
	}
	if update, err = next(); err != nil {
		return update, nil, err
	}
	html, err = OneLine(page, "live", update.Data)
	if text := r.presence.announcement.Load(); text != nil {
		notice, _ := OneLine(page, "announcement", *text) // cannot fail on one string
		html = append(notice, html...)
	}
	return update, html, err
}

// Enter replaces the Visitor by one that counts as online, for as long as a Live
// stream lasts. Unless it fails, Visitor.Leave must follow.
func (r *Request) Enter() error {
	r.presence.ctx = r.Context()
	visitor, err := r.Hub.Enter(r.Credential(), &r.presence)
	if err == nil {
		r.Visitor = visitor
	}
	return err
}

// presence is how the hub reaches a Live stream, which looks at each update.
type presence struct {
	ctx                   context.Context
	announcement, goodbye atomic.Pointer[string]
}

func (p *presence) Context() context.Context { return p.ctx }

func (p *presence) Post(text string) {
	p.announcement.Store(&text)
	time.AfterFunc(announcementLife, func() { p.announcement.CompareAndSwap(&text, nil) })
}

// End ignores a shutdown, which closes the connection so that the page comes back.
func (p *presence) End(cause, goodbye string) {
	if cause != "shutdown" {
		p.goodbye.Store(&goodbye)
	}
}

func (p *presence) ended() error {
	if goodbye := p.goodbye.Load(); goodbye != nil {
		return refusal.New(refusal.Forbidden, "%s", *goodbye)
	}
	return nil
}
