package session

import (
	"errors"
	"slices"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
)

const (
	watchHint = "You are watching. To leave, type quit."
	// answerTime is how long an answer hides the room, which may be on the wall.
	answerTime = 15 * time.Second
)

func (s *session) watch(a arguments) error {
	return s.withRoom(a.word(0), func(room *hub.Room) error {
		s.visitor.SetActivity("watching")
		defer s.visitor.SetActivity("lobby")
		if s.con.CanDraw() && room.Status().Phase != tournament.Finished && !s.drawRoom(room) {
			return nil
		}
		return s.follow(room, nil)
	})
}

// drawRoom keeps the room on the screen, and reports whether it has finished.
func (s *session) drawRoom(room *hub.Room) bool {
	s.inside = room.Code
	defer func() { s.inside = "" }()
	isHost := room.HostedBy(s.visitor)
	var drawn []string
	for {
		status := room.Status()
		if status.Phase == tournament.Finished {
			s.con.Draw(nil)
			return true
		}
		if frame := s.frame(room, status, isHost); !slices.Equal(frame, drawn) {
			s.con.Draw(frame)
			s.prompt(console.Prompt{Text: "watch> ", Patient: true}, false)
			drawn = frame
		}
		nextSecond := time.Second
		if status.Running() && status.Left > 0 {
			nextSecond = (status.Left-1)%time.Second + 1
		}
		line, err := s.readLine(console.Wake{Signal: status.ForWatchers, Timer: time.After(nextSecond), Outlast: s.outlasts(nil)})
		if errors.Is(err, console.ErrWoken) {
			continue
		}
		if drawn = nil; err != nil || isQuit(line) || !s.commandOnScreen(line) {
			s.con.EndLine()
			return false
		}
	}
}

// commandOnScreen holds the picture while there is an answer to read. It
// reports false if the watcher leaves instead.
func (s *session) commandOnScreen(line string) bool {
	for {
		s.pace()
		if word, _ := game.NextWord(line); !isRoomCommand(word) {
			return true
		}
		s.announced = false
		worked, wake := s.worked(s.roomCommand(line)), console.Wake{Timer: time.After(answerTime)}
		if worked && s.announced {
			return true
		}
		if worked && strings.Contains(game.Fold(line), "reseat") { // its code is shown only once
			wake.Timer = nil
		}
		s.prompt(console.Prompt{Text: "Type a command, or press Enter to watch on. ", Patient: true}, false)
		var err error
		if line, err = s.readLine(wake); err != nil || isQuit(line) {
			return errors.Is(err, console.ErrWoken)
		}
	}
}

// frame fits the terminal, with a line to spare under the prompt so that Enter
// never scrolls it.
func (s *session) frame(room *hub.Room, status hub.Status, isHost bool) []string {
	width, height := s.con.Size()
	clip := func(text string) string { return console.Clip(text, width-1) }
	lines := []string{s.bold(clip(status.Settings.Title + "  (room " + status.Code + ")")), s.accent(clip(headline(status))), ""}
	footer := []string{"", clip(watchHint)}
	if isHost {
		footer[1] = clip(hostHint)
	}
	for _, action := range room.Actions(max(status.Actions-1, 0), status.Actions) {
		footer[0] = clip(ActionText(action))
	}
	table := room.Table(status.Round)
	var body []string
	if status.Phase == tournament.Lobby {
		body = append(strings.Split(s.joiningText(status.Code)+seedHashText(status)+"\n", "\n"), newestNames(table, width-1)...)
		for i := range body {
			body[i] = clip(body[i])
		}
	} else {
		body = s.lines(standingsTable(leaders(table, height), nil))
	}
	body = body[:min(len(body), max(height-len(lines)-len(footer)-3, 2))]
	return slices.Concat(lines, body, []string{""}, footer)
}

// newestNames fills lines with the players' names, the last to arrive first.
func newestNames(table *hub.Table, width int) (lines []string) {
	used := width
	for _, row := range slices.Backward(table.Rows) {
		needed := 2 + console.Width(row.Name)
		if used += needed; used > width {
			lines, used = append(lines, ""), needed
		}
		lines[len(lines)-1] += "  " + row.Name
	}
	return lines
}
