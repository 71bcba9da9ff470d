package tournament

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"time"

	"guess.example.org/guess/game"
)

// ExportFormat is the version of Export that this program writes.
const ExportFormat = 1

// An Export is a finished tournament, with all that it takes to recompute it.
// docs/tournaments.md defines the format.
type Export struct {
	Format    int                `json:"format"`
	Code      string             `json:"code"`
	Host      string             `json:"host"`
	Settings  Settings           `json:"settings"`
	Seed      Seed               `json:"seed"`
	SeedHash  string             `json:"seed_hash"`
	Players   []ExportedPlayer   `json:"players"`
	Actions   []ExportedAction   `json:"actions"`
	Rounds    []ExportedRound    `json:"rounds"`
	Standings []ExportedStanding `json:"standings"`
	Digest    string             `json:"digest"`
}

// An ExportedPlayer is a seat.
type ExportedPlayer struct {
	Seat   int    `json:"seat"`
	Name   string `json:"name"`
	Kicked bool   `json:"kicked"`
}

// An ExportedAction is a host's command or an outage.
type ExportedAction struct {
	At       time.Time `json:"at"`
	Round    int       `json:"round"`
	Action   Kind      `json:"action"`
	By       string    `json:"by,omitempty"`
	BySeat   int       `json:"by_seat,omitempty"`
	Seat     int       `json:"seat,omitempty"`
	Number   int       `json:"number,omitempty"`
	CutShort bool      `json:"cut_short,omitempty"`
}

// An ExportedRound is a round that began.
type ExportedRound struct {
	Round  int            `json:"round"`
	Low    int            `json:"low"`
	High   int            `json:"high"`
	Void   bool           `json:"void"`
	Millis int64          `json:"ms"`
	Plays  []ExportedPlay `json:"plays"`
}

// An ExportedPlay is a seat's round, if it made a guess.
type ExportedPlay struct {
	Seat    int             `json:"seat"`
	Secret  int             `json:"secret"`
	Guesses []ExportedGuess `json:"guesses"`
	Score   float64         `json:"score"`
}

// An ExportedGuess is a guess, and when it came on the round's clock.
type ExportedGuess struct {
	Guess  int       `json:"guess"`
	Hint   game.Hint `json:"hint"`
	Millis int64     `json:"ms"`
}

// An ExportedStanding is a row of the final standings.
type ExportedStanding struct {
	Rank           *int     `json:"rank"`
	Seat           int      `json:"seat"`
	Name           string   `json:"name"`
	Score          float64  `json:"score"`
	MillisPerGuess *float64 `json:"ms_per_guess"`
}

// Export describes a finished tournament.
func (s *State) Export(code, host string, name func(PlayerID) string) Export {
	export := Export{
		Format: ExportFormat, Code: code, Host: host, Settings: s.Settings,
		Seed: s.Seed, SeedHash: s.Seed.Hash(), Digest: s.Digest(),
		Players: []ExportedPlayer{}, Actions: []ExportedAction{},
		Rounds: []ExportedRound{}, Standings: []ExportedStanding{},
	}
	for _, seat := range s.Seats {
		export.Players = append(export.Players, ExportedPlayer{seat.Number, name(seat.Player), seat.Kicked})
	}
	for _, action := range s.Actions {
		export.Actions = append(export.Actions, s.exportAction(action, name))
	}
	for i := range s.Rounds {
		export.Rounds = append(export.Rounds, s.exportRound(i+1))
	}
	for _, standing := range s.Standings(s.Round()) {
		export.Standings = append(export.Standings, standing.Export(name(standing.Seat.Player)))
	}
	return export
}

// Export gives the standing its public form.
func (a Standing) Export(name string) ExportedStanding {
	row := ExportedStanding{Seat: a.Seat.Number, Name: name, Score: a.Score.Guesses()}
	if a.Rank > 0 {
		row.Rank = new(a.Rank)
	}
	if a.Guesses > 0 {
		row.MillisPerGuess = new(math.Round(float64(a.Time.Microseconds())/float64(a.Guesses)) / 1000)
	}
	return row
}

func (s *State) exportAction(action Action, name func(PlayerID) string) ExportedAction {
	exported := ExportedAction{
		At: time.UnixMilli(action.At).UTC(), Round: action.DuringRound, Action: action.Kind,
		BySeat: s.seatNumber(action.By), Seat: s.seatNumber(action.Player),
		Number: action.Number, CutShort: action.CutShort,
	}
	if action.By != 0 {
		exported.By = name(action.By)
	}
	return exported
}

func (s *State) seatNumber(player PlayerID) int {
	if seat := s.seatOf[player]; seat != nil {
		return seat.Number
	}
	return 0
}

func (s *State) exportRound(number int) ExportedRound {
	round := s.Rounds[number-1]
	exported := ExportedRound{
		Round: number, Low: round.Span.Low, High: round.Span.High,
		Void: round.Void, Millis: round.Length.Milliseconds(), Plays: []ExportedPlay{},
	}
	for _, seat := range s.Seats {
		play := seat.Play(number)
		if play == nil {
			continue
		}
		guesses := make([]ExportedGuess, len(play.Guesses))
		for i, guess := range play.Guesses {
			guesses[i] = ExportedGuess{guess, play.Hint(guess), play.Times[i].Milliseconds()}
		}
		exported.Plays = append(exported.Plays, ExportedPlay{seat.Number, play.Secret, guesses, s.Score(play).Guesses()})
	}
	return exported
}

// Digest covers all that the standings follow from. Players see it at the podium,
// so nobody can later pass off another export that is consistent in itself.
// Names stay out of it, since they may change.
func (s *State) Digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "room %s %s %d\n", s.Seed, s.Settings.Scoring, len(s.Seats))
	for _, a := range s.Actions {
		fmt.Fprintf(hash, "%s %d %d %d %t\n", a.Kind, s.seatNumber(a.By), s.seatNumber(a.Player), a.Number, a.CutShort)
	}
	for i, round := range s.Rounds {
		fmt.Fprintf(hash, "round %d %d\n", i+1, round.Length.Milliseconds())
		for _, seat := range s.Seats {
			play := seat.Play(i + 1)
			for turn := range play.turns() {
				fmt.Fprintf(hash, "%d %d %d\n", seat.Number, play.Guesses[turn], play.Times[turn].Milliseconds())
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
