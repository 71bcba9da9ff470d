package session_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

// pipeTelnet sends all input and half-closes, as nc -N does.
func pipeTelnet(t *testing.T, node *Node, input string) string {
	t.Helper()
	conn, err := net.Dial("tcp", node.Telnet)
	Must(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, input)
	Must(t, err)
	Must(t, conn.(*net.TCPConn).CloseWrite())
	output, err := io.ReadAll(conn)
	Must(t, err)
	return string(output)
}

func TestTheClassicLogByteForByte(t *testing.T) {
	t.Parallel()
	node := Start(t)
	for _, lineEnd := range []string{"\n", "\r", "\r\n", "\r\x00"} {
		input := strings.ReplaceAll(ClassicInput(), "\n", lineEnd)
		if got := node.Run(t, Login{}, ClassicCommand, "\ufeff"+strings.TrimSuffix(input, lineEnd)); got != (Result{Stdout: ClassicOutput()}) {
			t.Errorf("over a pipe with %q: got %+v", lineEnd, got)
		}

		pasted, err := node.DialSSH(t, Login{}, "xterm", ClassicCommand)
		Must(t, err)
		pasted.Type(input)
		WantText(t, pasted.ExpectEnd(), CRLF(ClassicLog))

		Contains(t, pipeTelnet(t, node, ClassicCommand+lineEnd+input), Lobby+CRLF(ClassicOutput()))
	}

	typed, err := node.DialSSH(t, Login{}, "xterm", ClassicCommand)
	Must(t, err)
	for _, key := range strings.ReplaceAll(ClassicInput(), "\n", "\r") {
		typed.Type(string(key))
		typed.Expect(string(key))
	}
	typed.ExpectEnd()
	WantText(t, typed.Output(), CRLF(ClassicLog))
}

func TestStartRunsACommandBeforeTheLobby(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Start = ClassicCommand })
	if got := pipeTelnet(t, node, ClassicInput()); !strings.HasPrefix(got, CRLF(ClassicOutput()+"\nWelcome")) {
		t.Errorf("got %q", got)
	}
	WantText(t, node.Output(t, Login{}, "sequences"), game.Sequences())
}

func TestExitStatusAndStreams(t *testing.T) {
	t.Parallel()
	node := Start(t)
	for command, want := range map[string]int{
		"SEQUENCES": 0, "  Top  NINE --By=Games ": 0, "help": 0, "classic --help": 0, "classic": 0, "quit": 0, "nine --secrets '3'": 0,
		"stats nobody": 1, "review": 1, "rename ada": 1, "admin bans": 1, "name guest": 1,
		"dance": 2, "classic --max": 2, "classic --max 0": 2, "classic --secrets 101": 2, "classic --secrets ,": 2, "classic 5": 2,
		"top --limit x": 2, "top guesser": 2, "top --json --csv": 2, "name": 2, "room": 2, strings.Repeat("x", 5000): 2,
	} {
		got := node.Run(t, Login{}, command, "")
		if got.Status != want || (got.Stderr == "") != (want == 0) || (want != 0 && got.Stdout != "") || strings.ContainsAny(got.Stdout, "\r\x1b") {
			t.Errorf("%.30s: got %+v, want status %d", command, got, want)
		}
	}
}

func TestThreeHundredAtOnceEachHaveTheirOwnSession(t *testing.T) {
	t.Parallel()
	node := Start(t)
	const class = 300
	var atPrompt, done sync.WaitGroup
	atPrompt.Add(class)
	for i := 1; i <= class; i++ {
		done.Go(func() {
			c, err := node.DialSSH(t, Login{User: "lab"}, "xterm", "")
			if err == nil {
				_, err = c.Await(Lobby)
			}
			atPrompt.Done()
			atPrompt.Wait()
			var guesses []int
			if err == nil {
				fmt.Fprintf(c, "classic --max %d --secrets %d\n", class, i)
				guesses, err = c.Search(game.Span{Low: 1, High: class}, game.Span.Median)
			}
			if err == nil {
				fmt.Fprintln(c, "n")
				_, err = c.Await(fmt.Sprintf(`total games   = 1\s+total guesses = %d\b`, len(guesses)))
			}
			if err != nil || guesses[len(guesses)-1] != i {
				t.Errorf("player %d guessed %v: %v", i, guesses, err)
			}
		})
	}
	done.Wait()
}

func TestEachConnectionAndGameIsLoggedOnce(t *testing.T) {
	t.Parallel()
	node := Start(t)
	node.Run(t, NewLogin(t, "ada"), "guesser", "Ada\nh\nc\n")
	node.Stop()
	type event struct {
		Session, Transport, Peer, Player, Mode, Outcome string
		Guesses                                         int
		Duration                                        float64
	}
	starts, games, ends := Events[event](t, node.Log, "connected"), Events[event](t, node.Log, "game"), Events[event](t, node.Log, "disconnected")
	if len(starts) != 1 || len(games) != 1 || len(ends) != 1 || games[0].Duration <= 0 || ends[0].Duration <= 0 {
		t.Fatalf("the log is:\n%s", node.Log)
	}
	want := event{ends[0].Session, "ssh", starts[0].Peer, "ada", "guesser", "won", 2, games[0].Duration}
	if games[0] != want || want.Session != starts[0].Session || want.Session == "" || !strings.HasPrefix(want.Peer, "127.0.0.1:") {
		t.Errorf("got %+v, want %+v", games[0], want)
	}
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	t.Parallel()
	conn, err := ssh.Dial("tcp", Start(t).SSH, Login{}.Config())
	Must(t, err)
	defer conn.Close()
	for _, c := range []struct {
		term, noColor string
		want          bool
	}{{"xterm", "", true}, {"xterm", "1", false}, {"dumb", "", false}, {"", "", false}} {
		session, err := conn.NewSession()
		Must(t, err)
		if c.term != "" {
			Must(t, session.RequestPty(c.term, 24, 80, nil))
		}
		Must(t, session.Setenv("NO_COLOR", c.noColor))
		if output, err := session.Output("stats"); err != nil || strings.Contains(string(output), "\x1b[") != c.want {
			t.Errorf("%+v: got %q, %v", c, output, err)
		}
	}
}
