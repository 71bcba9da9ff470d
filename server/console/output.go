package console

import (
	"io"
	"slices"
	"strings"

	"guess.example.org/guess/server/console/editor"
)

const (
	// flushSize bounds the output that is held back to share a write.
	flushSize = 16 << 10
	// restingSize bounds each buffer that a quiet session keeps.
	restingSize = 512
	// maxPosts bounds the notices that wait for a game to end. The oldest goes.
	maxPosts = 8
)

// A Prompt asks for a line.
type Prompt struct {
	Text string
	// Secret hides the line from the screen and the history.
	Secret bool
	// Open lets posted notices appear while the prompt stands.
	Open bool
	// Patient lifts the idle limit.
	Patient bool
}

// Print queues text. It leaves with the next prompt, so that echo, answer and
// prompt share one write.
func (c *Console) Print(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print(text)
}

// Write is Print for encoders. It fails once the session must end.
func (c *Console) Write(p []byte) (int, error) {
	for chunk := range slices.Chunk(p, flushSize) {
		c.Print(string(chunk))
	}
	return len(p), c.ended()
}

// Prompt shows a prompt. One without text leaves the screen as it is.
func (c *Console) Prompt(prompt Prompt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if prompt.Open && prompt.Text != "" { // first, since not every client can take a prompt back
		c.prompt = Prompt{}
		c.showPosts()
	}
	c.showPrompt(prompt)
}

// EndLine starts a new line unless the client is at the start of one.
func (c *Console) EndLine() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLine()
}

// Retract takes the standing prompt back to make room for output. What was
// typed at it returns with the next prompt.
func (c *Console) Retract() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retract()
}

// Error shows a line on stderr if there is one, and else with the output. So it
// does in a dialogue on a terminal, where the next prompt would overtake it.
func (c *Console) Error(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.prompted && c.screen.Kind == Terminal {
		c.printLine(text)
	} else {
		c.printError(text)
	}
}

// Notice shows a line that is no part of the dialogue, above any standing prompt.
func (c *Console) Notice(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notice(text)
}

// Post shows a notice at the next open prompt, or at once if one stands.
func (c *Console) Post(text string) {
	c.postsMu.Lock()
	defer c.postsMu.Unlock()
	if slices.Contains(c.posts, text) {
		return
	}
	c.posts = append(c.posts[max(0, len(c.posts)+1-maxPosts):], text)
	if len(c.posts) > 1 {
		return
	}
	go func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.waiting && c.prompt.Open {
			c.showPosts()
			c.showTyping()
			c.flush()
		}
	}()
}

// Draw replaces the whole screen of a client that CanDraw. It wipes only what
// the lines leave over, so nothing flickers.
func (c *Console) Draw(lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print("\x1b[H" + strings.Join(lines, "\x1b[K\n") + "\x1b[K\n")
	c.out = append(c.out, "\x1b[J"...)
	c.prompt, c.echo, c.drawn = Prompt{}, editor.Echo{}, true
}

// clearScreen leaves only the prompt and the typed line. It spares what Draw has
// drawn, which the console could not draw again.
func (c *Console) clearScreen() {
	if c.CanDraw() && !c.drawn && c.prompt.Text != "" {
		c.out = append(c.out, "\x1b[H\x1b[J"...)
		c.showPrompt(c.prompt)
	}
}

// Flush sends queued output now, ahead of a wait.
func (c *Console) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
}

func (c *Console) print(text string) {
	if text == "" {
		return
	}
	c.out = c.appendText(c.out, text)
	c.midLine = text[len(text)-1] != '\n'
	if len(c.out) >= flushSize {
		c.flush()
	}
}

func (c *Console) appendText(out []byte, text string) []byte {
	for c.screen.Kind == Terminal || c.screen.Kind == Telnet {
		line, rest, found := strings.Cut(text, "\n")
		if !found {
			break
		}
		out, text = append(append(out, line...), '\r', '\n'), rest
	}
	return append(out, text...)
}

func (c *Console) endLine() {
	if c.midLine {
		c.print("\n")
	}
}

func (c *Console) showPrompt(prompt Prompt) {
	if prompt.Secret {
		c.hideClientEcho()
	} else {
		c.showClientEcho()
	}
	if prompt.Text != "" {
		c.print(prompt.Text)
		c.echo.Reset(Width(prompt.Text))
		c.out = c.echo.Wrap(c.out, c.columns())
	}
	c.prompt, c.prompted = prompt, true
}

func (c *Console) retract() {
	switch {
	case !c.midLine:
	case c.CanDraw():
		c.out = c.echo.Erase(c.out, c.columns())
	case c.screen.Kind == Page:
		c.out = append(c.out, '\r')
	default:
		c.print("\n")
	}
	c.midLine, c.prompt.Text = false, ""
	c.echo.Reset(0)
}

func (c *Console) printLine(text string) {
	c.endLine()
	c.print(text + "\n")
}

func (c *Console) printError(text string) {
	if c.screen.Stderr == nil {
		c.printLine(text)
		return
	}
	c.flush()
	c.send(c.screen.Stderr, c.appendText(nil, text+"\n"))
}

func (c *Console) notice(text string) {
	// On a terminal the redraw must keep its order, which two streams would not.
	if c.screen.Stderr != nil && c.screen.Kind != Terminal {
		c.printError(text)
		return
	}
	prompt := c.prompt
	c.retract()
	c.print(text + "\n")
	c.showPrompt(prompt)
}

func (c *Console) takePosts() []string {
	c.postsMu.Lock()
	defer c.postsMu.Unlock()
	posts := c.posts
	c.posts = nil
	return posts
}

func (c *Console) showPosts() {
	for _, text := range c.takePosts() {
		c.notice(text)
	}
}

func (c *Console) flush() {
	if len(c.out) > 0 {
		c.send(c.stream, c.out)
	}
	c.out = c.out[:0]
}

func (c *Console) send(to io.Writer, p []byte) {
	if c.finished {
		return
	}
	c.watchWrite(func() {
		if _, err := to.Write(p); err != nil {
			c.cancel(ErrDisconnected)
		}
	})
}
