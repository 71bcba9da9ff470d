package tournament

import "time"

const (
	// Heartbeat is the longest that a running room goes without storing an event.
	Heartbeat = time.Second
	// Unserved is the silence after which a running room is paused.
	Unserved = 5 * time.Second
	// stalled is a silence that only failing storage or a dying node explains.
	// Nobody could guess in it, so it is not taken off the clock.
	stalled = Heartbeat * 3 / 2
	// firstCountdown replaces a longer break before round 1.
	firstCountdown = 5 * time.Second
)

// Apply moves the clock to the event's time, and then carries the event out.
// One that the rules refuse has no effect but on the clock, so events may be
// stored first and judged after.
func (s *State) Apply(e Event) error {
	if s.Phase == Finished { // and so safe to read without a lock
		return ErrFinished
	}
	s.advance(e)
	if err := s.Check(e); err != nil {
		return err
	}
	seat := s.seatOf[e.Player]
	switch e.Kind {
	case Beat, Outage:
	case Sit:
		s.sit(seat, e)
	case Leave:
		seat.Holder, seat.Connected = "", false
	case Away:
		s.away(seat, e.Since)
	case Guess:
		s.markPresent(seat)
		if s.addGuess(seat, e.Number, s.elapsed).Done() {
			s.done++
			s.waiting--
		}
	default:
		s.control(seat, e)
	}
	if s.Phase == Playing && s.done > 0 && s.waiting == 0 {
		s.nextPhase()
	}
	return nil
}

func (s *State) advance(e Event) {
	last := s.At
	// Nodes' clocks differ by a hair, which must not count twice. A clock that
	// has been set back is followed, or the room would stand until it caught up.
	if e.At > last || last-e.At > Heartbeat.Milliseconds() {
		s.At = e.At
	}
	silence := time.Duration(s.At-last) * time.Millisecond
	switch {
	case !s.Running():
	case e.Kind == Outage || silence >= Unserved:
		s.Paused = true
		s.Actions = append(s.Actions, Action{Event: Event{Kind: Outage, At: last}, DuringRound: s.Round()})
	case 0 < silence && silence <= stalled:
		s.elapsed = min(s.elapsed+silence, s.length)
		if s.Left() == 0 {
			s.nextPhase()
		}
	}
}

func (s *State) sit(seat *Seat, e Event) {
	if seat == nil {
		seat = s.addSeat(e.Player)
	}
	sameDevice := e.Device != "" && e.Device == seat.Device
	seat.Borrowed = e.Ticket != "" || (seat.Borrowed && sameDevice)
	seat.Holder, seat.Device, seat.Ticket = e.Holder, e.Device, ""
	seat.Connected = e.Holder != ""
	s.markPresent(seat)
}

// away also stops the open round from waiting for a holder that was gone before
// it began. It takes some seconds to notice that a node has died.
func (s *State) away(seat *Seat, since int64) {
	seat.Connected = false
	if !s.WaitsFor(seat) || seat.Play(s.Round()) != nil || s.Settings.firstRules() {
		return
	}
	if since != 0 && since < s.Rounds[s.Round()-1].beganAt {
		seat.presentIn = 0
		s.waiting--
	}
}

// markPresent has the open round, if any, wait for the seat.
func (s *State) markPresent(seat *Seat) {
	if s.Phase == Playing && seat.presentIn != s.Round() {
		seat.presentIn = s.Round()
		s.waiting++
	}
}

func (s *State) control(seat *Seat, e Event) {
	cutShort := (e.Kind == Next && s.Phase == Playing) || (e.Kind == End && s.Phase != Lobby)
	s.Actions = append(s.Actions, Action{Event: e, DuringRound: s.Round(), CutShort: cutShort})
	if cutShort && s.Phase == Playing {
		s.Rounds[s.Round()-1].CutShort = true
	}
	switch e.Kind {
	case Start:
		s.beginBreak(min(seconds(s.Settings.Break), firstCountdown))
	case Pause, Resume:
		s.Paused = e.Kind == Pause
	case Lock, Unlock:
		s.Locked = e.Kind == Lock
	case Next:
		s.nextPhase()
	case Extend:
		s.length += seconds(e.Number)
	case Void:
		s.Rounds[e.Number-1].Void = true
		if s.Phase == Playing && e.Number == s.Round() {
			s.nextPhase()
		}
	case Kick:
		s.kick(seat)
	case Reseat:
		seat.Ticket = e.Ticket
	case End:
		s.closeRound()
		s.finish()
	default:
	}
}

func (s *State) kick(seat *Seat) {
	if s.WaitsFor(seat) {
		s.waiting--
	}
	seat.Kicked, seat.Holder, seat.Connected = true, "", false
	s.seated--
	if seat.Play(s.Round()).Done() {
		s.done--
	}
}

func (s *State) nextPhase() {
	s.closeRound()
	switch {
	case s.Phase == Break:
		s.beginRound()
	case s.Round() == s.Settings.Rounds:
		s.finish()
	default:
		s.beginBreak(seconds(s.Settings.Break))
	}
}

func (s *State) beginBreak(length time.Duration) {
	s.Phase, s.elapsed, s.length = Break, 0, length
	if length == 0 {
		s.beginRound()
	}
}

func (s *State) beginRound() {
	puzzle := s.Seed.Puzzle(s.Round()+1, s.Settings.Twists)
	s.Rounds = append(s.Rounds, Round{Puzzle: puzzle, par: puzzle.Par(), beganAt: s.At})
	s.Phase, s.elapsed, s.length = Playing, 0, seconds(s.Settings.Seconds)
	s.done, s.waiting = 0, 0
	for _, seat := range s.Seats {
		if !seat.Kicked && (seat.Connected || s.Settings.firstRules()) {
			s.markPresent(seat)
		}
	}
}

func (s *State) closeRound() {
	if s.Phase == Playing {
		s.Rounds[s.Round()-1].Length = s.elapsed
	}
}

func (s *State) finish() { s.Phase, s.Paused, s.elapsed, s.length = Finished, false, 0, 0 }

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }
