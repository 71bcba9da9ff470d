package console

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/server/console/consoletest"
)

func TestEchoAnswerAndPromptShareOneWrite(t *testing.T) {
	for kind, want := range map[Kind]string{Pipe: "lower\n? ", Telnet: "lower\r\n? ", Terminal: "50\r\nlower\r\n? "} {
		s := &consoletest.Script{Chunks: []string{"50\r"}}
		c := New(s, Screen{Kind: kind})
		for _, text := range []string{"", "lower\n"} {
			c.Print(text)
			c.Prompt(Prompt{Text: "? "})
			_, _ = c.ReadLine(Wake{})
		}
		if !slices.Equal(s.Writes, []string{"? ", want}) {
			t.Errorf("kind %d wrote %q", kind, s.Writes)
		}
	}
}

func TestErrorsKeepTheirPlaceInATerminalsDialogue(t *testing.T) {
	for kind, want := range map[Kind][2]string{Pipe: {"? \n", "before\nduring\n"}, Terminal: {"? \r\nduring\r\n", "before\r\n"}} {
		var stdout, stderr consoletest.Script
		c := New(&stdout, Screen{Kind: kind, Stderr: &stderr})
		c.Error("before")
		c.Prompt(gamePrompt)
		c.Error("during")
		c.Close(0)
		if [2]string{stdout.Output(), stderr.Output()} != want {
			t.Errorf("kind %d: stdout %q, stderr %q", kind, stdout.Output(), stderr.Output())
		}
	}
}

// A wire is a stream with a live client. It holds nothing back, so a write
// blocks until the client reads.
type wire struct {
	net.Conn
	client net.Conn

	mu     sync.Mutex
	output []byte
}

func (w *wire) Hangup(int) { w.Close() }
func (w *wire) Abort()     { w.Close() }

func (w *wire) listen() {
	for buffer := make([]byte, 256); ; {
		n, err := w.client.Read(buffer)
		if err != nil {
			return
		}
		w.mu.Lock()
		w.output = append(w.output, buffer[:n]...)
		w.mu.Unlock()
	}
}

// send types keys, and returns all the output once everything is at rest.
func (w *wire) send(keys string) string {
	if keys != "" {
		_, _ = io.WriteString(w.client, keys)
	}
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.output)
}

// serve runs a session that puts each prompt in turn, with a minute's idle limit.
func serve(t *testing.T, kind Kind, prompts ...Prompt) (*Console, *wire) {
	w := &wire{}
	w.Conn, w.client = net.Pipe()
	c := New(w, Screen{Kind: kind})
	c.Resize(10, 24)
	c.Watch(time.Minute, time.Second)
	t.Cleanup(w.Abort)
	go func() {
		defer c.Close(0)
		for _, prompt := range prompts {
			c.Prompt(prompt)
			_, _ = c.ReadLine(Wake{})
		}
	}()
	return c, w
}

var lobbyPrompt, gamePrompt = Prompt{Text: "> ", Open: true}, Prompt{Text: "? "}

func TestNoticeGoesAboveAHalfTypedLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, w := serve(t, Terminal, lobbyPrompt)
		go w.listen()
		w.send("0123456789ab\x1b[D")
		c.Post("news")
		if got, want := consoletest.Render(w.send(""), 10), "news\n> 01234567\n89a|b"; got != want {
			t.Errorf("shows\n%s\nwant\n%s", got, want)
		}
	})
}

func TestNoticesWaitForAnOpenPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, w := serve(t, Telnet, gamePrompt, lobbyPrompt)
		go w.listen()
		for text := range strings.SplitSeq("01234567899", "") {
			c.Post(text)
		}
		if got := w.send(""); got != "? " {
			t.Errorf("in the game: %q", got)
		}
		if got, want := w.send("5\n"), "? 2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n9\r\n> "; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestOnlyInputPutsOffTheIdleLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, w := serve(t, Pipe, Prompt{Patient: true}, lobbyPrompt)
		go w.listen()
		time.Sleep(time.Hour)
		w.send("\n")
		time.Sleep(59 * time.Second)
		w.send("5")
		time.Sleep(59 * time.Second)
		c.Post("news")
		if c.ended() != nil {
			t.Fatalf("ended early: %v", c.ended())
		}
		time.Sleep(time.Second)
		if got := w.send(""); !errors.Is(c.ended(), ErrIdle) || !strings.HasSuffix(got, ErrIdle.Goodbye+"\n") {
			t.Errorf("ended with %v, after %q", c.ended(), got)
		}
	})
}

func TestClientThatDoesNotReadIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := serve(t, Pipe, gamePrompt)
		time.Sleep(time.Second)
		synctest.Wait()
		if !errors.Is(c.ended(), ErrStalled) {
			t.Errorf("ended with %v", c.ended())
		}
	})
}

func TestCtrlLSparesADrawnScreen(t *testing.T) {
	s := &consoletest.Script{Chunks: []string{"\f"}}
	c := New(s, Screen{Kind: Terminal})
	c.Draw([]string{"board"})
	c.Prompt(Prompt{Text: "> "})
	_, _ = c.ReadLine(Wake{})
	if got := consoletest.Render(s.Output(), 10); got != "board\n> |" {
		t.Errorf("shows %q", got)
	}
}

func TestPlainMarksInvalidBytes(t *testing.T) {
	if got := Plain("Jos\xe9\t\x1b\u202e日"); got != "Jos\ufffd 日" {
		t.Errorf("got %q", got)
	}
}
