package main

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/term"
	"golang.org/x/time/rate"
)

// newLogger logs to stderr. Call flush before exiting.
func newLogger(format string, level zerolog.Level) (log zerolog.Logger, flush func()) {
	batches := newBatchWriter(os.Stderr)
	var out io.Writer = batches
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	if format == "console" || (format == "auto" && onTerminal) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly, NoColor: !onTerminal}
	}
	return zerolog.New(out).Level(level).With().Timestamp().Logger(), batches.flush
}

const (
	logDelay = 100 * time.Millisecond
	logBatch = 32 << 10
)

// A batchWriter writes each event at once, until there are over twenty a second.
// Those beyond share a write, at most logDelay later. None is dropped.
type batchWriter struct {
	out    io.Writer
	singly *rate.Limiter

	mu   sync.Mutex
	held bytes.Buffer
}

func newBatchWriter(out io.Writer) *batchWriter {
	return &batchWriter{out: out, singly: rate.NewLimiter(20, 200)}
}

func (w *batchWriter) Write(event []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	first := w.held.Len() == 0
	if first && w.singly.Allow() {
		return w.out.Write(event)
	}
	if first {
		time.AfterFunc(logDelay, w.flush)
	}
	if w.held.Write(event); w.held.Len() >= logBatch {
		w.writeHeld()
	}
	return len(event), nil
}

func (w *batchWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writeHeld()
}

func (w *batchWriter) writeHeld() {
	_, _ = w.held.WriteTo(w.out) // there is nowhere left to report it
	w.held.Reset()
}
