package console

import "bytes"

// A secretState is how a secret line is kept off the screen of a Telnet client,
// which echoes for itself.
type secretState uint8

const (
	noSecret     secretState = iota
	secretHidden             // the client's echo is off
	secretToWipe             // the client shows it as it is typed
)

func (c *Console) hideClientEcho() {
	if c.screen.Echo == nil || c.secret != noSecret {
		return
	}
	typedAhead := len(bytes.TrimLeft(c.input.unread, "\n\x00")) > 0 // as by a script
	if command := c.screen.Echo(false); command != "" {
		c.out, c.secret = append(c.out, command...), secretHidden
	} else if !typedAhead {
		c.secret = secretToWipe
	}
}

func (c *Console) showClientEcho() {
	if c.secret == secretHidden {
		c.endLine() // the client has not echoed its Enter
		c.out = append(c.out, c.screen.Echo(true)...)
	}
	c.secret = noSecret
}

// wipeSecret writes the bare prompt over the line that has just been entered.
// Telnet programs end a line with CR, and nc, which often feeds a script, does not.
func (c *Console) wipeSecret() {
	if c.secret == secretToWipe && c.editor.EndedWithCR() {
		c.print("\x1b[A\r\x1b[J" + c.prompt.Text + "\n")
		c.flush() // a wrong passcode is answered slowly, and the cursor may move meanwhile
	}
}
