package session

import (
	"fmt"
	"strings"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub"
)

// RulesText sums up the settings in a sentence.
func RulesText(settings tournament.Settings) string {
	aim := "least waste"
	if settings.Scoring == tournament.ByGuesses {
		aim = "fewest guesses"
	}
	return fmt.Sprintf("%s of %s; %s wins.", count(settings.Rounds, "round"), count(settings.Seconds, "second"), aim)
}

func (s *session) joiningText(code string) string {
	text := "Players join with:\n"
	if s.Invitation.SSH != "" {
		text += "  " + s.Invitation.JoinBySSH(code) + "\n"
	}
	if s.Invitation.Telnet != "" {
		text += "  " + s.Invitation.Telnet + "   and then: join " + code + "\n"
	}
	if s.Invitation.Web != "" {
		text += "  " + s.Invitation.Web + "/play?room=" + code + "\n"
	}
	return text
}

func seedHashText(status hub.Status) string { return "Seed hash: " + status.SeedHash }

func timeLeftText(status hub.Status) string { return count(status.SecondsLeft(), "second") + " left" }

func pausedText(status hub.Status) string {
	return "The room is paused, with " + timeLeftText(status) + ", until the host types resume.\n"
}

func waitingText(status hub.Status) string {
	return fmt.Sprintf("Waiting for the others: %d of %d done.\n", status.Done, status.Seated)
}

// headline says where the room stands.
func headline(status hub.Status) (text string) {
	switch status.Phase {
	case tournament.Lobby:
		return "Waiting for the host to start. " + count(status.Seated, "player") + " here."
	case tournament.Finished:
		return "Finished after " + count(status.Round, "round") + "."
	case tournament.Break:
		text = fmt.Sprintf("Round %d starts in %s.", status.Round+1, count(status.SecondsLeft(), "second"))
	case tournament.Playing:
		text = fmt.Sprintf("Round %d/%d: %s, %d of %d done.", status.Round, status.Settings.Rounds, timeLeftText(status), status.Done, status.Seated)
	}
	if status.Paused {
		return "Paused. " + text
	}
	return text
}

// ActionText announces an action.
func ActionText(action hub.Action) string {
	switch {
	case action.Kind == tournament.Outage:
		return "The server was away, so the room is paused until the host types resume."
	case action.By == "" && action.Kind == tournament.Pause:
		return "Everybody had left, so the room is paused until the host types resume."
	case action.By == "":
		return "The room has expired."
	case action.Kind == tournament.Next && action.CutShort:
		return action.By + " ended the round early."
	}
	return action.By + " " + map[tournament.Kind]string{
		tournament.Start:  "started the tournament",
		tournament.Pause:  "paused the room",
		tournament.Resume: "resumed play",
		tournament.Next:   "skipped the break",
		tournament.Extend: "added " + count(action.Number, "second"),
		tournament.Void:   "voided round " + whole(action.Number),
		tournament.Kick:   "removed " + action.Player,
		tournament.Lock:   "locked the room",
		tournament.Unlock: "unlocked the room",
		tournament.Reseat: "issued a code for the seat of " + action.Player,
		tournament.End:    "ended the tournament",
	}[action.Kind] + "."
}

// standingsTable lists rows, and the reader's own after them if it is further down.
func standingsTable(rows []hub.Row, own *hub.Row) *table {
	t := newTable("rlrrl", "rank", "name", "score", "s/guess", "")
	cells := func(row *hub.Row) []string {
		pace := either(row.MillisPerGuess, func(ms float64) string { return twoPlaces(ms / 1000) }, "-")
		return []string{either(row.Rank, whole, "-"), row.Name, twoPlaces(row.Score), pace, moveText(row.Move)}
	}
	for i := range rows {
		if row := &rows[i]; row == own {
			t.addOwn(cells(row)...)
		} else {
			t.add(cells(row)...)
		}
	}
	if own != nil && t.own == 0 {
		t.addOwn(cells(own)...)
	}
	return t
}

func moveText(move int) string {
	switch {
	case move > 0:
		return "up " + whole(move)
	case move < 0:
		return "down " + whole(-move)
	default:
		return ""
	}
}

func placeText(own *hub.Row, players int) string {
	switch {
	case own.Rank == nil:
		return "You are unranked, since you have stepped in as host."
	case own.Move == 0:
		return fmt.Sprintf("Your place: %d of %d.", *own.Rank, players)
	default:
		return fmt.Sprintf("Your place: %d of %d, %s.", *own.Rank, players, moveText(own.Move))
	}
}

func leaders(table *hub.Table, most int) []hub.Row { return table.Rows[:min(len(table.Rows), most)] }

// resultsText follows each round but the last.
func (s *session) resultsText(round int, table *hub.Table, own *hub.Row) string {
	text := "\n" + s.bold("After round "+whole(round)) + "\n" + s.render(standingsTable(leaders(table, 5), own))
	switch {
	case own == nil:
		return text
	case table.Void:
		text += "That round is void. "
	default:
		text += "That round scored " + twoPlaces(own.RoundScore) + ". "
	}
	return text + placeText(own, len(table.Rows)) + "\n"
}

// podiumText ends the evening.
func (s *session) podiumText(status hub.Status, table *hub.Table, own *hub.Row) string {
	if status.Round == 0 {
		return "\nThe tournament ended before its first round.\n"
	}
	var text strings.Builder
	text.WriteString("\n" + s.bold("Final standings: "+status.Settings.Title) + "\n\n")
	for _, row := range table.Podium() {
		medal := [...]string{"Gold", "Silver", "Bronze"}[*row.Rank-1]
		text.WriteString("  " + pad(medal, 7) + s.accent(pad(strings.Repeat("#", 16-4**row.Rank), 13)) + row.Name + "\n")
	}
	text.WriteString("\n" + s.render(standingsTable(leaders(table, 10), own)) + "\n")
	if own != nil {
		text.WriteString(placeText(own, len(table.Rows)) + "\n")
	}
	if table.Luckiest != "" {
		fmt.Fprintf(&text, "Luckiest: %s, with %.1f guesses fewer than deserved.\n", table.Luckiest, table.Luck)
	}
	fmt.Fprintf(&text, "Seed: %s\nDigest: %s\n", table.Seed, table.Digest)
	return text.String()
}
