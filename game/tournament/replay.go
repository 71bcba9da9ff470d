package tournament

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Replay builds the state that an export's seed, guesses and actions lead to, and
// ignores all that it claims to follow from them. Seat numbers stand in for players.
func Replay(export Export) (*State, error) {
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
	return min(most*1000, math.MaxInt32)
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
		var last int32
		for i, guess := range play.Guesses {
			if seat.Play(s.Round()).Done() {
				return fmt.Errorf("seat %d: guess %d comes after the seed's secret was found", play.Seat, i+1)
			}
			if guess.Millis < last || int64(guess.Millis) > round.Millis {
				return fmt.Errorf("seat %d: guess %d has an impossible time", play.Seat, i+1)
			}
			if !s.Settings.firstRules() && s.CheckRange(s.Round(), int(guess.Guess)) != nil {
				return fmt.Errorf("seat %d: guess %d is outside the round's range", play.Seat, i+1)
			}
			last = guess.Millis
			s.addGuess(seat, int(guess.Guess), time.Duration(last)*time.Millisecond)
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
