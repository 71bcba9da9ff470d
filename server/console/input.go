package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// MaxLine is the longest line, in bytes.
const MaxLine = 4096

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
		if line, done, err := c.scan(); done {
			return line, err
		}
		if c.input.ended && len(c.editor.line) > 0 {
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
	c.editor.set("")
}

// ForgetLine takes a line out of the history.
func (c *Console) ForgetLine(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.editor.history = slices.DeleteFunc(c.editor.history, func(kept string) bool { return kept == line })
}

func (c *Console) ended() error {
	if c.ctx.Err() == nil {
		return nil
	}
	return context.Cause(c.ctx)
}

// scan feeds unread input to the editor until a line is done, one way or another.
func (c *Console) scan() (line string, done bool, err error) {
	in := &c.input
	for len(in.unread) > 0 {
		key, used := c.keys.next(in.unread)
		in.unread = in.unread[used:]
		switch {
		case key == keyNone:
		case key == keyInterrupt:
			c.editor.overflowed = false
			c.abandonLine("^C")
			return "", true, ErrInterrupt
		case c.editor.overflowed:
			c.editor.overflowed = key != keyEnter && key != keyKillLine
		case key == keyEnter:
			return c.enter(), true, nil
		case key == keyEndOfInput && len(c.editor.line) == 0:
			in.unread, in.ended = nil, true
		case key == keyClearScreen:
			c.clearScreen()
		default:
			c.editor.press(key)
			if c.editor.overflowed {
				c.abandonLine("")
				return "", true, ErrTooLong
			}
		}
	}
	c.keys.pause()
	if in.ended && c.keys.midRune() && !c.editor.overflowed {
		c.editor.press(c.keys.giveUpRune())
	}
	return "", false, nil
}

func (c *Console) enter() string {
	line := c.editor.text()
	if c.screen.Kind == Terminal && !c.prompt.Secret {
		c.editor.remember(line)
	}
	c.wipeSecret()
	c.closeLine("")
	if c.screen.Kind == Telnet || c.screen.Kind == Page {
		c.midLine = false // the client has echoed the line end
	}
	return line
}

func (c *Console) abandonLine(mark string) {
	if c.editor.overflowed {
		c.editor.set("")
	}
	c.closeLine(mark)
}

// closeLine leaves the line on the screen as typed, and starts an empty one.
func (c *Console) closeLine(mark string) {
	if c.screen.Kind == Terminal {
		c.editor.cursor = len(c.editor.line)
		c.showTyping()
		if mark != "" || !c.echo.onNewRow(c.columns()) {
			c.out = append(append(c.out, mark...), '\r', '\n')
		}
		c.midLine = false
	}
	c.showClientEcho()
	c.drawn = false
	c.editor.reset()
	c.echo.reset(0)
	c.prompt.Text = ""
}

func (c *Console) showTyping() {
	if c.screen.Kind == Terminal {
		c.out = c.echo.update(c.out, &c.editor, c.columns(), c.prompt.Secret)
		c.midLine = c.midLine || len(c.editor.line) > 0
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
