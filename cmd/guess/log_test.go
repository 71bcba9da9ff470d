package main

import (
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/server/servertest"
)

type countedWriter struct {
	servertest.Buffer
	writes atomic.Int64
}

func (w *countedWriter) Write(p []byte) (int, error) {
	w.writes.Add(1)
	return w.Buffer.Write(p)
}

func TestABusyLogLosesNothingAndSharesWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got countedWriter
		var want strings.Builder
		log := &logQueue{out: &got, dropped: func(float64) { t.Error("an event was dropped") }}
		for i := range 20_000 { // in one second
			fmt.Fprintln(io.MultiWriter(log, &want), "event", i)
			time.Sleep(50 * time.Microsecond)
			if i == 0 && got.String() != want.String() {
				t.Fatal("a quiet log must be written at once")
			}
		}
		time.Sleep(2 * logPause)
		if got.String() != want.String() || got.writes.Load() > 22 {
			t.Errorf("%d of %d bytes, in %d writes", len(got.String()), want.Len(), got.writes.Load())
		}
	})
}

func TestEveryEventIsWrittenOrCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const events = 10_000
		var dropped atomic.Int64
		reader, writer := io.Pipe()
		log := &logQueue{out: writer, dropped: func(n float64) { dropped.Add(int64(n)) }}
		event := strings.Repeat("x", 999) + "\n"
		for range events {
			fmt.Fprint(log, event)
		}
		if dropped.Load() == 0 {
			t.Error("nothing is counted while the reader is away")
		}
		_, err := io.CopyN(io.Discard, reader, 5*int64(len(event)))
		servertest.Must(t, err)
		reader.Close()
		time.Sleep(time.Second)
		if dropped.Load() != events-5 {
			t.Errorf("%d were dropped, want all but 5", dropped.Load())
		}
	})
}
