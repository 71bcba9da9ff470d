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
	return withRoom(env, args.Word(0), func(room *hub.Room) error {
		env.Visitor.SetActivity("watching")
		defer env.Visitor.SetActivity("lobby")
		if env.Term.CanDraw() && room.Status().Phase != tournament.Finished && !drawRoom(env, room) {
			return nil
		}
		return follow(env, room, nil)
	})
}

// drawRoom keeps the room on the screen, and reports whether it has finished.
func drawRoom(env *command.Env, room *hub.Room) bool {
	isHost := room.IsHost()
	var drawn []string
	for {
		status := room.Status()
		if status.Phase == tournament.Finished {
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
		env.Term.Prompt(console.Prompt{Text: "Type a command, or press Enter to watch on. ", Patient: true})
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
	width, height := env.Term.Size()
	clip := func(text string) string { return console.Clip(text, width-1) }
	lines := []string{env.Term.Bold(clip(status.Settings.Title + "  (room " + status.Code + ")")), env.Term.Accent(clip(view.Headline(status))), ""}
	footer := []string{"", clip(watchHint)}
	if isHost {
		footer[1] = clip(hostHint)
	}
	for _, action := range room.Actions(max(status.Actions-1, 0), status.Actions) {
		footer[0] = clip(view.Action(action))
	}
	table := room.Table(status.Round)
	var body []string
	if status.Phase == tournament.Lobby {
		body = append(strings.Split(joiningText(env.Invitation, status.Code)+seedHashText(status)+"\n", "\n"), newestNames(table, width-1)...)
		for i := range body {
			body[i] = clip(body[i])
		}
	} else {
		body = env.Term.Lines(standingsTable(leaders(table, height), nil))
	}
	body = body[:min(len(body), max(height-len(lines)-len(footer)-3, 2))]
	return slices.Concat(lines, body, []string{""}, footer)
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
