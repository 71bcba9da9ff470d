package room

import (
	"errors"
	"fmt"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

// A follower tells the story of a room in plain lines, to a player or a watcher.
// At each wake it compares the room with what it has told, and tells the rest,
// so one that has lagged, or has just come back, needs no other path.
type follower struct {
	env    *command.Env
	term   *terminal.Terminal
	room   *hub.Room
	seat   *rooms.Seat // nil for a watcher
	isHost bool
	// noting is set while a new passcode is on the screen, which arrivals would scroll away.
	noting bool
	// wayBack tells a player how to get their seat again.
	wayBack string

	arrivals, actions int
	closed            int       // the last round whose results were shown
	opened            int       // the last round that was opened
	hunt              game.Hunt // as far as it was shown
	playing           bool
	countdown         int // the last count of seconds shown in this round or break

	standing         console.Prompt
	asked            bool // a prompt stands, unanswered
	guessUnconfirmed bool // a guess met failing storage, and may be stored for all that
}

func newFollower(env *command.Env, room *hub.Room, seat *rooms.Seat) *follower {
	return &follower{env: env, term: env.Term, room: room, seat: seat, isHost: room.IsHost(), wayBack: "join " + room.Code + " brings you back"}
}

func (f *follower) follow() error {
	f.welcome()
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for line := ""; ; {
		status, round := f.room.Status(), f.opened
		if err := f.lost(); err != nil {
			f.say("")
			return err
		}
		f.catchUp(status)
		if status.Phase == tournament.Finished {
			return f.finish(status)
		}
		f.ask()
		var err error
		if line == "" || !f.playing || f.opened != round {
			timer.Reset(f.untilCountdown(status))
			line, err = f.term.ReadLine(console.Wake{Signal: status.ForPlayers, Timer: timer.C, Outlast: outlastsInput(f.env, f.seat)})
		}
		switch {
		case errors.Is(err, console.ErrWoken):
		case err != nil || terminal.IsQuit(line) || f.term.Ending() != nil:
			f.term.EndLine()
			return nil
		default:
			line = f.handleLine(line)
		}
	}
}

// lost says why the room cannot be followed any further, or returns nil.
func (f *follower) lost() error {
	if f.seat == nil {
		return f.room.Err()
	}
	return f.seat.Lost()
}

// outlastsInput keeps a script's watch going, although it sends no input.
func outlastsInput(env *command.Env, seat *rooms.Seat) bool { return seat == nil && env.Alone }

func (f *follower) welcome() {
	status := f.room.Status()
	f.actions, f.closed = status.Actions, max(status.Closed-1, 0)
	if status.Phase == tournament.Finished {
		return
	}
	text := "Room " + status.Code + ", hosted by " + status.Host + ".\n" + view.Rules(status.Settings) + "\n"
	if f.seat == nil {
		text += seedHashText(status) + "\n" + invitationText(f.env.Invitation, status)
	} else {
		text += view.Scoring(status.Settings) + "\nFor more, type: help waste\n\n" +
			"You play as " + f.seat.Name() + ".\nTo leave, type quit; " + f.wayBack + ".\n"
	}
	if f.seat != nil && f.env.Visitor.KnownByKey() && !f.isHost {
		text += "Not you? If others share your SSH key, connect as the user guest instead.\n"
	}
	if f.isHost {
		text += hostHint + "\n"
	}
	if f.isHost && f.seat != nil {
		text += "If you cut short, void, kick or reseat, you play on unranked.\n"
	}
	if status.Phase == tournament.Lobby {
		text += "Waiting for the host to start.\n"
	} else if status.Paused && (status.Phase == tournament.Break || f.seat == nil) {
		text += pausedText(status)
	}
	f.term.Print("\n" + f.term.Bold(status.Settings.Title) + "\n" + wrap(f.term, text))
}

const hostHint = "You are the host: type start, pause, resume, next or end. For more: help"

// say prints the room's own output, in place of any standing prompt.
func (f *follower) say(text string) {
	if f.asked {
		f.term.Retract()
		f.asked = false
	}
	f.term.Print(text)
}

func (f *follower) ask() {
	prompt := console.Prompt{Open: true, Patient: true}
	if f.playing {
		prompt.Text, prompt.Open = game.GuessPrompt.Text, false
	} else if f.isHost && !outlastsInput(f.env, f.seat) {
		prompt.Text = "host> "
	}
	if !f.asked || prompt != f.standing {
		f.say("")
		f.term.PromptFor(prompt, f.playing)
		f.asked, f.standing = true, prompt
	}
}

func (f *follower) catchUp(status rooms.Status) {
	f.showHints()
	if status.Phase == tournament.Lobby && status.Arrivals > f.arrivals && !f.noting {
		f.say(f.arrivalsText(status))
	}
	for _, action := range f.room.Actions(f.actions, status.Actions) {
		f.announce(action, status)
	}
	f.arrivals, f.actions = status.Arrivals, status.Actions
	if status.Closed > f.closed {
		f.closeRound(status)
	}
	if status.Round > max(f.opened, status.Closed) {
		f.openRound(status)
	}
	f.countDown(status)
}

// announce tells of an action, and of the time left if that has changed.
func (f *follower) announce(action rooms.Action, status rooms.Status) {
	text := view.Action(action)
	if action.Kind == tournament.Resume || action.Kind == tournament.Extend {
		f.countdown = 0
		if status.Phase == tournament.Playing && status.SecondsLeft() > f.nextCountdown(status) {
			text += " " + view.TimeLeft(status) + "."
		}
	}
	f.term.Notice(text)
}

func (f *follower) arrivalsText(status rooms.Status) string {
	names := f.room.Arrivals(f.arrivals, status.Arrivals)
	if len(names) == 0 {
		return ""
	}
	return wrap(f.term, fmt.Sprintf("Arrived: %s (%d here)\n", view.Names(names, 3), status.Seated))
}

// handleLine takes a guess or a command, and returns the words left over.
func (f *follower) handleLine(line string) (rest string) {
	f.term.Pace()
	f.asked, f.noting = false, false
	word, rest := game.NextWord(line)
	guess, isNumber := game.ParseNumber(word)
	switch {
	case word == "":
	case isNumber && f.playing:
		err := f.seat.Guess(f.opened, len(f.hunt.Guesses)+1, guess)
		f.guessUnconfirmed = err != nil && (f.guessUnconfirmed || errors.Is(err, rooms.ErrStalled))
		if err == nil {
			return rest
		}
		f.env.Notify(err)
	case isRoomCommand(word):
		runInside(f.env, f.room, line)
	case f.playing:
		f.term.Print(game.NotANumber)
	case f.seat != nil:
		f.term.Notice("No round is open for you just now, so that was no guess.")
	default:
		f.term.Notice(watchHint)
	}
	return ""
}
