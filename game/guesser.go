package game

import (
	"cmp"
	"fmt"
	"strings"
)

// GuesserMax is the largest number that the guesser looks for.
const GuesserMax = 1024

const guesserWelcome = "Welcome %s! Please think of a number from 1 to %d. I will guess a number " +
	"and you will tell me if your number is HIGHER, LOWER, or if I am CORRECT.\n"

// Guesser is the game in which the computer guesses. Its zero value is ready.
type Guesser struct {
	search *Search // nil until the player has given a name
}

// Start implements Dialogue.
func (g *Guesser) Start() Step { return Step{Prompt: Prompt{Text: "Hello, what is your name? "}} }

// Answer implements Dialogue.
func (g *Guesser) Answer(line string) Step {
	if g.search == nil {
		g.search = new(NewSearch(ModeGuesser, GuesserMax))
		name := cmp.Or(strings.TrimSpace(line), "friend")
		return Step{Text: fmt.Sprintf(guesserWelcome, name, GuesserMax), Prompt: g.search.question()}
	}
	step := g.search.answerLine(line)
	if g.search.Found {
		step.Text = "I win! Thanks for playing!\n"
	}
	return step
}

// Leave implements Dialogue.
func (g *Guesser) Leave() Step {
	if g.search == nil {
		return Step{Done: true}
	}
	return Step{Result: g.search.Result(), Done: true}
}
