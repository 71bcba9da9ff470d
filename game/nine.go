package game

import "fmt"

// NineMax is the largest secret of the nine game.
const NineMax = 9

var ninePrompt = Prompt{
	Text:    "Guess a secret integer in the range of 1 to 9 inclusively (-1 to terminate) ",
	Numeric: true,
}

// Nine is a single game from 1 to 9, which -1 ends.
type Nine struct{ hunt Hunt }

// NewNine returns a game with the next secret.
func NewNine(secrets Secrets) *Nine {
	span := Span{1, NineMax}
	return &Nine{NewHunt(span, secrets(span))}
}

// Start implements Dialogue.
func (g *Nine) Start() Step { return Step{Prompt: ninePrompt} }

// Answer implements Dialogue.
func (g *Nine) Answer(line string) Step { return withNumber(line, ninePrompt, g.guess) }

// Leave implements Dialogue.
func (g *Nine) Leave() Step { return g.end("") }

func (g *Nine) guess(n int) Step {
	if n == -1 {
		return g.Leave()
	}
	hint := g.hunt.Guess(n)
	step := g.reply(hint)
	step.Hint, step.Left = hint, g.hunt.Left
	return step
}

func (g *Nine) reply(hint Hint) Step {
	switch {
	case hint == Correct:
		return g.end(fmt.Sprintf("Congratulations! You are correct. Number of guesses = %d. Bye.\n", len(g.hunt.Guesses)))
	case g.hunt.Over():
		return g.end(outOfGuesses)
	case hint == Higher:
		return Step{Text: "The secret number is larger than your guessed number. Please retry.\n", Prompt: ninePrompt}
	default:
		return Step{Text: "The secret number is smaller than your guessed number. Please retry.\n", Prompt: ninePrompt}
	}
}

func (g *Nine) end(text string) Step {
	return Step{Text: text, Result: resultOf(ModeNine, g.hunt), Done: true}
}
