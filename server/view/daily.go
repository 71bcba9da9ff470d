package view

import (
	"fmt"
	"strings"
)

// shareMarks draw a guess by its verdict.
var shareMarks = map[Verdict]string{Free: "+", Close: "~", Costly: "x"}

// ShareLine sums up a daily for others to read. It has a mark for how good each
// guess was, and gives away no guess, hint or secret. Day is as in 2006-01-02.
func ShareLine(day string, review Review, streak int) string {
	const mostMarks = 16
	var marks strings.Builder
	for _, move := range review.Moves[:min(len(review.Moves), mostMarks)] {
		marks.WriteString(shareMarks[move.Verdict()])
	}
	if len(review.Moves) > mostMarks {
		marks.WriteString("...")
	}
	line := fmt.Sprintf("Guess daily %s [%s] waste %s", day, marks.String(), TwoPlaces(review.Waste))
	if streak > 1 {
		line += ", streak " + Whole(streak)
	}
	return line
}

// ShareLegend explains the marks of a ShareLine.
const ShareLegend = "+ is a free guess, ~ a close one and x a costly one"

// Streak says on how many days in a row a player has solved the daily.
func Streak(days int) string {
	if days == 0 {
		return "Solve the daily to start a streak."
	}
	return "Your daily streak: " + Count(days, "day") + "."
}
