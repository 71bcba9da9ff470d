package tournament

import "time"

// The refusals that callers tell apart or share.
const (
	ErrFinished  Refusal = "This tournament has finished."
	ErrKicked    Refusal = "The host has removed you from this tournament."
	ErrLocked    Refusal = "This room is locked: it takes no new players."
	ErrFull      Refusal = "This room is full."
	ErrSeatTaken Refusal = "Your seat was taken over from another connection."
	ErrPaused    Refusal = "The room is paused, so that was not counted."
	ErrNoRound   Refusal = "No round is open for you, so that was not counted."
	ErrOutOfTurn Refusal = "Your guess before it came through after all, so that was not counted."
	ErrNoSeat    Refusal = "That player has no seat in this room."
	ErrTicket    Refusal = "That code does not open this seat."

	errNotStarted Refusal = "The tournament has not started yet."
)

// Check says why the event would change nothing as things stand, or returns nil.
func (s *State) Check(e Event) error {
	if s.Phase == Finished {
		return ErrFinished
	}
	seat := s.seatOf[e.Player]
	switch e.Kind {
	case Beat, Outage:
		return nil
	case Sit:
		return s.checkSit(seat, e)
	case Leave, Away:
		return s.CheckHolder(e.Player, e.Holder)
	case Guess:
		return s.checkGuess(seat, e)
	case End:
		return nil
	}
	if len(s.Actions) >= MaxActions && !s.Settings.firstRules() {
		return Refusal("This room has had too many commands. It can only be ended.")
	}
	switch e.Kind {
	case Kick, Reseat:
		return unless(seat != nil && !seat.Kicked, ErrNoSeat)
	case Start:
		if s.Phase != Lobby {
			return Refusal("The tournament has already started.")
		}
		return unless(s.seated > 0, "Nobody has joined yet.")
	case Lock:
		return unless(!s.Locked, "The room is already locked.")
	case Unlock:
		return unless(s.Locked, "The room is not locked.")
	}
	return s.checkUnderWay(e)
}

func (s *State) checkUnderWay(e Event) error {
	if s.Phase == Lobby {
		return errNotStarted
	}
	switch e.Kind {
	case Pause:
		return unless(!s.Paused, "The room is already paused.")
	case Resume:
		return unless(s.Paused, "The room is not paused.")
	case Next:
		return nil
	case Extend:
		if e.Number < 1 || e.Number > MaxSeconds || s.Left()+seconds(e.Number) > 2*MaxSeconds*time.Second {
			return refusef("Extend by 1 to %d seconds, up to two hours in all.", MaxSeconds)
		}
		return nil
	case Void:
		if e.Number < 1 || e.Number > s.Round() {
			return Refusal("Only a round that has begun can be voided.")
		}
		return unless(!s.Rounds[e.Number-1].Void, "That round is already void.")
	}
	return Refusal("The rules know no such event.")
}

func (s *State) checkSit(seat *Seat, e Event) error {
	switch {
	case seat != nil && seat.Kicked:
		return ErrKicked
	case e.Ticket != "":
		return unless(seat != nil && seat.Ticket == e.Ticket, ErrTicket)
	case seat != nil:
		return s.CheckHolder(e.Player, e.Replaces)
	}
	return s.CheckVacancy()
}

// CheckVacancy says why a new player cannot join, or returns nil.
func (s *State) CheckVacancy() error {
	switch {
	case s.Phase == Finished:
		return ErrFinished
	case s.Locked:
		return ErrLocked
	}
	return unless(len(s.Seats) < MaxSeats, ErrFull)
}

// CheckHolder says why a session does not hold a player's seat, or returns nil.
func (s *State) CheckHolder(player PlayerID, holder string) error {
	seat := s.seatOf[player]
	switch {
	case seat == nil:
		return ErrNoSeat
	case seat.Kicked:
		return ErrKicked
	}
	return unless(seat.Holder == holder, ErrSeatTaken)
}

func (s *State) checkGuess(seat *Seat, e Event) error {
	if err := s.CheckHolder(e.Player, e.Holder); err != nil {
		return err
	}
	play := seat.Play(s.Round())
	switch {
	case s.Phase != Playing || e.Round != s.Round() || play.Done():
		return ErrNoRound
	case s.Paused:
		return ErrPaused
	case e.Turn != play.Turns()+1:
		return ErrOutOfTurn
	case s.Settings.firstRules():
		return nil
	}
	return s.CheckRange(e.Round, e.Number)
}

// CheckRange refuses a number outside the range of a round. Call it before a guess
// is stored: rooms with the first rules count every guess that is in their events.
func (s *State) CheckRange(round, guess int) error {
	if round < 1 || round > s.Round() {
		return ErrNoRound
	}
	if span := s.Rounds[round-1].Span; !span.Holds(guess) {
		return refusef("Not counted: the number is between %d and %d.", span.Low, span.High)
	}
	return nil
}

func unless(ok bool, refusal Refusal) error {
	if ok {
		return nil
	}
	return refusal
}
