// Package refusal is the error with which the hub turns a request down. Any
// other error is a failure, whose detail belongs in the log.
package refusal

import (
	"errors"
	"fmt"
)

// A Code tells an interface what kind of refusal it has, so that it can pick a
// status or add advice in its own terms.
type Code string

// The general codes.
const (
	Invalid   Code = "invalid"   // the input is malformed
	Forbidden Code = "forbidden" // this visitor may not
	Conflict  Code = "conflict"  // not as things stand
	Limit     Code = "limit"     // a limit or quota is reached
	// Unavailable means that storage or the server failed, and nothing changed.
	Unavailable Code = "unavailable"
	// Unconfirmed means that the change may or may not have been stored.
	Unconfirmed Code = "unconfirmed"
)

// The codes for which an interface has particular advice.
const (
	Banned       Code = "banned"
	Guest        Code = "guest"
	LastKey      Code = "last_key"
	NameTaken    Code = "name_taken"
	NoSuchBan    Code = "no_such_ban"
	NoSuchGroup  Code = "no_such_group"
	NoSuchKey    Code = "no_such_key"
	NoSuchPlayer Code = "no_such_player"
	NoSuchRoom   Code = "no_such_room"
	SeatInUse    Code = "seat_in_use"
	TooManyRooms Code = "too_many_rooms"
	WrongCode    Code = "wrong_code"
)

// An Error is a code and a sentence that is safe to show in any interface.
type Error struct {
	Code Code
	Text string
}

func (e Error) Error() string { return e.Text }

// New returns a refusal whose text is formatted as by fmt.Sprintf.
func New(code Code, format string, args ...any) Error {
	return Error{code, fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of a refusal, or "" for any other error.
func CodeOf(err error) Code {
	refused, _ := errors.AsType[Error](err)
	return refused.Code
}
