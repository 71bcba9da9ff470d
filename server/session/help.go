package session

import (
	"strings"

	"guess.example.org/guess/game"
)

// These two topics are listed only when asked for by name.
const (
	roomTopic  = "room"
	adminTopic = "admin"
)

func (s *session) help(a arguments) error {
	name := game.Fold(a.text())
	if c := lookUp(name); c != nil {
		s.con.Print(c.synopsis("") + "\n    " + c.summary + "\n")
		return nil
	}
	listed := false
	for _, t := range topics {
		if aside := t.title == roomTopic || t.title == adminTopic; name == t.title || (name == "" && !aside) {
			s.listCommands(t, aside)
			listed = true
		}
	}
	switch {
	case !listed:
		return badUsage("There is no such command. For the list, type: help")
	case name == "" && !s.Local:
		s.con.Print("\nFor running a room, type: help room\n")
		if s.visitor.IsAdmin() {
			s.con.Print("For running the server, type: help admin\n")
		}
	case name == roomTopic:
		s.con.Print("\nWithout a CODE, the room is your last one. Inside a room, type just the word.\n")
	}
	return nil
}

func (s *session) listCommands(t topic, aside bool) {
	heading, width := s.bold(t.title)+"\n", 24
	if aside {
		heading, width = "", 30
	}
	for i := range t.commands {
		if c := &t.commands[i]; s.offers(c) {
			brief, _, _ := strings.Cut(c.form(), " [--")
			s.con.Print(heading + "  " + pad(brief, width) + c.summary + "\n")
			heading = ""
		}
	}
}

// form is the command as help shows it, without the marks that only the parser needs.
func (c *command) form() string {
	form := strings.Replace(c.name, "room ", "room [CODE] ", 1) + " " + c.usage
	return strings.TrimSpace(strings.ReplaceAll(form, "...", ""))
}

// synopsis is the form, broken before an option where it would pass 80 columns.
func (c *command) synopsis(lead string) string {
	form := lead + c.form()
	if len(form) < 80 {
		return form
	}
	cut := strings.LastIndex(form[:60], " [")
	return form[:cut] + "\n" + strings.Repeat(" ", len(lead)+len(c.name)) + form[cut:]
}
