// Package results has the commands that show totals, boards and past games.
package results

import (
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
)

var (
	globalOption = cmdline.Option{Name: "global"}
	byOption     = cmdline.Option{Name: "by", Value: "skill|guesses|games"}
	periodOption = cmdline.Option{Name: "period", Value: "day|week|all"}
	limitOption  = cmdline.Option{Name: "limit", Value: "N"}
)

// Commands show results.
var Commands = command.Table{
	{Name: "stats", Words: []cmdline.Word{{Name: "NAME", Optional: true, Several: true}}, Options: []cmdline.Option{globalOption, cmdline.JSON},
		Offline: true, Costly: true, Run: showStats, Summary: "your totals, a player's or everyone's"},
	{Name: "top", Words: []cmdline.Word{{Name: "classic|nine|daily", Optional: true}},
		Options: []cmdline.Option{byOption, periodOption, limitOption, cmdline.JSON, cmdline.CSV}, Costly: true, Run: top, Summary: "the best players"},
	{Name: "review", Options: []cmdline.Option{cmdline.JSON}, Offline: true, Costly: true, Run: showReview, Summary: "your last game, guess by guess"},
	{Name: "history", Options: []cmdline.Option{cmdline.JSON, cmdline.CSV}, Offline: true, Costly: true, Run: history, Summary: "your games"},
	{Name: "who", Costly: true, Run: who, Summary: "who is online"},
}
