// Package tournamenttest plays tournaments for tests, on a fake clock.
package tournamenttest

import (
	"bytes"
	"fmt"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
)

// Host is the player who gives the commands.
const Host tournament.PlayerID = 10_000

// A Failer is a test, also one of a property.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A Room is a State with a fake clock, and a server that keeps its heartbeat.
type Room struct {
	*tournament.State
	Now int64
	// OnEvent, if set, is given each event.
	OnEvent func(tournament.Event)
	t       Failer
}

// NewRoom seats players 1 to n.
func NewRoom(t Failer, settings tournament.Settings, seed tournament.Seed, n int) *Room {
	r := &Room{State: tournament.New(settings, seed), Now: 1_800_000_000_000, t: t}
	r.SeatPlayers(n)
	return r
}

// Started is a room of n players at the start of round 1, with breaks of 5 s.
func Started(t Failer, twists tournament.Twists, rounds, n int) *Room {
	settings := tournament.Defaults
	settings.Twists, settings.Rounds = twists, rounds
	r := NewRoom(t, settings, "seed", n)
	r.Command(tournament.Start, 0)
	r.Command(tournament.Next, 0)
	return r
}

// SeatPlayers seats players 1 to n, whose holder is called first.
func (r *Room) SeatPlayers(n int) {
	for i := range n {
		r.Do(tournament.Event{Kind: tournament.Sit, Player: tournament.PlayerID(i + 1), Holder: "first"})
	}
}

// Try applies an event now.
func (r *Room) Try(e tournament.Event) error {
	e.At = r.Now
	if r.OnEvent != nil {
		r.OnEvent(e)
	}
	return r.Apply(e)
}

// Do applies an event that the rules must allow.
func (r *Room) Do(e tournament.Event) {
	if err := r.Try(e); err != nil {
		r.t.Helper()
		r.t.Fatalf("%+v: %v", e, err)
	}
}

// Command gives a command as the host.
func (r *Room) Command(kind tournament.Kind, number int) {
	r.Do(tournament.Event{Kind: kind, By: Host, Number: number})
}

// Wait lets time pass.
func (r *Room) Wait(d time.Duration) {
	for ; d > 0 && r.Phase != tournament.Finished; d -= tournament.Heartbeat {
		r.Now += min(d, tournament.Heartbeat).Milliseconds()
		_ = r.Try(tournament.Event{Kind: tournament.Beat}) // the one that ends the last round is refused
	}
}

// GuessEvent is a player's next guess.
func (r *Room) GuessEvent(player tournament.PlayerID, guess int) tournament.Event {
	seat := r.Seat(player)
	return tournament.Event{
		Kind: tournament.Guess, Player: player, Holder: seat.Holder,
		Round: r.Round(), Turn: seat.Play(r.Round()).Turns() + 1, Number: guess,
	}
}

// Guess makes guesses for a player.
func (r *Room) Guess(player tournament.PlayerID, guesses ...int) {
	for _, guess := range guesses {
		r.Do(r.GuessEvent(player, guess))
	}
}

// HuntOf is a player's game in this round.
func (r *Room) HuntOf(player tournament.PlayerID) game.Hunt { return r.Hunt(r.Seat(player), r.Round()) }

// Play finishes a player's round with the guesses that choose picks.
func (r *Room) Play(player tournament.PlayerID, choose func(game.Hunt) int) {
	for round := r.Round(); !r.Seat(player).Play(round).Done(); {
		r.Guess(player, choose(r.HuntOf(player)))
	}
}

// Solve finishes a player's round perfectly, thinking before each guess.
func (r *Room) Solve(player tournament.PlayerID, thought time.Duration) {
	r.Play(player, func(hunt game.Hunt) int {
		r.Wait(thought)
		return hunt.Free().Median()
	})
}

// Halve picks the middle, whatever the twist.
func Halve(hunt game.Hunt) int { return hunt.Left.Median() }

// RunOut lets the clock end the round, if it is still open, and the break after it.
func (r *Room) RunOut() {
	if r.Phase == tournament.Playing {
		r.Wait(r.Left())
	}
	r.Wait(r.Left())
}

// StandingOf is a player's standing now.
func (r *Room) StandingOf(player tournament.PlayerID) (found tournament.Standing) {
	for _, standing := range r.Standings(r.Round()) {
		if standing.Seat.Player == player {
			found = standing
		}
	}
	return found
}

// Export is the finished tournament's JSON. Player 1 is called p1.
func (r *Room) Export() string {
	var text bytes.Buffer
	report := r.Report("KXPTR", "hana", func(player tournament.PlayerID) string { return fmt.Sprint("p", player) })
	if err := report.WriteJSON(&text); err != nil {
		r.t.Fatalf("%v", err)
	}
	return text.String()
}

// Want fails the test unless got is as wanted.
func Want[T comparable](t Failer, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}
