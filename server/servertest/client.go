package servertest

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"guess.example.org/guess/game"
)

// Lobby matches the lobby's prompt.
const Lobby = `guess> `

// A Client is one side of a conversation. Its methods fail the test, so only the
// test's own goroutine may call them, except those that return an error.
type Client struct {
	t      testing.TB
	in     io.Writer
	hangUp func() error

	mu      sync.Mutex
	output  []byte
	matched int // how much of output the matches so far have passed
	ended   bool
	changed chan struct{}
}

// NewClient talks to anything that has an input and an output.
func NewClient(t testing.TB, in io.Writer, out io.Reader, hangUp func() error) *Client {
	c := &Client{t: t, in: in, hangUp: hangUp, changed: make(chan struct{}, 1)}
	t.Cleanup(c.Close)
	go func() {
		buffer := make([]byte, 4096)
		for ended := false; !ended; {
			n, err := out.Read(buffer)
			ended = err != nil
			c.mu.Lock()
			c.output, c.ended = append(c.output, buffer[:n]...), ended
			c.mu.Unlock()
			select {
			case c.changed <- struct{}{}:
			default:
			}
		}
	}()
	return c
}

// Close drops the connection.
func (c *Client) Close() { _ = c.hangUp() }

// Write sends bytes as they are.
func (c *Client) Write(p []byte) (int, error) { return c.in.Write(p) }

// Type sends keys, with no line end.
func (c *Client) Type(keys string) {
	c.t.Helper()
	_, err := io.WriteString(c, keys)
	Must(c.t, err)
}

// Send sends a line.
func (c *Client) Send(line string) {
	c.t.Helper()
	c.Type(line + "\n")
}

// Output is all that has arrived.
func (c *Client) Output() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.output)
}

var patterns sync.Map

// Await waits for a regular expression in the output after the last match. It
// returns that output up to the match's end, and then the groups.
func (c *Client) Await(pattern string) ([]string, error) {
	compiled, ok := patterns.Load(pattern)
	if !ok {
		compiled = regexp.MustCompile(`(?s)\A.*?(?-s:` + pattern + `)`)
		patterns.Store(pattern, compiled)
	}
	for deadline := time.After(Patience); ; {
		c.mu.Lock()
		unread, ended := string(c.output[c.matched:]), c.ended
		match := compiled.(*regexp.Regexp).FindStringSubmatch(unread)
		if match != nil {
			c.matched += len(match[0])
		}
		c.mu.Unlock()
		if match != nil {
			return match, nil
		}
		if ended {
			return nil, fmt.Errorf("%w before %q, after:\n%s", io.EOF, pattern, unread)
		}
		select {
		case <-c.changed:
		case <-deadline:
			return nil, fmt.Errorf("gave up waiting for %q, after:\n%s", pattern, unread)
		}
	}
}

// Expect is Await for a match that must come.
func (c *Client) Expect(pattern string) []string {
	c.t.Helper()
	match, err := c.Await(pattern)
	Must(c.t, err)
	return match
}

// ExpectEnd waits for the server to hang up, and returns the output after the last match.
func (c *Client) ExpectEnd() string {
	c.t.Helper()
	Eventually(c.t, "the server hangs up", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.ended
	})
	return c.Output()[c.matched:]
}

// Do sends a line to the lobby, and returns the output up to the next lobby prompt.
func (c *Client) Do(line string) string {
	c.t.Helper()
	c.Send(line)
	output := c.Expect(Lobby)[0]
	return output[:len(output)-len(Lobby)]
}

// Search plays one classic game, or tournament round, from its first prompt to
// its win. Pick chooses each guess from the candidates: game.Span.Median is perfect.
func (c *Client) Search(left game.Span, pick func(game.Span) int) (guesses []int, err error) {
	for {
		if _, err := c.Await(`Your guess\? `); err != nil {
			return guesses, err
		}
		guess := pick(left)
		if _, err := io.WriteString(c, strconv.Itoa(guess)+"\n"); err != nil {
			return guesses, err
		}
		match, err := c.Await(`(higher|lower)\r?\n|You got it right in \d+ guesses`)
		if err != nil {
			return guesses, err
		}
		guesses = append(guesses, guess)
		if match[1] == "" {
			return guesses, nil
		}
		left = left.After(guess, game.Hint(match[1]))
	}
}

// ClassicSpan is the range of a classic game.
var ClassicSpan = game.Span{Low: 1, High: game.ClassicMax}

// PlayClassic plays perfect games from the lobby, up to the next lobby prompt,
// and counts the guesses.
func (c *Client) PlayClassic(games int) (guesses int) {
	c.t.Helper()
	for next := "classic"; games > 0; next, games = "y", games-1 {
		c.Send(next)
		played, err := c.Search(ClassicSpan, game.Span.Median)
		Must(c.t, err)
		guesses += len(played)
	}
	c.Do("n")
	return guesses
}
