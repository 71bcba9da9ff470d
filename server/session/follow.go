package session

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
)

// A follower tells the story of a room in plain lines, to a player or a watcher.
// At each wake it compares the room with what it has told, and tells the rest,
// so one that has lagged, or has just come back, needs no other path.
type follower struct {
	*session
	room   *hub.Room
	seat   *hub.Seat // nil for a watcher
	isHost bool

	arrivals, actions int
	closed            int // the last round whose results were shown
	opened            int // the last round that was opened
	turns             int // the hints shown in it
	playing           bool
	countdown         int // the last count of seconds shown in this round or break

	asked bool // a prompt stands, unanswered
}

func (s *session) follow(room *hub.Room, seat *hub.Seat) error {
	f := &follower{session: s, room: room, seat: seat, isHost: room.HostedBy(s.visitor)}
	s.inside = room.Code
	defer func() { s.inside = "" }()
	f.welcome()
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for line := ""; ; {
		status := room.Status()
		f.narrate(status)
		if seat != nil {
			if err := seat.Lost(); err != nil {
				f.say("")
				return err
			}
		}
		if status.Phase == tournament.Finished {
			table := room.Table(status.Round)
			f.say(s.podiumText(status, table, f.ownRow(table)))
			return nil
		}
		f.ask()
		var err error
		if line == "" || !f.playing {
			timer.Reset(f.untilCue(status))
			line, err = s.readLine(console.Wake{Signal: status.ForPlayers, Timer: timer.C, Outlast: f.outlasts(seat)})
		}
		switch {
		case errors.Is(err, console.ErrWoken):
		case err != nil || isQuit(line) || s.ending() != nil:
			s.con.EndLine()
			return nil
		default:
			line = f.hear(line)
		}
	}
}

// outlasts keeps a script's watch going, although it sends no input.
func (s *session) outlasts(seat *hub.Seat) bool { return seat == nil && s.client.Command != "" }

func (f *follower) welcome() {
	status := f.room.Status()
	f.actions, f.closed = status.Actions, max(status.Closed-1, 0)
	if status.Phase == tournament.Finished {
		return
	}
	f.con.Print("\n" + f.bold(status.Settings.Title) + "\nRoom " + status.Code + ", hosted by " + status.Host + ". " +
		rulesText(status.Settings) + "\n" + seedHashText(status) + "\n")
	if f.seat != nil {
		f.con.Print("You play as " + f.bold(f.seat.Name()) + ". To leave, type quit; join " + status.Code + " brings you back.\n")
	}
	if f.isHost {
		f.con.Print(hostHint + "\n")
	}
	if status.Phase == tournament.Lobby || status.Paused {
		f.con.Print(headline(status) + "\n")
	}
}

const hostHint = "You are the host: type start, pause, resume, next or end. For more: help"

// say prints the room's own output, in place of any standing prompt.
func (f *follower) say(text string) {
	if f.asked {
		f.con.Retract()
		f.asked = false
	}
	f.con.Print(text)
}

func (f *follower) ask() {
	prompt := console.Prompt{Open: true, Patient: true}
	if f.playing {
		prompt = console.Prompt{Text: game.GuessPrompt.Text}
	} else if f.isHost && !f.outlasts(f.seat) {
		prompt.Text = "host> "
	}
	if !f.asked || prompt != f.standing {
		f.say("")
		f.prompt(prompt, f.playing)
		f.asked, f.standing = true, prompt
	}
}

func (f *follower) narrate(status hub.Status) {
	f.showHints()
	if status.Phase == tournament.Lobby && status.Arrivals > f.arrivals {
		f.say(f.arrivalsText(status))
	}
	for _, action := range f.room.Actions(f.actions, status.Actions) {
		f.con.Notice(actionText(action))
	}
	f.arrivals, f.actions = status.Arrivals, status.Actions
	if status.Closed > f.closed {
		f.closeRound(status)
	}
	if status.Round > max(f.opened, status.Closed) {
		f.openRound(status)
	}
	f.cue(status)
}

func (f *follower) arrivalsText(status hub.Status) string {
	const room = 50 // columns for names
	names := f.room.Arrivals(f.arrivals, min(status.Arrivals-f.arrivals, room/3))
	for len(names) > 1 && console.Width(strings.Join(names, ", ")) > room {
		names = names[:len(names)-1]
	}
	text := "Here: " + strings.Join(names, ", ")
	if more := status.Arrivals - f.arrivals - len(names); more > 0 {
		text += " and " + whole(more) + " more"
	}
	return fmt.Sprintf("%s (%d in all)\n", text, status.Seated)
}

