// Package tournament holds the rules of a tournament. A State follows from its
// events alone, so any node that reads them arrives at the same standings.
package tournament

// PlayerID tells players apart. Names are not the rules' business.
type PlayerID int64

// Kind is the sort of an event.
type Kind string

// What the server and the players do.
const (
	// Beat only moves the clock.
	Beat Kind = "beat"
	// Outage pauses the room as of the event before it.
	Outage Kind = "outage"
	Sit    Kind = "sit"
	Leave  Kind = "leave"
	Guess  Kind = "guess"
	// Away says that a seat's holder seems to be gone, although it never left.
	Away Kind = "away"
)

// What a host does.
const (
	Start  Kind = "start"
	Pause  Kind = "pause"
	Resume Kind = "resume"
	Next   Kind = "next"
	Extend Kind = "extend"
	Void   Kind = "void"
	Kick   Kind = "kick"
	Lock   Kind = "lock"
	Unlock Kind = "unlock"
	Reseat Kind = "reseat"
	End    Kind = "end"
)

// An Event is one stored fact about a room. Its JSON is the stored form.
type Event struct {
	Kind Kind `json:"kind"`
	// At is in Unix milliseconds.
	At int64 `json:"at"`
	// By is who gave a host's command, and Player whose seat the event is about.
	By     PlayerID `json:"by,omitempty"`
	Player PlayerID `json:"player,omitempty"`
	// Number is the guess, the seconds of Extend or the round of Void.
	Number int `json:"number,omitempty"`
	// Round and Turn say which guess this is, so one stored twice counts once.
	Round int `json:"round,omitempty"`
	Turn  int `json:"turn,omitempty"`
	// Holder is the session that sits, leaves or guesses.
	Holder string `json:"holder,omitempty"`
	// Replaces is the holder that Sit expects to find, so of two sessions that
	// reach for an empty seat the second is refused.
	Replaces string `json:"replaces,omitempty"`
	// Since is when the holder that is Away was last heard of, if that is known.
	Since int64 `json:"since,omitempty"`
	// Device identifies the browser that sits.
	Device string `json:"device,omitempty"`
	// Ticket is the hash of the code that Reseat issues and Sit uses up.
	Ticket string `json:"ticket,omitempty"`
}

// An Action is a host's command or an outage, as announced and exported.
type Action struct {
	Event
	// DuringRound is the round that had begun last.
	DuringRound int
	// CutShort is set if the action ended a round or the tournament early.
	CutShort bool
}

// meddles reports whether the action could favour the one who took it.
func (a Action) meddles() bool {
	return a.CutShort || a.Kind == Void || a.Kind == Kick || a.Kind == Reseat
}
