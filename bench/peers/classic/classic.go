// Package classic is what the peers share: the classic dialogue in its plainest
// form, with no waste, limits or storage, and a way to listen.
package classic

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
)

// Intro opens the dialogue.
const Intro = `This program allows you to play a guessing game.
I will think of a number between 1 and 100
and will allow you to guess until you get it.
For each guess, I will tell you whether the
right answer is higher or lower than your guess.
` + thinking

const (
	thinking = "\nI'm thinking of a number...\n"
	results  = `
Overall results:
    total games   = %d
    total guesses = %d
    guesses/game  = %v
    max guesses   = %d
`
)

// A Game is a series of games. The zero Game is at its first prompt.
type Game struct {
	secret, guesses    int
	games, total, most int
	won                bool
	// Done is set once the player has had enough.
	Done bool
}

// Prompt asks for the next line.
func (g *Game) Prompt() string {
	switch {
	case g.Done:
		return ""
	case g.won:
		return "Do you want to play again? "
	default:
		return "Your guess? "
	}
}

// Answer returns the whole lines that answer a line.
func (g *Game) Answer(line string) string {
	if g.won && strings.HasPrefix(strings.ToLower(line), "y") {
		g.won, g.guesses = false, 0
		return thinking
	}
	if g.won {
		g.Done = true
		return fmt.Sprintf(results, g.games, g.total, float64(g.total)/float64(g.games), g.most)
	}
	guess, err := strconv.Atoi(line)
	if err != nil {
		return "Please type a whole number.\n"
	}
	g.guesses++
	if g.guesses == 1 {
		g.secret = 1 + rand.IntN(100)
	}
	switch {
	case g.secret > guess:
		return "higher\n"
	case g.secret < guess:
		return "lower\n"
	}
	g.won, g.games, g.total, g.most = true, g.games+1, g.total+g.guesses, max(g.most, g.guesses)
	return "You got it right in " + strconv.Itoa(g.guesses) + " guesses\n\n"
}

// Serve plays on a bare stream, with one write for each read and no editing.
func Serve(stream io.ReadWriter, echo bool) {
	var g Game
	var line []byte
	in, out := make([]byte, 64), appendCRLF(nil, Intro+g.Prompt())
	for {
		if _, err := stream.Write(out); err != nil || g.Done {
			return
		}
		n, err := stream.Read(in)
		if err != nil {
			return
		}
		out = out[:0]
		for _, key := range in[:n] {
			if echo {
				out = append(out, key)
			}
			switch key {
			case '\n':
			case '\r':
				if echo {
					out = append(out, '\n')
				}
				out = appendCRLF(out, g.Answer(string(line)))
				out, line = append(out, g.Prompt()...), line[:0]
			default:
				line = append(line, key)
			}
		}
	}
}

func appendCRLF(out []byte, text string) []byte {
	for i := range len(text) {
		if text[i] == '\n' {
			out = append(out, '\r')
		}
		out = append(out, text[i])
	}
	return out
}

// Listen takes a free loopback port, and prints its address.
func Listen() net.Listener {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println(listener.Addr())
	return listener
}

// Must ends the program on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
