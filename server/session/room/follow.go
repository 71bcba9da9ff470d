package room

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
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

	arrivals, actions int
	closed            int // the last round whose results were shown
	opened            int // the last round that was opened
	turns             int // the hints shown in it
	playing           bool
	countdown         int // the last count of seconds shown in this round or break

	standing         console.Prompt
	asked            bool // a prompt stands, unanswered
	guessUnconfirmed bool // a guess met failing storage, and may be stored for all that
}

func follow(env *command.Env, room *hub.Room, seat *rooms.Seat) error {
	f := &follower{env: env, term: env.Term, room: room, seat: seat, isHost: room.IsHost()}
	f.welcome()
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for line := ""; ; {
		status, round := room.Status(), f.opened
		if seat != nil {
			if err := seat.Lost(); err != nil {
				f.say("")
				return err
			}
		}
		f.catchUp(status)
		if status.Phase == tournament.Finished {
			table := room.Table(status.Round)
			f.say(podiumText(env.Term, status, table, f.ownRow(table)))
			report, err := room.Export()
			f.say(proofText(report))
			return err
		}
		f.ask()
		var err error
		if line == "" || !f.playing || f.opened != round {
			timer.Reset(f.untilCountdown(status))
			line, err = env.Term.ReadLine(console.Wake{Signal: status.ForPlayers, Timer: timer.C, Outlast: outlastsInput(f.env, seat)})
		}
		switch {
		case errors.Is(err, console.ErrWoken):
		case err != nil || terminal.IsQuit(line) || env.Term.Ending() != nil:
			env.Term.EndLine()
			return nil
		default:
			line = f.handleLine(line)
		}
	}
}

// outlastsInput keeps a script's watch going, although it sends no input.
func outlastsInput(env *command.Env, seat *rooms.Seat) bool { return seat == nil && env.Alone }

func (f *follower) welcome() {
	status := f.room.Status()
	f.actions, f.closed = status.Actions, max(status.Closed-1, 0)
	if status.Phase == tournament.Finished {
		return
	}
	f.term.Print("\n" + f.term.Bold(status.Settings.Title) + "\nRoom " + status.Code + ", hosted by " + status.Host + ".\n" +
		view.Rules(status.Settings) + "\n" + seedHashText(status) + "\n")
	if f.seat != nil {
		f.term.Print("You play as " + f.term.Bold(f.seat.Name()) + ".\nTo leave, type quit; join " + status.Code + " brings you back.\n")
	}
	if f.seat != nil && f.env.Visitor.KnownByKey() && !f.isHost {
		f.term.Print("Not you? If others share your SSH key, connect as the user guest instead.\n")
	}
	if f.seat == nil && status.Phase == tournament.Lobby {
		f.term.Print(joiningText(f.env.Invitation, status.Code))
	}
	if f.isHost {
		f.term.Print(hostHint + "\n")
	}
	if f.isHost && f.seat != nil {
		f.term.Print("If you cut short, void, kick or reseat, you play on unranked.\n")
	}
	if status.Phase == tournament.Lobby {
		f.term.Print("Waiting for the host to start.\n")
	} else if status.Paused && (status.Phase == tournament.Break || f.seat == nil) {
		f.term.Print(pausedText(status))
	}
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
	if status.Phase == tournament.Lobby && status.Arrivals > f.arrivals {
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
	const room = 44 // columns for names
	names := f.room.Arrivals(f.arrivals, status.Arrivals)
	arrived := len(names)
	if arrived == 0 {
		return ""
	}
	names = names[:min(arrived, room/3)]
	for len(names) > 1 && console.Width(strings.Join(names, ", ")) > room {
		names = names[:len(names)-1]
	}
	text := "Arrived: " + strings.Join(names, ", ")
	if more := arrived - len(names); more > 0 {
		text += " and " + view.Whole(more) + " more"
	}
	return fmt.Sprintf("%s (%d here)\n", text, status.Seated)
}

func (f *follower) openRound(status rooms.Status) {
	f.opened, f.turns, f.countdown = status.Round, 0, 0
	f.say(fmt.Sprintf("\nRound %d of %d: between %d and %d, %d seconds.\n",
		status.Round, status.Settings.Rounds, status.Puzzle.Span.Low, status.Puzzle.Span.High, status.Settings.Seconds))
	if f.seat == nil {
		return
	}
	f.term.DropTyping() // what was typed between rounds is no guess
	f.say(game.Thinking)
	hunt := f.seat.Hunt(f.opened)
	for _, move := range hunt.Moves() {
		f.say(fmt.Sprintf("You guessed %d: %s\n", move.Guess, move.Hint))
	}
	f.turns, f.playing = len(hunt.Guesses), !hunt.Over()
	f.env.Visitor.SetGuesses(f.turns)
	left, full := status.SecondsLeft(), status.Settings.Seconds
	switch {
	case status.Paused:
		f.say(pausedText(status))
	case !f.playing:
		f.say(waitingText(status))
	case (left < full-1 || left > full) && left > f.nextCountdown(status):
		f.term.Notice(view.TimeLeft(status) + ".")
	}
}

// showHints answers the guesses that have been stored since the last look.
func (f *follower) showHints() {
	if !f.playing {
		return
	}
	hunt := f.seat.Hunt(f.opened)
	for _, guess := range hunt.Guesses[f.turns:] {
		f.turns++
		if f.guessUnconfirmed {
			f.say(fmt.Sprintf("Your guess of %d came through after all:\n", guess))
		}
		f.say(game.ClassicReply(hunt.Hint(guess), f.turns))
		f.guessUnconfirmed = false
	}
	f.playing = !hunt.Over()
	f.env.Visitor.SetGuesses(f.turns)
	if !f.playing {
		if status := f.room.Status(); status.Closed < f.opened {
			f.say(waitingText(status))
		}
	}
}

func (f *follower) closeRound(status rooms.Status) {
	if f.playing {
		f.say("The round is over.")
		if hunt := f.seat.Hunt(f.opened); len(hunt.Guesses) > 0 {
			f.say(" Your number was " + view.Whole(hunt.Secret) + ".")
		}
		f.say("\n")
		f.term.DropTyping()
	}
	f.closed, f.playing, f.guessUnconfirmed, f.countdown = status.Closed, false, false, 0
	if status.Phase != tournament.Finished {
		table := f.room.Table(f.closed)
		f.say(resultsText(f.term, f.closed, table, f.ownRow(table)))
	}
}

func (f *follower) ownRow(table *scoreboard.Table) *scoreboard.Row {
	if f.seat == nil {
		return nil
	}
	return f.seat.Row(table)
}

// handleLine takes a guess or a command, and returns the words left over.
func (f *follower) handleLine(line string) (rest string) {
	f.term.Pace()
	f.asked = false
	word, rest := game.NextWord(line)
	guess, isNumber := game.ParseNumber(word)
	switch {
	case word == "":
	case isNumber && f.playing:
		err := f.seat.Guess(f.opened, f.turns+1, guess)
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
