package main

import (
	"cmp"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/store"
)

type playCommand struct {
	Command []string `arg:"" optional:"" help:"A command to run alone, such as classic."`
}

func (c *playCommand) Run() error {
	memory, err := store.OpenMemory()
	if err != nil {
		return err
	}
	defer memory.Close()
	sessions := &session.Service{Log: zerolog.Nop(), Metrics: metrics.New(), Secrets: codes.Draw, Local: true}
	if sessions.Hub, err = hub.New(hub.Config{Store: memory, Log: sessions.Log, Metrics: sessions.Metrics}); err != nil {
		return err
	}
	defer sessions.Hub.Close()

	screen := console.Screen{Dumb: os.Getenv("TERM") == "dumb", NoColor: os.Getenv("NO_COLOR") != ""}
	if len(c.Command) > 0 {
		screen.Stderr = os.Stderr
	}
	in, out := int(os.Stdin.Fd()), int(os.Stdout.Fd())
	if term.IsTerminal(in) && term.IsTerminal(out) {
		cooked, err := term.MakeRaw(in)
		if err != nil {
			return err
		}
		defer func() { _ = term.Restore(in, cooked) }()
		enableEscapes(os.Stdout)
		screen.Kind = console.Terminal
	}
	local := newLocalStream()
	con := console.New(local, screen)
	width, height, _ := term.GetSize(out) // unknown is fine
	con.Resize(width, height)
	sessions.Run(con, session.Client{Credential: hub.Credential{Transport: "local"}, Command: strings.Join(c.Command, " ")})
	if local.failure != nil {
		return local.failure
	}
	if local.status != 0 {
		return exitStatus(local.status)
	}
	return nil
}

// A localStream is this process's standard input and output. SIGINT arrives in
// it as Ctrl-C and SIGTERM as its end, so the terminal is always put back.
type localStream struct {
	*io.PipeReader
	status  int
	failure error // of writing
}

func newLocalStream() *localStream {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, os.Stdin)
		writer.CloseWithError(err)
	}()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for <-signals == os.Interrupt {
			_, _ = writer.Write([]byte{'C' - '@'})
		}
		writer.Close()
	}()
	return &localStream{PipeReader: reader}
}

func (l *localStream) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	l.failure = cmp.Or(l.failure, err)
	return n, err
}

func (l *localStream) Hangup(status int) {
	l.status = status
	l.Close()
}

func (l *localStream) Abort() { l.Close() }
