package room

import (
	"fmt"
	"strings"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func joiningText(invitation view.Invitation, code string) string {
	return "Players join with:\n" + invitation.JoinLines(code, "/play?room=")
}

// invitationText is empty once the tournament has started.
func invitationText(invitation view.Invitation, status rooms.Status) string {
	switch {
	case status.Phase != tournament.Lobby:
		return ""
	case status.Locked:
		return string(tournament.ErrLocked) + "\n"
	default:
		return joiningText(invitation, status.Code)
	}
}

func seedHashText(status rooms.Status) string { return "Seed hash: " + status.SeedHash }

func pausedText(status rooms.Status) string {
	return "The room is paused, with " + view.TimeLeft(status) + ", until the host types resume.\n"
}

// sentences puts each text that is not empty on a line of its own.
func sentences(texts ...string) (lines string) {
	for _, text := range texts {
		if text != "" {
			lines += text + "\n"
		}
	}
	return lines
}

// wrap breaks the lines that are too long for a terminal: at a space, if there is one.
func wrap(term *terminal.Terminal, text string) string {
	width, _ := term.Size()
	width = max(width-1, 10)
	var wrapped strings.Builder
	for line := range strings.Lines(text) {
		for console.Width(strings.TrimSuffix(line, "\n")) > width {
			fits := console.Clip(line, width)
			if space := strings.LastIndex(line[:len(fits)+1], " "); space > 1 {
				fits = line[:space]
			}
			wrapped.WriteString(fits + "\n")
			line = strings.TrimPrefix(line[len(fits):], " ")
		}
		wrapped.WriteString(line)
	}
	return wrapped.String()
}

// standingsLines lists the first rows, and the reader's own if it is further down.
// A narrow terminal gets no times and shorter names.
func standingsLines(term *terminal.Terminal, table *scoreboard.Table, most int, own *scoreboard.Row) []string {
	const wide, besideName = 64, 25
	width, _ := term.Size()
	t := terminal.NewTable("rlrrl", "rank", "name", "score", "s/guess", "")
	if width < wide {
		t = terminal.NewTable("rlrl", "#", "name", "score", "")
	}
	for i := range table.Rows {
		row := &table.Rows[i]
		if i >= most && row != own {
			continue
		}
		rank, score := view.Either(row.Rank, view.Whole, "-"), view.TwoPlaces(row.Score)
		pace := view.Either(row.MillisPerGuess, func(ms float64) string { return view.TwoPlaces(ms / 1000) }, "-")
		cells := []string{rank, row.Name, score, pace, remark(table, row)}
		if width < wide {
			cells = []string{rank, console.Clip(row.Name, max(width-besideName, 4)), score, console.Clip(remark(table, row), 7)}
		}
		if row == own {
			t.AddOwn(cells...)
		} else {
			t.Add(cells...)
		}
	}
	return term.Lines(t)
}

// remark is a player's progress while a round is open, and their change of rank otherwise.
func remark(table *scoreboard.Table, row *scoreboard.Row) string {
	switch {
	case !table.Open:
		return view.RankChange(row.Move)
	case row.Done:
		return "done"
	case row.Awaited:
		return ""
	default:
		return "away"
	}
}

func roundScoreText(table *scoreboard.Table, own *scoreboard.Row, found bool) string {
	scored := "That round scored " + view.TwoPlaces(own.RoundScore)
	switch {
	case table.Void:
		return "That round is void."
	case !found:
		return scored + ", as any unfinished round does."
	default:
		return scored + "."
	}
}

// resultsText follows each round but the last.
func resultsText(term *terminal.Terminal, table *scoreboard.Table, own *scoreboard.Row) string {
	text := "\n" + term.Bold("After round "+view.Whole(table.Round)) + "\n" + sentences(standingsLines(term, table, 5, own)...)
	return text + wrap(term, sentences(view.Dropped(table, own), placeText(table, own)))
}

func placeText(table *scoreboard.Table, own *scoreboard.Row) string {
	if own == nil {
		return ""
	}
	return view.Place(own, len(table.Rows))
}

// finalText ends the evening with the podium and the reader's place.
func finalText(term *terminal.Terminal, status rooms.Status, table *scoreboard.Table, own *scoreboard.Row) string {
	if status.Round == 0 {
		return wrap(term, "\n"+view.NoPodium(table)+"\n")
	}
	var luck string
	if table.Luckiest != "" {
		luck = fmt.Sprintf("Luckiest: %s, with %.1f guesses fewer than deserved.", table.Luckiest, table.Luck)
	}
	text := "\n" + term.Bold(wrap(term, "Final standings: "+status.Settings.Title)) + "\n" +
		sentences(standingsLines(term, table, 10, own)...) + wrap(term, sentences(view.Dropped(table, own), luck)) + "\n"
	return text + podiumText(term, table) + wrap(term, sentences(placeText(table, own)))
}

func podiumText(term *terminal.Terminal, table *scoreboard.Table) string {
	var lines []string
	for _, row := range table.Podium() {
		medal := [...]string{"Gold", "Silver", "Bronze"}[*row.Rank-1]
		step := term.Accent(terminal.Pad(strings.Repeat("#", 4-*row.Rank), 4))
		lines = append(lines, "  "+terminal.Pad(medal, 7)+step+row.Name)
	}
	if len(lines) == 0 {
		return wrap(term, view.NoPodium(table)+"\n")
	}
	return sentences(lines...)
}
