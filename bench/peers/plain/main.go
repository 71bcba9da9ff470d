// Command plain plays the classic game on gliderlabs/ssh and x/term.
package main

import (
	"io"
	"log"

	"github.com/gliderlabs/ssh"
	"golang.org/x/term"

	"guess.example.org/guess/bench/peers/classic"
)

func main() {
	server := &ssh.Server{Handler: play, PublicKeyHandler: func(ssh.Context, ssh.PublicKey) bool { return true }}
	server.AddHostKey(classic.HostKey())
	log.Fatal(server.Serve(classic.Listen()))
}

func play(session ssh.Session) {
	var game classic.Game
	terminal := term.NewTerminal(session, "")
	for text := classic.Intro; ; {
		if _, err := io.WriteString(terminal, text); err != nil || game.Done {
			return
		}
		terminal.SetPrompt(game.Prompt())
		line, err := terminal.ReadLine()
		if err != nil {
			return
		}
		text = game.Answer(line)
	}
}
