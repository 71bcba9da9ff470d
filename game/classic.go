package game

import (
	"fmt"
	"strconv"
	"strings"
)

// ClassicMax is the largest secret of the classic game.
const ClassicMax = 100

// Thinking opens a classic game, and a tournament round.
const Thinking = "I'm thinking of a number...\n"

// GuessPrompt asks for a guess in a classic game, and in a tournament round.
var GuessPrompt = Prompt{Text: "Your guess? ", Numeric: true}

const classicIntro = `This program allows you to play a guessing game.
I will think of a number between 1 and %d
and will allow you to guess until you get it.
For each guess, I will tell you whether the
right answer is higher or lower than your guess.
`

const classicResults = `
Overall results:
    total games   = %d
    total guesses = %d
    guesses/game  = %s
    max guesses   = %d
`

var outOfGuesses = fmt.Sprintf("That makes %d guesses, the most that a game allows. It ends here.\n", MaxGuesses)

// Classic is the Java assignment: a series of games, then the overall results.
type Classic struct {
	span    Span
	secrets Secrets
	hunt    Hunt
	series  series
}

// NewClassic returns a series with secrets from 1 to highest.
func NewClassic(highest int, secrets Secrets) *Classic {
	return &Classic{span: Span{1, highest}, secrets: secrets}
}

// Start implements Dialogue.
func (c *Classic) Start() Step {
	step := c.newGame()
	step.Text = fmt.Sprintf(classicIntro, c.span.High) + step.Text
	return step
}

// Answer implements Dialogue.
func (c *Classic) Answer(line string) Step {
	if c.hunt.Over() {
		return playAgain(line, c.newGame, c.Leave)
	}
	return withNumber(line, GuessPrompt, c.guess)
}

// Leave implements Dialogue.
func (c *Classic) Leave() Step {
	step := Step{Done: true}
	if !c.hunt.Over() {
		step.Result = resultOf(ModeClassic, c.hunt)
	}
	if s := c.series; s.games > 0 {
		step.Text = fmt.Sprintf(classicResults, s.games, s.guesses, javaDouble(s.mean()), s.most)
	}
	return step
}

func (c *Classic) newGame() Step {
	c.hunt = NewHunt(c.span, c.secrets(c.span))
	return Step{Text: "\n" + Thinking, Prompt: GuessPrompt}
}

func (c *Classic) guess(n int) Step {
	hint := c.hunt.Guess(n)
	step := Step{Text: ClassicReply(hint, len(c.hunt.Guesses)), Prompt: GuessPrompt, Hint: hint, Left: c.hunt.Left}
	if !c.hunt.Over() {
		return step
	}
	if c.hunt.Found {
		c.series.add(len(c.hunt.Guesses))
	}
	step.Text += "\n"
	step.Prompt, step.Result = againPrompt, resultOf(ModeClassic, c.hunt)
	return step
}

// ClassicReply is the classic game's answer to the count-th guess.
func ClassicReply(hint Hint, count int) string {
	switch {
	case hint == Correct:
		return "You got it right in " + strconv.Itoa(count) + " guesses\n"
	case count >= MaxGuesses:
		return outOfGuesses
	case hint == Higher:
		return "higher\n"
	default:
		return "lower\n"
	}
}

// A series counts the finished games of one dialogue.
type series struct{ games, guesses, most int }

func (s *series) add(guesses int) {
	s.games++
	s.guesses += guesses
	s.most = max(s.most, guesses)
}

func (s *series) mean() float64 { return float64(s.guesses) / float64(s.games) }

// javaDouble prints as Java does from 1 up to ten million, which covers any mean.
func javaDouble(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
