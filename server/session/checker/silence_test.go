package checker

import (
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/game/check"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/session/terminal"
)

type stream struct{ net.Conn }

func (s stream) Hangup(int) { s.Close() }
func (s stream) Abort()     { s.Close() }

func TestATrickleDoesNotPutOffTheVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() {
			for range 20 {
				_, _ = io.WriteString(far, ".")
				time.Sleep(startTime / 7)
			}
		}()
		began := time.Now()
		term := &terminal.Terminal{Console: console.New(stream{near}, console.Screen{})}
		report := check.Live(&program{term: term, deadline: began.Add(startTime)})
		if time.Since(began) != startTime || report.OK || !strings.HasPrefix(report.Problems[0].Got, "....") {
			t.Errorf("after %v:\n%s", time.Since(began), report)
		}
		near.Close()
		time.Sleep(time.Hour) // for the writer to finish
	})
}
