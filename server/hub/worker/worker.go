// Package worker runs the hub's background goroutines, and bounds waits.
package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

const (
	// StorageTimeout is how long a player waits for storage before play goes on.
	StorageTimeout = 1800 * time.Millisecond
	// RetryDelay is the pause after storage has failed.
	RetryDelay = 250 * time.Millisecond
)

// ErrTimeout says that work outlasted StorageTimeout.
var ErrTimeout = errors.New("the database does not answer")

// A Group is goroutines that stop together.
type Group struct {
	log     zerolog.Logger
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	mu      sync.Mutex // keeps Go from racing with Stop
}

// NewGroup returns a group that reports failures to log.
func NewGroup(log zerolog.Logger) *Group {
	g := &Group{log: log}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// Context ends when the group stops.
func (g *Group) Context() context.Context { return g.ctx }

// Go starts work, or reports false if the group has stopped.
func (g *Group) Go(work func()) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		return false
	}
	g.running.Go(work)
	return true
}

// Every does work now, and again after each pause, until the group stops.
func (g *Group) Every(pause time.Duration, doing string, work func() error) {
	g.Go(func() {
		for {
			g.Report(doing, Recover(work))
			if !Sleep(g.ctx, pause) {
				return
			}
		}
	})
}

// Report logs a failure that no player is waiting on.
func (g *Group) Report(doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		g.log.Error().Err(err).Str("doing", doing).Msg("storage failed")
	}
}

// Stop ends the group's context and waits for its goroutines.
func (g *Group) Stop() {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.running.Wait()
}

// WithTimeout gives up on a read that outlasts StorageTimeout, so that a database
// that hangs holds no game up. The extra goroutine also keeps a session's stack small.
func WithTimeout[T any](work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = Recover(func() (err error) {
			o.value, err = work()
			return err
		})
		done <- o
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(StorageTimeout):
		var nothing T
		return nothing, ErrTimeout
	}
}

// Recover turns a panic into an error, so that it does not end the server.
func Recover(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Wake wakes the goroutine that waits on a channel of capacity 1, now or when it next looks.
func Wake(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// CommitSpacing is how far apart to keep commits so that a crowd's players share
// them. A lone player never notices it.
func CommitSpacing(crowd int) time.Duration {
	return time.Duration(min(crowd, 1000)) * 40 * time.Microsecond
}
