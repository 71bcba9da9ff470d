package console

import (
	"context"
	"errors"
	"time"
)

// An Ending is why a session cannot go on.
type Ending struct {
	// Goodbye is the client's last line. It is empty if nobody would read it.
	Goodbye string
	// Cause is a word for the log.
	Cause string
	// Imposed is set if the server ended the session through no act of the player.
	Imposed bool
}

func (e *Ending) Error() string { return e.Cause }

// The endings that the console finds by itself.
var (
	ErrDisconnected = &Ending{Cause: "disconnected"}
	ErrStalled      = &Ending{Cause: "unread output"}
	ErrIdle         = &Ending{Cause: "idle", Goodbye: "You have been idle for a long time. Goodbye!"}
)

// goodbyeTime is how long a client has to take its goodbye and hang up.
const goodbyeTime = 1500 * time.Millisecond

// Context is cancelled, with an *Ending as its cause, when the session must end.
func (c *Console) Context() context.Context { return c.ctx }

// End tells the client goodbye and ends its session, on the server's part.
func (c *Console) End(cause, goodbye string) {
	c.end(&Ending{Cause: cause, Goodbye: goodbye, Imposed: true})
}

// Disconnected tells the console that the client has gone.
func (c *Console) Disconnected() { c.cancel(ErrDisconnected) }

func (c *Console) end(ending *Ending) {
	if c.ctx.Err() != nil {
		return
	}
	c.cancel(ending)
	time.AfterFunc(goodbyeTime, func() {
		if !c.watchdog.stopped.Load() {
			c.stream.Abort()
		}
	})
	// A session that is blocked on input cannot say its own goodbye, and only
	// hanging up wakes it.
	go func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.waiting {
			c.finish(1)
		}
	}()
}

// Close sends what is left and hangs up with an exit status.
func (c *Console) Close(status int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finish(status)
	c.cancel(ErrDisconnected)
	c.watchdog.stop()
}

func (c *Console) finish(status int) {
	if c.finished {
		return
	}
	c.showClientEcho()
	c.endLine()
	for _, text := range c.takePosts() {
		c.printError(text)
	}
	if ending, ok := errors.AsType[*Ending](c.ended()); ok && ending.Goodbye != "" {
		c.printError(ending.Goodbye)
		status = 1
	}
	c.flush()
	c.finished = true
	c.watchWrite(func() { c.stream.Hangup(status) })
}
