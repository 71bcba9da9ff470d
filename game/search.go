package game

import "fmt"

// A Search is the computer's hunt for a number that the player keeps in mind.
// Its Secret is always a number that fits every answer, so a search is stored
// and replayed like any other game, and Search(result) goes on with it.
type Search Result

// NewSearch starts a search from 1 to highest.
func NewSearch(mode Mode, highest int) Search {
	return Search{Mode: mode, Hunt: NewHunt(Span{1, highest}, 1)}
}

// Next is the computer's next guess.
func (s *Search) Next() int { return s.Left.Median() }

// Answer takes the player's answer to Next. One that leaves no number is not
// counted as a guess, and ends the search as Contradicted.
func (s *Search) Answer(hint Hint) {
	if s.Left.After(s.Next(), hint).Size() == 0 {
		s.Contradicted = true
		return
	}
	s.note(s.Next(), hint)
	s.Secret = s.Left.Low
}

// Over reports whether the search takes no more answers.
func (s *Search) Over() bool { return s.Found || s.Contradicted }

// Result is the game to record, or nil before the first guess is counted.
func (s *Search) Result() *Result {
	if len(s.Guesses) == 0 {
		return nil
	}
	return new(Result(*s))
}

// Contradiction says why hint cannot be the answer to Next, without a line end.
func (s *Search) Contradiction(hint Hint) string {
	const lead = "That cannot be: you said "
	left := s.Left.After(s.Next(), hint)
	switch {
	case left.Low > s.Span.High:
		return fmt.Sprintf(lead+"HIGHER than %d, but your number is at most %[1]d.", s.Span.High)
	case left.High < s.Span.Low:
		return fmt.Sprintf(lead+"LOWER than %d, but your number is at least %[1]d.", s.Span.Low)
	default:
		return fmt.Sprintf(lead+"HIGHER than %d and LOWER than %d.", left.Low-1, left.High+1)
	}
}

// ParseHint reads an answer: higher, lower or correct, or its first letter.
func ParseHint(word string) (Hint, bool) {
	word = Fold(word)
	for _, hint := range []Hint{Higher, Lower, Correct} {
		if word == string(hint) || word == string(hint[:1]) {
			return hint, true
		}
	}
	return "", false
}

func (s *Search) question() Prompt {
	return Prompt{Text: fmt.Sprintf("I guess %d. Is your number HIGHER, LOWER, or am I CORRECT? ", s.Next())}
}

// answerLine takes one typed answer. The step is Done when the number is found,
// and then has no text, or when the answers leave no number.
func (s *Search) answerLine(line string) Step {
	word, rest := NextWord(line)
	hint, ok := ParseHint(word)
	if !ok {
		return Step{Text: "Please answer HIGHER, LOWER or CORRECT (h, l or c), or quit to leave.\n", Prompt: s.question()}
	}
	s.Answer(hint)
	step := Step{Hint: hint, Left: s.Left, Rest: rest}
	if !s.Over() {
		step.Prompt = s.question()
		return step
	}
	if s.Contradicted {
		step.Text = s.Contradiction(hint) + "\n"
	}
	step.Result, step.Done = s.Result(), true
	return step
}
