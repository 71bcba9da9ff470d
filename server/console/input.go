package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"guess.example.org/guess/server/console/editor"
)

// MaxLine is the longest line, in bytes.
const MaxLine = editor.MaxLine

// Besides these, reading fails with io.EOF at the end of input, and with an
// *Ending once the session must end.
var (
	ErrInterrupt = errors.New("interrupted")
	ErrTooLong   = fmt.Errorf("line longer than %d bytes", MaxLine)
	ErrWoken     = errors.New("woken")
)

// input is what the stream has delivered and the editor has not yet seen.
type input struct {
	buffer  []byte
	unread  []byte
	ended   bool
	pending chan readResult // set while a read runs in the background
}

type readResult struct {
	n   int
	err error
}

// A Wake lists what may cut a wait for input short. Nil channels never do.
type Wake struct {
	Signal <-chan struct{}
	Timer  <-chan time.Time
	// Outlast keeps waiting for Signal or Timer after the end of input.
	Outlast bool
}

// ReadLine returns the next line. Typed-ahead input is echoed only as it is
// read, so the screen looks the same however fast it came. If wake comes first
// it fails with ErrWoken, and keeps the line typed so far.
func (c *Console) ReadLine(wake Wake) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if err := c.ended(); err != nil {
			return "", err
		}
		if c.prompt.Open {
			c.showPosts()
		}
		var event editor.Event
		event, c.input.unread = c.editor.Feed(c.input.unread)
		switch event {
		case editor.Enter:
			return c.enter(), nil
		case editor.Interrupt:
			c.closeLine("^C")
			return "", ErrInterrupt
		case editor.TooLong:
			c.closeLine("")
			return "", ErrTooLong
		case editor.ClearScreen:
			c.clearScreen()
			continue
		case editor.EndOfInput:
			c.input.unread, c.input.ended = nil, true
		}
		if c.input.ended {
			c.editor.EndInput()
		}
		if c.input.ended && !c.editor.Empty() {
			return c.enter(), nil
		}
		if c.input.ended && !wake.Outlast {
			if c.screen.Kind == Terminal {
				c.endLine()
			}
			return "", io.EOF
		}
		c.showTyping()
		c.flush()
		if !c.fill(wake) {
			return "", ErrWoken
		}
	}
}

// DropTyping forgets the line typed so far. Call it while no prompt stands.
func (c *Console) DropTyping() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.editor.Reset()
}

// ForgetLine takes a line out of the history.
func (c *Console) ForgetLine(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.editor.Forget(line)
}

func (c *Console) ended() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return context.Cause(c.ctx)
}

func (c *Console) enter() string {
	line := c.editor.Text()
	if c.screen.Kind == Terminal && !c.prompt.Secret {
		c.editor.Remember(line)
	}
	c.wipeSecret()
	c.closeLine("")
	if c.screen.Kind == Telnet || c.screen.Kind == Page {
		c.midLine = false // the client has echoed the line end
	}
	return line
}

// closeLine leaves the line on the screen as typed, and starts an empty one.
func (c *Console) closeLine(mark string) {
	if c.screen.Kind == Terminal {
		c.editor.MoveToEnd()
		c.showTyping()
		if mark != "" || !c.echo.OnNewRow(c.columns()) {
			c.out = append(append(c.out, mark...), '\r', '\n')
		}
		c.midLine = false
	}
	c.showClientEcho()
	c.drawn = false
	c.editor.Reset()
	c.echo.Reset(0)
	c.prompt.Text = ""
}

func (c *Console) showTyping() {
	if c.screen.Kind == Terminal {
		c.out = c.echo.Update(c.out, &c.editor, c.columns(), c.prompt.Secret)
		c.midLine = c.midLine || !c.editor.Empty()
	}
}

// columns is where lines wrap. A terminal of unknown width is taken not to, and
// so is one that could not move its cursor back up.
func (c *Console) columns() int {
	if width := int(c.width.Load()); width > 1 && c.CanDraw() {
		return width
	}
	return 1 << 20
}

// fill waits for more input, without the lock. It returns false if woken.
func (c *Console) fill(wake Wake) bool {
	in := &c.input
	if in.buffer == nil {
		in.buffer = make([]byte, 64)
	}
	if cap(c.out) > restingSize && len(in.buffer) < restingSize {
		c.out = nil
	}
	if !c.prompt.Patient {
		c.watchdog.waitingSince.Store(uptime())
	}
	c.waiting = true
	c.mu.Unlock()
	result, ok := c.read(wake)
	c.mu.Lock()
	c.waiting = false
	c.watchdog.waitingSince.Store(0)

	in.unread = in.buffer[:result.n]
	in.ended = in.ended || result.err != nil
	if result.err != nil && !errors.Is(result.err, io.EOF) {
		c.Disconnected() // so a half-typed line is not taken for a last one
	}
	if result.n == len(in.buffer) && result.n < MaxLine {
		in.buffer = make([]byte, MaxLine) // a program is talking, not a person
	}
	return ok
}

// read blocks in the stream itself when nothing else could wake it, which
// saves a goroutine for each session and a handover for each guess.
func (c *Console) read(wake Wake) (result readResult, ok bool) {
	in := &c.input
	if wake == (Wake{}) && in.pending == nil {
		result.n, result.err = c.stream.Read(in.buffer)
		return result, true
	}
	if in.pending == nil && !in.ended {
		pending, buffer := make(chan readResult, 1), in.buffer
		in.pending = pending
		go func() {
			n, err := c.stream.Read(buffer)
			pending <- readResult{n, err}
		}()
	}
	select {
	case result = <-in.pending:
		in.pending = nil
		return result, true
	case <-c.ctx.Done():
		return result, true
	case <-wake.Signal:
	case <-wake.Timer:
	}
	return result, false
}

// Exhausted reports whether no line will ever come again.
func (c *Console) Exhausted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.input.ended || c.ctx.Err() != nil
}
