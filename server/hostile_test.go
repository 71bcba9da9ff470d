package server_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"guess.example.org/guess/server/console"
	. "guess.example.org/guess/server/servertest"
)

func TestControlBytesAndTheEndOfInputAtEveryPrompt(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	code := node.HostRoom(t, NewLogin(t, "host"))
	var editing string
	for b := range byte(' ') {
		if !slices.Contains([]byte("\x03\x04\r\n"), b) {
			editing += string(b) + "x"
		}
	}
	var clients []*Client
	for lines, prompt := range map[string]string{
		"":                         Lobby,
		"classic\n":                `Your guess\? `,
		"classic --secrets 1\n1\n": `play again\? `,
		"guesser\n":                `your name\? `,
		"guesser\nAda\n":           `CORRECT\? `,
		"adventure\n":              `(?s)guess> .*[?:] $`,
		"nine\n":                   `terminate\) `,
		"login host\n":             `Passcode for host: `,
		"name NEW\nname other\n":   `Type new or rename`,
		"name NEW\nforget\n":       `\[y/N\] `,
		"join CODE\n":              `Your name\? `,
		"join CODE\nhost\n":        `Passcode for host: `,
		"join CODE\nNEW\n":         `Waiting for the host`,
		"name NEW\njoin CODE\n":    `Guess tournament`,
		"watch CODE\n":             `Guess tournament`,
		"name NEW\nhost\njoin\n":   `host> `,
	} {
		for _, connect := range []Transport{ByTelnet, BySSH, BySSHTerminal} {
			for _, keys := range []string{"", "\x03", "\x04", "\r", "\n", editing + "\x7f"} {
				stream := connect(t, node, HomeAddress)
				c := TalkOver(t, stream)
				c.Type(strings.NewReplacer("NEW", fmt.Sprint("p", len(clients)), "CODE", code).Replace(lines))
				c.Expect(prompt)
				c.Type(keys)
				_ = stream.CloseWrite() // Ctrl-C or Ctrl-D may have ended it all
				clients = append(clients, c)
			}
		}
	}
	for _, made := range Events[struct{ Room string }](t, node.Log, "room made") {
		node.Run(t, admin, "room "+made.Room+" end", "") // a room may keep a session past the end of its input
	}
	for _, c := range clients {
		c.ExpectEnd()
	}
	if strings.Contains(node.Log.String(), `"level":"error"`) {
		t.Errorf("errors in the log:\n%s", node.Log)
	}
}

// wantHarmless fails on anything that could command a terminal or reorder text.
func wantHarmless(t *testing.T, text string) {
	t.Helper()
	text = strings.NewReplacer("\r\n", " ", "\n", " ").Replace(text)
	if console.Plain(text) != text || hugeWord.MatchString(text) {
		t.Errorf("harmful text: %q", text)
	}
}

var hugeWord = regexp.MustCompile(`x{1000}`)

func TestHostileTextHarmsNoTerminalAndNoLog(t *testing.T) {
	t.Parallel()
	node, admin := StartWithAdmin(t, "")
	witness := node.TelnetLobby(t)
	for i, text := range []string{
		"\x1b[2J\x1b]0;owned\a", "\x00\b\r\x7f", "\u202e\u2066\u200f", "\u009b31m\xff\x9b", "\n{\"level\":\"fatal\"}\n", strings.Repeat("x", 5000),
	} {
		text = fmt.Sprint("a", i, text, "z")
		stranger := NewLogin(t, text)
		for _, command := range []string{"whoami", "rename " + text, "host --title " + text, "room standings", "stats " + text, text, "guesser"} {
			result := node.Run(t, stranger, command, text[:min(len(text), 100)]+"\n")
			wantHarmless(t, result.Stdout+result.Stderr)
		}
		node.Run(t, admin, "admin announce "+text, "")
		TalkOver(t, DialFrom(t, HomeAddress, node.SSH)).Type("SSH-2.0-" + text + "\r\n" + text)
	}
	witness.Expect("Announcement: a4")
	wantHarmless(t, witness.Output())
	wantHarmless(t, node.Log.String())
	for line := range strings.Lines(node.Log.String()) {
		event := Decode[struct{ Level, Player, Title, Command, Error string }](t, line)
		wantHarmless(t, fmt.Sprint(event))
		if event.Level == "fatal" {
			t.Errorf("a forged event: %s", line)
		}
	}
}
