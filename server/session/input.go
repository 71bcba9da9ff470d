package session

import (
	"errors"
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
)

const errCancelled hub.Refusal = "Cancelled."

func (s *session) prompt(prompt console.Prompt, numeric bool) {
	if prompt.Text != "" {
		s.standing = prompt
	}
	if s.client.Page != nil {
		s.client.Page(PageState{Token: s.visitor.Token, Room: s.seatedIn, Numeric: numeric, Secret: prompt.Secret})
	}
	s.con.Prompt(prompt)
}

// readLine asks again after a line that is too long.
func (s *session) readLine(wake console.Wake) (string, error) {
	for {
		line, err := s.con.ReadLine(wake)
		if !errors.Is(err, console.ErrTooLong) {
			return line, err
		}
		s.refuseLongLine()
		s.con.Prompt(s.standing)
		s.pace()
	}
}

func (s *session) refuseLongLine() {
	s.Metrics.Refused("long_line")
	s.con.Error(fmt.Sprintf("That line is too long (over %d bytes), so it was dropped.", console.MaxLine))
}

// pace counts a word or a command, and waits if the client is over its rate.
func (s *session) pace() {
	if s.client.Pace == nil || s.client.Pace.Allow() {
		return
	}
	if !s.slowed {
		s.slowed = true
		s.Metrics.Refused("rate")
	}
	s.con.Flush()
	_ = s.client.Pace.Wait(s.con.Context()) // the next read meets any ending
}

// ask puts a question whose answer is a whole line. Quit, Ctrl-C and the end of
// input cancel it.
func (s *session) ask(prompt console.Prompt) (string, error) {
	s.prompt(prompt, false)
	line, err := s.readLine(console.Wake{})
	s.pace()
	s.con.EndLine()
	if line = strings.TrimSpace(line); err != nil || game.Fold(line) == "quit" {
		return "", errCancelled
	}
	return line, nil
}

// confirm fails with errCancelled unless the answer is yes.
func (s *session) confirm(question string) error {
	answer, err := s.ask(console.Prompt{Text: question + " [y/N] "})
	if answer = game.Fold(answer); err != nil || (answer != "y" && answer != "yes") {
		return errCancelled
	}
	return nil
}

// choose asks for one of two things, by number or by the start of its word, and
// reports whether it is the first. That is also what Enter means.
func (s *session) choose(first, second string) (bool, error) {
	for {
		answer, err := s.ask(console.Prompt{Text: fmt.Sprintf("Type %s or %s [%[1]s]: ", first, second)})
		switch answer = game.Fold(answer); {
		case err != nil:
			return false, err
		case answer == "1" || strings.HasPrefix(first, answer):
			return true, nil
		case answer == "2" || strings.HasPrefix(second, answer):
			return false, nil
		}
	}
}

func isQuit(line string) bool {
	word, _ := game.NextWord(line)
	return game.Fold(word) == "quit"
}
