package hub

import (
	"errors"
	"fmt"

	"guess.example.org/guess/game/tournament"
)

// A Refusal is an error in words that are safe and useful to show a player. Any
// other error from the hub is a failure whose detail belongs in the log.
type Refusal = tournament.Refusal

// The refusals that callers tell apart.
const (
	ErrNameTaken     Refusal = "That name is taken."
	ErrNoSuchPlayer  Refusal = "There is no player of that name."
	ErrNoSuchRoom    Refusal = "There is no room with that code. Check it and try again."
	ErrWrongPasscode Refusal = "That is not the passcode."
	ErrSeatLive      Refusal = "That seat is in use on another connection."
	// ErrNoStorage is what to say in place of any error that is no Refusal.
	ErrNoStorage   Refusal = "The server cannot reach its storage just now. Please try again soon."
	ErrGuest       Refusal = "You are a guest. Take a name first: name YOURNAME"
	ErrNotSavedYet Refusal = "Your result is not saved yet: storage is failing. The server keeps trying."
)

const errPasscodeOnly Refusal = "This player has an SSH key, so a passcode only allows playing and looking."

var errSlowStorage = errors.New("the database does not answer")

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }
