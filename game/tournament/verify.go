package tournament

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// Verify reads an export and recomputes it from its seed, guesses and actions.
// The error names the first thing that does not hold.
func Verify(text []byte) (Export, error) {
	claimed, err := readExport(text)
	if err != nil {
		return claimed, err
	}
	if hash := claimed.Seed.Hash(); hash != claimed.SeedHash {
		return claimed, fmt.Errorf("the seed hashes to %s, not to seed_hash", hash)
	}
	state, err := replay(claimed)
	if err != nil {
		return claimed, err
	}
	recomputed := state.Export(claimed.Code, claimed.Host, func(seat PlayerID) string { return claimed.Players[seat-1].Name })
	recomputed.Actions = claimed.Actions // they are given, not computed
	return claimed, firstDifference(reflect.ValueOf(claimed), reflect.ValueOf(recomputed))
}

// replay builds the state that an export describes. Seat numbers stand in for players.
func replay(export Export) (*State, error) {
	if err := export.Settings.Check(); err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	if len(export.Rounds) > export.Settings.Rounds || len(export.Players) > MaxSeats {
		return nil, errors.New("there are more rounds or players than the room allowed")
	}
	s := New(export.Settings, export.Seed)
	for i := range export.Players {
		s.addSeat(PlayerID(i + 1))
	}
	for i, round := range export.Rounds {
		if round.Millis < 0 || round.Millis > export.mostMillis(i+1) {
			return nil, fmt.Errorf("round %d has an impossible length", i+1)
		}
		if err := s.replayRound(round); err != nil {
			return nil, fmt.Errorf("round %d: %w", s.Round(), err)
		}
	}
	for i, action := range export.Actions {
		if err := s.replayAction(action); err != nil {
			return nil, fmt.Errorf("actions[%d]: %w", i, err)
		}
	}
	if len(export.Rounds) < export.Settings.Rounds && !endedEarly(export.Actions) {
		return nil, errors.New("rounds are missing, and no action ended the tournament")
	}
	s.finish()
	return s, nil
}

// mostMillis is the longest that a round can have run.
func (e Export) mostMillis(round int) int64 {
	most := int64(e.Settings.Seconds)
	for _, action := range e.Actions {
		if action.Action == Extend && action.Round == round {
			most += int64(action.Number)
		}
	}
	return most * 1000
}

func endedEarly(actions []ExportedAction) bool {
	return len(actions) > 0 && actions[len(actions)-1].Action == End
}

func (s *State) replayRound(round ExportedRound) error {
	s.beginRound()
	s.elapsed = time.Duration(round.Millis) * time.Millisecond
	s.closeRound()
	for _, play := range round.Plays {
		seat := s.seatOf[PlayerID(play.Seat)]
		if seat == nil {
			return fmt.Errorf("there is no seat %d", play.Seat)
		}
		var last int64
		for i, guess := range play.Guesses {
			if seat.Play(s.Round()).Done() {
				return fmt.Errorf("seat %d: guess %d comes after the seed's secret was found", play.Seat, i+1)
			}
			if guess.Millis < last || guess.Millis > round.Millis {
				return fmt.Errorf("seat %d: guess %d has an impossible time", play.Seat, i+1)
			}
			last = guess.Millis
			s.addGuess(seat, guess.Guess, time.Duration(last)*time.Millisecond)
		}
	}
	return nil
}

func (s *State) replayAction(action ExportedAction) error {
	event := Event{Kind: action.Action, By: PlayerID(action.BySeat), Player: PlayerID(action.Seat), Number: action.Number}
	seat := s.seatOf[event.Player]
	switch {
	case event.By != 0 && s.seatOf[event.By] == nil, seat == nil && (event.Player != 0 || event.Kind == Kick):
		return errors.New("it names a seat that does not exist")
	case action.Round < 0 || action.Round > s.Round():
		return errors.New("it comes in a round that did not begin")
	case action.Action == Kick:
		seat.Kicked = true
	case action.Action == Void && (action.Number < 1 || action.Number > s.Round()):
		return errors.New("it voids a round that did not begin")
	case action.Action == Void:
		s.Rounds[action.Number-1].Void = true
	}
	s.Actions = append(s.Actions, Action{Event: event, CutShort: action.CutShort})
	return nil
}

// A difference is a place where an export and its recomputation part ways.
type difference struct{ path, claimed, recomputed string }

func (d *difference) Error() string {
	return fmt.Sprintf("%s is %s, but should be %s", strings.TrimPrefix(d.path, "."), d.claimed, d.recomputed)
}

func firstDifference(claimed, recomputed reflect.Value) error {
	if d := differ(claimed, recomputed); d != nil {
		return d
	}
	return nil
}

// differ walks both in the order of the file, so a cause comes before its effects.
func differ(claimed, recomputed reflect.Value) *difference {
	switch {
	case claimed.Kind() == reflect.Slice:
		for i := range min(claimed.Len(), recomputed.Len()) {
			if d := differ(claimed.Index(i), recomputed.Index(i)); d != nil {
				d.path = fmt.Sprintf("[%d]%s", i, d.path)
				return d
			}
		}
		if claimed.Len() != recomputed.Len() {
			return &difference{"", fmt.Sprintf("%d long", claimed.Len()), fmt.Sprintf("%d long", recomputed.Len())}
		}
	case claimed.Kind() == reflect.Struct && claimed.Type() != reflect.TypeFor[time.Time]():
		for i := range claimed.NumField() {
			if d := differ(claimed.Field(i), recomputed.Field(i)); d != nil {
				name, _, _ := strings.Cut(claimed.Type().Field(i).Tag.Get("json"), ",")
				d.path = "." + name + d.path
				return d
			}
		}
	case !claimed.Equal(recomputed) && show(claimed) != show(recomputed):
		return &difference{"", show(claimed), show(recomputed)}
	}
	return nil
}

func show(value reflect.Value) string {
	if value = reflect.Indirect(value); !value.IsValid() {
		return "null"
	}
	return fmt.Sprintf("%#v", value)
}
