// Package console turns a transport's bytes into lines and back: prompts, notices,
// line ends, and the bounds on what a client may send or leave unread.
package console

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"guess.example.org/guess/server/console/editor"
)

// A Stream is a transport's connection to one client.
type Stream interface {
	io.ReadWriter
	// Hangup ends the stream politely. A blocked Read returns once the client agrees.
	Hangup(status int)
	// Abort ends the stream at once, and wakes a blocked Read or Write.
	Abort()
}

// Kind says what is at the client's end of a stream.
type Kind uint8

const (
	// Pipe is a program: no echo, and lines end in LF.
	Pipe Kind = iota
	// Telnet is a client that echoes for itself and needs CR LF.
	Telnet
	// Terminal is a terminal in raw mode: the console echoes and edits.
	Terminal
	// Page is a browser. It echoes for itself, and CR erases its unfinished line.
	Page
)

// A Screen describes the client's end of a stream.
type Screen struct {
	Kind Kind
	// Stderr, if set, takes errors and notices.
	Stderr io.Writer
	// Echo, if set, returns the command that turns a Telnet client's own echo on
	// or off. That is empty for a client that may not understand it.
	Echo func(on bool) string
	// Dumb and NoColor are set by a terminal's TERM=dumb and NO_COLOR.
	Dumb, NoColor bool
}

// A Console serves one session. Its methods belong to the session's goroutine,
// except Resize, Post, End and Disconnected, which any goroutine may call and
// which never block.
type Console struct {
	stream        Stream
	screen        Screen
	width, height atomic.Int32
	ctx           context.Context
	cancel        context.CancelCauseFunc
	watchdog      watchdog

	postsMu sync.Mutex
	posts   []string

	// mu guards the rest. It is held while writing, never while reading.
	mu       sync.Mutex
	out      []byte
	midLine  bool // the client's cursor is past the start of a line
	prompted bool // ever
	drawn    bool // Draw has filled the screen since the last line
	secret   secretState
	prompt   Prompt
	echo     editor.Echo
	editor   editor.Editor
	input    input
	waiting  bool // the session is blocked on input
	finished bool
}

// New returns a console on stream.
func New(stream Stream, screen Screen) *Console {
	c := &Console{stream: stream, screen: screen}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	return c
}

// Resize notes the terminal's size. Zero means unknown.
func (c *Console) Resize(width, height int) {
	const largest = 1000
	c.width.Store(int32(min(width, largest)))
	c.height.Store(int32(min(height, largest)))
}

// Size is the terminal's size, or 80 by 24 where that is unknown.
func (c *Console) Size() (width, height int) {
	width, height = int(c.width.Load()), int(c.height.Load())
	if width > 0 && height > 0 {
		return width, height
	}
	return 80, 24
}

// CanDraw reports whether the client understands cursor movement.
func (c *Console) CanDraw() bool { return c.screen.Kind == Terminal && !c.screen.Dumb }

// Colour reports whether the client wants colour.
func (c *Console) Colour() bool { return c.CanDraw() && !c.screen.NoColor }

// HasStderr reports whether errors and notices have a stream of their own.
func (c *Console) HasStderr() bool { return c.screen.Stderr != nil }
