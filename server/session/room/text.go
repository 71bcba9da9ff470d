package room

import (
	"fmt"
	"strings"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func joiningText(invitation view.Invitation, code string) string {
	return "Players join with:\n" + invitation.JoinLines(code, "/play?room=")
}

func seedHashText(status rooms.Status) string { return "Seed hash: " + status.SeedHash }

func pausedText(status rooms.Status) string {
	return "The room is paused, with " + view.TimeLeft(status) + ", until the host types resume.\n"
}

func waitingText(status rooms.Status) string {
	return fmt.Sprintf("Waiting for the others: %d of %d done.\n", status.Done, status.Seated)
}

// standingsTable lists rows, and the reader's own after them if it is further down.
func standingsTable(rows []scoreboard.Row, own *scoreboard.Row) *terminal.Table {
	t := terminal.NewTable("rlrrl", "rank", "name", "score", "s/guess", "")
	cells := func(row *scoreboard.Row) []string {
		pace := view.Either(row.MillisPerGuess, func(ms float64) string { return view.TwoPlaces(ms / 1000) }, "-")
		return []string{view.Either(row.Rank, view.Whole, "-"), row.Name, view.TwoPlaces(row.Score), pace, view.RankChange(row.Move)}
	}
	listed := false
	for i := range rows {
		if row := &rows[i]; row == own {
			listed = true
			t.AddOwn(cells(row)...)
		} else {
			t.Add(cells(row)...)
		}
	}
	if own != nil && !listed {
		t.AddOwn(cells(own)...)
	}
	return t
}

func leaders(table *scoreboard.Table, most int) []scoreboard.Row {
	return table.Rows[:min(len(table.Rows), most)]
}

// resultsText follows each round but the last.
func resultsText(term *terminal.Terminal, round int, table *scoreboard.Table, own *scoreboard.Row) string {
	text := "\n" + term.Bold("After round "+view.Whole(round)) + "\n" + term.Render(standingsTable(leaders(table, 5), own))
	switch {
	case own == nil:
		return text
	case table.Void:
		text += "That round is void. "
	default:
		text += "That round scored " + view.TwoPlaces(own.RoundScore) + ". "
	}
	return text + view.Place(own, len(table.Rows)) + "\n"
}

// podiumText ends the evening.
func podiumText(term *terminal.Terminal, status rooms.Status, table *scoreboard.Table, own *scoreboard.Row) string {
	if status.Round == 0 {
		return "\nThe tournament ended before its first round.\n"
	}
	var text strings.Builder
	text.WriteString("\n" + term.Bold("Final standings: "+status.Settings.Title) + "\n\n")
	for _, row := range table.Podium() {
		medal := [...]string{"Gold", "Silver", "Bronze"}[*row.Rank-1]
		text.WriteString("  " + terminal.Pad(medal, 7) + term.Accent(terminal.Pad(strings.Repeat("#", 16-4**row.Rank), 13)) + row.Name + "\n")
	}
	text.WriteString("\n" + term.Render(standingsTable(leaders(table, 10), own)) + "\n")
	if own != nil {
		text.WriteString(view.Place(own, len(table.Rows)) + "\n")
	}
	if table.Luckiest != "" {
		fmt.Fprintf(&text, "Luckiest: %s, with %.1f guesses fewer than deserved.\n", table.Luckiest, table.Luck)
	}
	return text.String()
}

// proofText is what an export is compared with.
func proofText(report tournament.Report) string {
	text := fmt.Sprintf("Seed: %s\nDigest: %s\n", report.Seed, report.Digest)
	if report.NamesDigest != "" {
		text += "Names digest: " + report.NamesDigest + "\n"
	}
	return text
}
