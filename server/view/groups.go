package view

import (
	"io"
	"strings"
	"time"

	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/store"
)

// OwnerSees tells a member what a group's owner can see and do, in lines of under 80 columns.
func OwnerSees(g store.Group, inCare bool) string {
	text := "Its owner, " + g.OwnerName + ", can see when you are online.\nThey see your games from now on, guess by guess, and can remove you."
	if inCare {
		text += "\nThey can also give you a new passcode if you lose yours."
	}
	return text
}

// AnswerIsPrivate goes with a group's question.
const AnswerIsPrivate = "Only the group's owner and the server's admins see your answer."

// SeasonRule explains a season's points.
const SeasonRule = "Each night gives 1 point for playing, and 1 for each player who came after you."

// Attendance sums a table up.
func Attendance(g store.Group, table groups.Table) string {
	online := 0
	for _, row := range table.Members {
		if row.Online {
			online++
		}
	}
	text := Count(len(table.Members), "member") + ", " + Whole(online) + " online."
	if g.Locked {
		text += " The group is locked."
	}
	return text
}

// Doing says what a member is doing, in at most 24 columns.
func Doing(row groups.Row) string {
	idle := "idle " + brief(row.Idle)
	switch {
	case row.Playing == nil && !row.Online && row.Idle < time.Minute:
		return "seen just now"
	case row.Playing == nil && !row.Online:
		return "seen " + brief(row.Idle) + " ago"
	case row.Playing == nil && row.Resting():
		return idle + ", no game"
	case row.Playing == nil:
		return "online"
	case !row.Online:
		return "away " + brief(row.Idle) + ", " + Count(row.Playing.Guesses, "guess")
	case row.Resting():
		return idle + ", " + Count(row.Playing.Guesses, "guess")
	case row.Stuck():
		return "stuck, " + Count(row.Playing.Guesses, "guess")
	}
	return string(row.Playing.Mode) + ", " + Count(row.Playing.Guesses, "guess")
}

func brief(d time.Duration) string {
	switch {
	case d < time.Hour:
		return Whole(int64(d.Minutes())) + "m"
	case d < 48*time.Hour:
		return Whole(int64(d.Hours())) + "h"
	}
	return Whole(int64(d.Hours()/24)) + "d"
}

// Where lists are separated by semicolons, a spreadsheet begins a cell after each.
var formulasWithin = strings.NewReplacer(";=", "; =", ";+", "; +", ";-", "; -", ";@", "; @", `;"`, `; "`)

// WriteGroupCSV writes a row for each member.
func WriteGroupCSV(w io.Writer, members []groups.Row) error {
	heading := []string{"name", "answer", "last_seen", "games", "waste_per_game"}
	for _, mode := range results.Modes {
		for _, column := range []string{"games", "guesses", "abandoned", "waste_per_game"} {
			heading = append(heading, string(mode)+"_"+column)
		}
	}
	sheet := NewSheet(w, heading...)
	for _, row := range members {
		cells := []string{row.Name, formulasWithin.Replace(row.Said()), row.LastSeen.Format(time.RFC3339), Whole(row.Games), Either(row.Waste, Exact, "")}
		for _, mode := range results.Modes {
			m := row.Modes[mode]
			cells = append(cells, Whole(m.Games), Whole(m.Guesses), Whole(m.Abandoned), Either(m.WastePerGame, Exact, ""))
		}
		if err := sheet.Add(cells...); err != nil {
			return err
		}
	}
	return sheet.Close()
}

// WriteSeasonCSV writes a row for each member who has played a night.
func WriteSeasonCSV(w io.Writer, season []groups.Standing) error {
	sheet := NewSheet(w, "rank", "name", "points", "nights")
	for _, s := range season {
		if err := sheet.Add(Whole(s.Rank), s.Name, Whole(s.Points), Whole(s.Nights)); err != nil {
			return err
		}
	}
	return sheet.Close()
}
