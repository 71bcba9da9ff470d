package console

import "io"

// IsPipe reports whether a program is at the client's end, so that bytes pass unchanged.
func (c *Console) IsPipe() bool { return c.screen.Kind == Pipe }

// ReadRaw returns the client's next bytes as they came, with no editing or echo
// and no wait for a line end. If wake comes first it fails with ErrWoken.
func (c *Console) ReadRaw(wake Wake) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if err := c.ended(); err != nil {
			return "", err
		}
		if raw := string(c.input.unread); raw != "" {
			c.input.unread = nil
			return raw, nil
		}
		if c.input.ended {
			return "", io.EOF
		}
		c.flush()
		if !c.fill(wake) {
			return "", ErrWoken
		}
	}
}
