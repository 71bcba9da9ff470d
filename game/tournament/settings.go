package tournament

import (
	"cmp"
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

// Twists says whether the rounds after the first have a twist.
type Twists string

// The choices of twists.
const (
	Mixed    Twists = "mixed"
	NoTwists Twists = "off"
)

// CurrentRules is the version of the rules that new rooms get. A room keeps its
// version for good, so that its events always replay to the same standings.
const CurrentRules = 2

// The limits of a room.
const (
	MaxSeats   = 2000
	MaxRounds  = 100
	MaxSeconds = 3600
	MaxBreak   = 600
	MaxTitle   = 60
	MaxActions = 20_000
)

// Settings are what a host chooses.
type Settings struct {
	Title   string  `json:"title"`
	Rounds  int     `json:"rounds"`
	Seconds int     `json:"seconds"`
	Break   int     `json:"break"`
	Scoring Scoring `json:"scoring"`
	Twists  Twists  `json:"twists,omitempty"`
	// Rules is the version of the rules. Rooms of the first version have none.
	Rules int `json:"rules,omitempty"`
}

// Defaults are the settings of a host who chooses none.
var Defaults = Settings{Title: "Guess tournament", Rounds: 10, Seconds: 60, Break: 5, Scoring: BySkill, Twists: Mixed, Rules: CurrentRules}

// ForNewRoom fills in what a host's choices imply. A twist is about cost, which
// the count of guesses does not measure.
func (s Settings) ForNewRoom() Settings {
	s.Rules, s.Twists = CurrentRules, cmp.Or(s.Twists, Mixed)
	if s.Scoring == ByGuesses && s.Twists == Mixed {
		s.Twists = NoTwists
	}
	return s
}

// firstRules reports whether the room has the rules of version 1: no twists, and
// a round waits for every seat.
func (s Settings) firstRules() bool { return s.Rules == 0 }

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
	case s.firstRules() && s.Twists == "":
	case s.Rules != CurrentRules:
		return refusef("This program does not know version %d of the rules.", s.Rules)
	case s.Twists != Mixed && s.Twists != NoTwists:
		return Refusal("Twists are mixed or off.")
	}
	return nil
}

// Worst is the most that a round can score.
func (s Scoring) Worst() game.Waste {
	if s == ByGuesses {
		return 15 * game.OneGuess
	}
	return 3 * game.OneGuess
}

// A Refusal says why the rules do not allow something, in words for a player.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }
