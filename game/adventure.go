package game

import "fmt"

var (
	adventureMaxima = Span{2, 1_000_000_000}
	maximumPrompt   = Prompt{Text: "How high may your number be (2 to 1,000,000,000)? ", Numeric: true}
)

// Adventure is the guesser with a maximum of the player's choice, game after
// game. Its zero value is ready.
type Adventure struct {
	search  *Search // nil outside a game
	between bool
	series  series
}

// Start implements Dialogue.
func (a *Adventure) Start() Step {
	a.between = false
	return Step{Prompt: maximumPrompt}
}

// Answer implements Dialogue.
func (a *Adventure) Answer(line string) Step {
	switch {
	case a.between:
		return playAgain(line, a.Start, a.Leave)
	case a.search == nil:
		return withNumber(line, maximumPrompt, a.begin)
	}
	step := a.search.answerLine(line)
	if !step.Done {
		return step
	}
	if hunt := a.search.Hunt; hunt.Found {
		a.series.add(len(hunt.Guesses))
		step.Text = fmt.Sprintf("I win! I found it with guess number %d.\n", len(hunt.Guesses))
	}
	a.search, a.between = nil, true
	step.Text += "\n"
	step.Prompt, step.Done = againPrompt, false
	return step
}

// Leave implements Dialogue.
func (a *Adventure) Leave() Step {
	step := Step{Done: true}
	if a.search != nil {
		step.Result = a.search.Result()
	}
	if a.series.games > 0 {
		step.Text = fmt.Sprintf("\nNumbers found: %d. On average I needed %.2f guesses.\n", a.series.games, a.series.mean())
	}
	return step
}

func (a *Adventure) begin(highest int) Step {
	if !adventureMaxima.Holds(highest) {
		return Step{Text: "Please pick a maximum from 2 to 1,000,000,000, or quit to leave.\n", Prompt: maximumPrompt}
	}
	a.search = new(NewSearch(ModeAdventure, highest))
	return Step{
		Text:   fmt.Sprintf("Think of a number from 1 to %d. I will need at most %d guesses.\n", highest, a.search.Span.MostGuesses()),
		Prompt: a.search.question(),
	}
}
