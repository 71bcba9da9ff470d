package room

import (
	"errors"
	"slices"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

const (
	watchHint = "You are watching. To leave, type quit."
	// answerTime is how long an answer hides the room, which may be on the wall.
	answerTime = 15 * time.Second
)

func watch(env *command.Env, args cmdline.Args) error {
	return stayInRoom(env, args.Word(0), func(room *hub.Room) error {
		env.Visitor.SetActivity("watching")
		defer env.Visitor.SetActivity("lobby")
		if env.Term.CanDraw() && room.Status().Phase != tournament.Finished && !drawRoom(env, room) {
			return nil
		}
		if err := room.Err(); err != nil {
			return err
		}
		return newFollower(env, room, nil).follow()
	})
}

// drawRoom keeps the room on the screen, until it has finished or been discarded.
// It reports false if the watcher leaves before that.
func drawRoom(env *command.Env, room *hub.Room) bool {
	isHost := room.IsHost()
	var drawn []string
	for {
		status := room.Status()
		if status.Phase == tournament.Finished || room.Err() != nil {
			env.Term.Draw(nil)
			return true
		}
		if lines := frame(env, room, status, isHost); !slices.Equal(lines, drawn) {
			env.Term.Draw(lines)
			env.Term.Prompt(console.Prompt{Text: "watch> ", Patient: true})
			drawn = lines
		}
		nextSecond := time.Second
		if status.Running() && status.Left > 0 {
			nextSecond = (status.Left-1)%time.Second + 1
		}
		line, err := env.Term.ReadLine(console.Wake{Signal: status.ForWatchers, Timer: time.After(nextSecond), Outlast: outlastsInput(env, nil)})
		if errors.Is(err, console.ErrWoken) {
			continue
		}
		drawn = nil
		if err != nil || terminal.IsQuit(line) || !commandOnScreen(env, room, line) {
			env.Term.EndLine()
			return false
		}
	}
}

// commandOnScreen holds the picture while there is an answer to read. It
// reports false if the watcher leaves instead.
func commandOnScreen(env *command.Env, room *hub.Room, line string) bool {
	for {
		env.Term.Pace()
		if word, _ := game.NextWord(line); !isRoomCommand(word) {
			return true
		}
		var wake console.Wake
		switch runInside(env, room, line) {
		case noReply:
			return true
		case textReply:
			wake.Timer = time.After(answerTime)
		case oneTimeCode: // stays until it is dismissed
		}
		env.Term.Prompt(console.Prompt{Text: "Press Enter to watch on. ", Patient: true})
		var err error
		line, err = env.Term.ReadLine(wake)
		if err != nil || terminal.IsQuit(line) {
			return errors.Is(err, console.ErrWoken)
		}
	}
}

// frame fits the terminal, with a line to spare under the prompt so that Enter
// never scrolls it.
func frame(env *command.Env, room *hub.Room, status rooms.Status, isHost bool) []string {
	term, table := env.Term, room.Live()
	width, height := term.Size()
	lines := func(texts ...string) []string {
		return strings.FieldsFunc(wrap(term, sentences(texts...)), func(r rune) bool { return r == '\n' })
	}
	header := []string{term.Bold(console.Clip(status.Code+"  "+status.Settings.Title, width-1))}
	for _, line := range lines(view.Headline(status)) {
		header = append(header, term.Accent(line))
	}
	body := standingsLines(term, table, height, nil)
	var notes []string
	switch status.Phase {
	case tournament.Lobby:
		header = append(header, lines(invitationText(env.Invitation, status), seedHashText(status))...)
		body = newestNames(table, width-1)
	case tournament.Playing:
		header = append(header, lines(status.Puzzle.Intro())...)
		notes = lines(view.WaitingFor(table), view.Winners(table), view.Dropped(table, nil))
	default:
		notes = lines(view.Winners(table), view.Openings(table), view.Dropped(table, nil))
	}
	for _, action := range room.Actions(max(status.Actions-1, 0), status.Actions) {
		notes = append(notes, lines(view.Action(action))...)
	}
	if isHost {
		notes = append(notes, lines(hostHint)...)
	} else {
		notes = append(notes, lines(watchHint)...)
	}
	const blank, prompt, leastBody = 2, 2, 4
	body = body[:min(len(body), max(height-len(header)-len(notes)-blank-prompt, leastBody))]
	all := slices.Concat(header, []string{""}, body, []string{""}, notes)
	return all[:min(len(all), max(height-prompt, 1))]
}

// newestNames fills lines with the players' names, the last to arrive first.
func newestNames(table *scoreboard.Table, width int) (lines []string) {
	used := width
	for _, row := range slices.Backward(table.Rows) {
		needed := 2 + console.Width(row.Name)
		used += needed
		if used > width {
			lines, used = append(lines, ""), needed
		}
		lines[len(lines)-1] += "  " + row.Name
	}
	return lines
}
