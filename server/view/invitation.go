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

// JoinLines lists the ways into a room or a group. Page is the path that its code follows.
func (i Invitation) JoinLines(code, page string) (text string) {
	if i.SSH != "" {
		text += "  " + i.JoinBySSH(code) + "\n"
	}
	if i.Telnet != "" {
		text += "  " + i.Telnet + "   and then: join " + code + "\n"
	}
	if i.Web != "" {
		text += "  " + i.Web + page + code + "\n"
	}
	return text
}
