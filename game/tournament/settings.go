package tournament

import (
	"fmt"
	"unicode/utf8"

	"guess.example.org/guess/game"
)

// Scoring is what a round's score counts.
type Scoring string

// The ways to score.
const (
	BySkill   Scoring = "skill"
	ByGuesses Scoring = "guesses"
)

// The limits of a room.
const (
	MaxSeats   = 2000
	MaxRounds  = 100
	MaxSeconds = 3600
	MaxBreak   = 600
	MaxTitle   = 60
)

// Settings are what a host chooses.
type Settings struct {
	Title   string  `json:"title"`
	Rounds  int     `json:"rounds"`
	Seconds int     `json:"seconds"`
	Break   int     `json:"break"`
	Scoring Scoring `json:"scoring"`
}

// Defaults are the settings of a host who chooses none.
var Defaults = Settings{Title: "Guess tournament", Rounds: 10, Seconds: 60, Break: 5, Scoring: BySkill}

// Check names the first setting that is out of bounds.
func (s Settings) Check() error {
	switch {
	case utf8.RuneCountInString(s.Title) > MaxTitle:
		return refusef("A title has at most %d characters.", MaxTitle)
	case s.Rounds < 1 || s.Rounds > MaxRounds:
		return refusef("A tournament has 1 to %d rounds.", MaxRounds)
	case s.Seconds < 1 || s.Seconds > MaxSeconds:
		return refusef("A round lasts 1 to %d seconds.", MaxSeconds)
	case s.Break < 0 || s.Break > MaxBreak:
		return refusef("A break lasts 0 to %d seconds.", MaxBreak)
	case s.Scoring != BySkill && s.Scoring != ByGuesses:
		return Refusal("Scoring is by skill or by guesses.")
	}
	return nil
}

// worst is the most that a round can score.
func (s Scoring) worst() game.Waste {
	if s == ByGuesses {
		return 15 * game.OneGuess
	}
	return 3 * game.OneGuess
}

// A Refusal says why the rules do not allow something, in words for a player.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, limit int) error { return Refusal(fmt.Sprintf(format, limit)) }
