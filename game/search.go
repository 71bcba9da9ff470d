package game

import "fmt"

// A search is the computer's hunt for a number that the player keeps in mind.
type search struct {
	mode Mode
	hunt Hunt
}

func newSearch(mode Mode, highest int) *search {
	return &search{mode, NewHunt(Span{1, highest}, 0)}
}

func (s *search) question() Prompt {
	return Prompt{Text: fmt.Sprintf("I guess %d. Is your number HIGHER, LOWER, or am I CORRECT? ", s.hunt.Left.Median())}
}

// answer takes one answer. The step is Done when the number is found, and then
// has no text, or when the answers leave no number.
func (s *search) answer(line string) Step {
	word, rest := NextWord(line)
	var hint Hint
	switch Fold(word) {
	case "h", "higher":
		hint = Higher
	case "l", "lower":
		hint = Lower
	case "c", "correct":
		hint = Correct
	default:
		return Step{Text: "Please answer HIGHER, LOWER or CORRECT (h, l or c), or quit to leave.\n", Prompt: s.question()}
	}
	guess := s.hunt.Left.Median()
	if left := s.hunt.Left.After(guess, hint); left.Size() == 0 {
		return Step{Text: s.contradiction(left), Rest: rest, Result: s.result(), Done: true}
	}
	s.hunt.note(guess, hint)
	if s.hunt.Found {
		return Step{Rest: rest, Result: s.result(), Done: true}
	}
	return Step{Prompt: s.question(), Rest: rest}
}

func (s *search) contradiction(left Span) string {
	const lead = "That cannot be: you said "
	switch span := s.hunt.Span; {
	case left.Low > span.High:
		return fmt.Sprintf(lead+"HIGHER than %d, but your number is at most %[1]d.\n", span.High)
	case left.High < span.Low:
		return fmt.Sprintf(lead+"LOWER than %d, but your number is at least %[1]d.\n", span.Low)
	default:
		return fmt.Sprintf(lead+"HIGHER than %d and LOWER than %d.\n", left.Low-1, left.High+1)
	}
}

// result gives an unfinished search a secret that fits every answer, so that
// its hints can be replayed.
func (s *search) result() *Result {
	s.hunt.Secret = s.hunt.Left.Low
	return resultOf(s.mode, s.hunt)
}
