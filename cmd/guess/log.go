package main

import (
	"bytes"
	"io"
	stdlog "log"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"

	"guess.example.org/guess/server/metrics"
)

// newLogger logs to stderr, and never waits for it. Call flush before exiting.
func newLogger(format string, level zerolog.Level) (log zerolog.Logger, flush func()) {
	queue := &logQueue{out: os.Stderr, dropped: metrics.LogDropped.Add}
	var out io.Writer = queue
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	if format == "console" || (format == "auto" && onTerminal) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly, NoColor: !onTerminal}
	}
	log = zerolog.New(out).Level(level).With().Timestamp().Logger()
	stdlog.SetFlags(0)
	stdlog.SetOutput(log) // where libraries write
	return log, func() { tryBriefly(queue.flush) }
}

// tryBriefly gives up waiting for a write to stdout or stderr that nobody reads.
func tryBriefly(write func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		write()
	}()
	select {
	case <-done:
	case <-time.After(200 * time.Millisecond):
	}
}

const (
	// logPause follows each write, so that the events of a busy server share the next.
	logPause   = 50 * time.Millisecond
	logBacklog = 4 << 20
)

// A logQueue writes events in the background, and drops those past logBacklog.
// zerolog's diode would not do: it writes each event alone, and reports its
// losses only once the reader is back.
type logQueue struct {
	out     io.Writer
	dropped func(events float64)
	writing sync.Mutex // keeps the batches in order

	mu      sync.Mutex
	held    []byte
	running bool
}

func (q *logQueue) Write(event []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.held) > logBacklog {
		q.dropped(1)
		return len(event), nil
	}
	q.held = append(q.held, event...)
	if !q.running {
		q.running = true
		go q.run()
	}
	return len(event), nil
}

func (q *logQueue) run() {
	for more := true; more; {
		q.flush()
		time.Sleep(logPause)
		q.mu.Lock()
		more = len(q.held) > 0
		q.running = more
		q.mu.Unlock()
	}
}

func (q *logQueue) flush() {
	q.writing.Lock()
	defer q.writing.Unlock()
	q.mu.Lock()
	batch := q.held
	q.held = nil
	q.mu.Unlock()
	if written, err := q.out.Write(batch); err != nil {
		q.dropped(float64(bytes.Count(batch[written:], []byte("\n"))))
	}
}
