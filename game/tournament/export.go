package tournament

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"guess.example.org/guess/game"
)

// ExportFormat is the format of a room's export, which follows the version of its rules.
func (s Settings) ExportFormat() int { return max(s.Rules, 1) }

// An Export is a finished tournament, with all that it takes to recompute it.
// docs/export-format.md defines the format.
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
	// NamesDigest is empty in format 1.
	NamesDigest string `json:"names_digest,omitempty"`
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
	Twist  *game.Twist    `json:"twist,omitempty"`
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
	Guess  int32        `json:"guess"`
	Hint   ExportedHint `json:"hint"`
	Millis int32        `json:"ms"`
}

// An ExportedHint is a game.Hint in one byte, since an export has over a million.
type ExportedHint uint8

var exportedHints = []game.Hint{"", game.Higher, game.Lower, game.Correct}

// exportHint takes any other word for a missing hint.
func exportHint(hint game.Hint) ExportedHint {
	return ExportedHint(max(slices.Index(exportedHints, hint), 0))
}

// MarshalText implements encoding.TextMarshaler.
func (h ExportedHint) MarshalText() ([]byte, error) { return []byte(exportedHints[h]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *ExportedHint) UnmarshalText(text []byte) error {
	*h = exportHint(game.Hint(text))
	return nil
}

// An ExportedStanding is a row of the final standings.
type ExportedStanding struct {
	Rank           *int     `json:"rank"`
	Seat           int      `json:"seat"`
	Name           string   `json:"name"`
	Score          float64  `json:"score"`
	MillisPerGuess *float64 `json:"ms_per_guess"`
}

// A Report is the export of a finished tournament, less the plays. Those may run
// to many megabytes, so they are made a round at a time, when they are asked for.
type Report struct {
	Export
	state *State
}

// Report describes a finished tournament.
func (s *State) Report(code, host string, name func(PlayerID) string) Report {
	export := Export{
		Format: s.Settings.ExportFormat(), Code: code, Host: host, Settings: s.Settings,
		Seed: s.Seed, SeedHash: s.Seed.Hash(), Digest: s.digest(),
		Players: []ExportedPlayer{}, Actions: []ExportedAction{},
		Rounds: []ExportedRound{}, Standings: []ExportedStanding{},
	}
	for _, seat := range s.Seats {
		export.Players = append(export.Players, ExportedPlayer{seat.Number, name(seat.Player), seat.Kicked})
	}
	for _, action := range s.Actions {
		export.Actions = append(export.Actions, s.exportAction(action, name))
	}
	for i, round := range s.Rounds {
		export.Rounds = append(export.Rounds, ExportedRound{
			Round: i + 1, Low: round.Span.Low, High: round.Span.High, Twist: round.Twist,
			Void: round.Void, Millis: round.Length.Milliseconds(),
		})
	}
	for _, standing := range s.Standings(s.Round()) {
		export.Standings = append(export.Standings, standing.Export(name(standing.Seat.Player)))
	}
	export.NamesDigest = export.DigestOfNames()
	return Report{export, s}
}

// WriteJSON writes the whole export, on one line.
func (r Report) WriteJSON(w io.Writer) error {
	const noRounds = `"rounds":[]`
	frame := r.Export
	frame.Rounds = []ExportedRound{}
	text, err := json.Marshal(frame)
	if err != nil {
		return err
	}
	// Only the key itself can match, since quotes inside a string are escaped.
	inside := bytes.Index(text, []byte(noRounds)) + len(noRounds) - 1
	if _, err := w.Write(text[:inside]); err != nil {
		return err
	}
	separator := ""
	for i := range r.Rounds {
		round, err := json.Marshal(r.FullRound(i + 1))
		if err == nil {
			_, err = fmt.Fprintf(w, "%s%s", separator, round)
		}
		if err != nil {
			return err
		}
		separator = ","
	}
	_, err = w.Write(append(text[inside:], '\n'))
	return err
}

// FullRound is a round with its plays.
func (r Report) FullRound(number int) ExportedRound {
	round := r.Rounds[number-1]
	round.Plays = []ExportedPlay{}
	for _, seat := range r.state.Seats {
		play := seat.Play(number)
		if play == nil {
			continue
		}
		guesses := make([]ExportedGuess, play.Turns())
		for i, guess := range play.guesses {
			guesses[i] = ExportedGuess{guess.number, exportHint(game.HintFor(int(guess.number), int(play.secret))), guess.millis}
		}
		round.Plays = append(round.Plays, ExportedPlay{seat.Number, int(play.secret), guesses, r.state.Score(play).Guesses()})
	}
	return round
}

// RoundScore is a seat's score in a round, or nil if the seat made no guess in it
// or it is void.
func (r Report) RoundScore(seat, round int) *float64 {
	play := r.state.Seats[seat-1].Play(round)
	if play == nil || r.Rounds[round-1].Void {
		return nil
	}
	return new(r.state.Score(play).Guesses())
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
