package view

import "strings"

// An Invitation is how to reach the server. A part is empty if that way is off.
type Invitation struct {
	// SSH and Telnet are whole command lines. Web is a URL with no final slash.
	SSH, Telnet, Web string
}

// JoinBySSH is the command line that takes a seat in a room.
func (i Invitation) JoinBySSH(code string) string {
	return "ssh -t" + strings.TrimPrefix(i.SSH, "ssh") + " join " + code
}