func (f *follower) openRound(status hub.Status) {
	f.opened, f.turns, f.countdown = status.Round, 0, 0
	f.say(fmt.Sprintf("\nRound %d of %d: between %d and %d, %d seconds.\n",
		status.Round, status.Settings.Rounds, status.Span.Low, status.Span.High, status.Settings.Seconds))
	if f.seat == nil {
		return
	}
	f.con.DropTyping() // what was typed between rounds is no guess
	f.say(game.Thinking)
	hunt := f.seat.Hunt(f.opened)
	for _, move := range hunt.Moves() {
		f.say(fmt.Sprintf("You guessed %d: %s\n", move.Guess, move.Hint))
	}
	f.turns, f.playing = len(hunt.Guesses), !hunt.Over()
	if status.SecondsLeft() < status.Settings.Seconds-1 {
		f.con.Notice(count(status.SecondsLeft(), "second") + " left.")
	}
}

// showHints answers the guesses that have been stored since the last look.
func (f *follower) showHints() {
	if !f.playing {
		return
	}
	hunt := f.seat.Hunt(f.opened)
	for _, guess := range hunt.Guesses[f.turns:] {
		if f.turns++; f.asked { // it was stored after the player had been told that it was not
			f.say(fmt.Sprintf("Your guess of %d came through after all:\n", guess))
		}
		f.say(game.ClassicReply(hunt.Hint(guess), f.turns))
	}
	if f.playing = !hunt.Over(); !f.playing {
		if status := f.room.Status(); status.Closed < f.opened {
			f.say(fmt.Sprintf("Waiting for the others: %d of %d are done.\n", status.Done, status.Seated))
		}
	}
}

func (f *follower) closeRound(status hub.Status) {
	if f.playing {
		f.say("The round is over.")
		if hunt := f.seat.Hunt(f.opened); len(hunt.Guesses) > 0 {
			f.say(" Your number was " + whole(hunt.Secret) + ".")
		}
		f.say("\n")
		f.con.DropTyping()
	}
	f.closed, f.playing, f.countdown = status.Closed, false, 0
	if status.Phase != tournament.Finished {
		table := f.room.Table(f.closed)
		f.say(f.resultsText(f.closed, table, f.ownRow(table)))
	}
}

func (f *follower) ownRow(table *hub.Table) *hub.Row {
	if f.seat == nil {
		return nil
	}
	return f.seat.Row(table)
}

// nextCue is the count of seconds at which there is something to say, or 0: a
// break is announced and counted down from 3, and a round gets one warning.
func (f *follower) nextCue(status hub.Status) int {
	switch {
	case !status.Running():
		return 0
	case status.Phase == tournament.Break && f.countdown == 0:
		return status.SecondsLeft()
	case status.Phase == tournament.Break:
		return min(f.countdown-1, 3)
	case f.countdown == 0 && (f.playing || f.seat == nil):
		return min(10, status.Settings.Seconds/3)
	default:
		return 0
	}
}

func (f *follower) cue(status hub.Status) {
	left := status.SecondsLeft()
	if left == 0 || left > f.nextCue(status) {
		return
	}
	switch {
	case status.Phase == tournament.Playing:
		f.con.Notice(count(left, "second") + " left!")
	case f.countdown == 0:
		f.con.Notice(headline(status))
	default:
		f.con.Notice(whole(left) + "...")
	}
	f.countdown = left
}

func (f *follower) untilCue(status hub.Status) time.Duration {
	if cue := f.nextCue(status); cue > 0 && status.Left > 0 {
		return status.Left - time.Duration(cue)*time.Second
	}
	return time.Hour
}

// hear takes a guess or a command, and returns the words left over.
func (f *follower) hear(line string) (rest string) {
	f.pace()
	f.asked = false
	word, rest := game.NextWord(line)
	guess, isNumber := game.ParseNumber(word)
	switch {
	case word == "":
	case isNumber && f.playing:
		if f.report(f.seat.Guess(f.opened, f.turns+1, guess)) == exitDone {
			return rest
		}
	case isRoomCommand(word):
		f.report(f.roomCommand(line))
	case f.playing:
		f.con.Print(game.NotANumber)
	case f.seat != nil:
		f.con.Error("No round is open for you just now, so that was no guess.")
	default:
		f.con.Error(watchHint)
	}
	return ""
}

func isRoomCommand(word string) bool {
	word = game.Fold(word)
	return word == "help" || word == "room" || lookUp("room "+word) != nil
}

// roomCommand runs a line typed inside a room, where room and its code go without saying.
func (s *session) roomCommand(line string) error {
	s.lastRoom = s.inside
	switch word, _ := game.NextWord(line); game.Fold(word) {
	case "help":
		return s.execute("help room")
	case "room":
		return s.execute(line)
	default:
		return s.execute("room " + line)
	}
}
