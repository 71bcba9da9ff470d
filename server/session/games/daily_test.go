package games_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/view"
)

// winDaily plays the daily from the lobby, and returns what follows the win.
func winDaily(t *testing.T, c *Client) string {
	t.Helper()
	c.Send("daily")
	_, err := c.Search(expectRange(t, c), game.Span.Median)
	Must(t, err)
	return c.Expect(Lobby)[0]
}

func dailies(t *testing.T, c *Client) int64 {
	t.Helper()
	stats := Decode[results.Stats](t, c.Do("stats --json")).Modes[game.ModeDaily]
	return stats.Games + stats.Abandoned
}

func TestADailyResumesAndHasOneAttempt(t *testing.T) {
	t.Parallel()
	data, ada := t.TempDir(), NewLogin(t, "ada")
	sameData := func(c *server.Config) { c.Data = data }
	node := Start(t, sameData)
	Contains(t, node.Run(t, ada, "daily", "0 oops\n").Stdout, "higher", "whole number", "run daily again")
	WantFailure(t, node.Run(t, ada, "review", ""), 1, "no review until it is over")
	WantText(t, node.Output(t, ada, "history --json"), "[]\n")
	c := node.SSHLobby(t, ada)
	c.Send("daily\n9999")
	c.Expect("You guessed 0: higher")
	c.Expect("lower")
	node.Stop()

	node = Start(t, sameData)
	c = node.SSHLobby(t, ada)
	end := winDaily(t, c)
	Contains(t, c.Output(), "You guessed 0: higher", "You guessed 9999: lower")
	Contains(t, end, "would have been free", "Your daily streak: 1 day. Your place in daily: 1 of 1.")
	share := regexp.MustCompile(`Guess daily [-\d]{10} \[xx[+~x]+\] waste \d+\.\d\d\n`).FindString(end)
	again := node.Run(t, ada, "daily", "1\n").Stdout
	if share == "" || !strings.Contains(again, share) {
		t.Errorf("the line to share is not the same in:\n%s\n%s", end, again)
	}
	WantAbsent(t, again, "Your guess?", "free  ")
	history := Decode[[]view.Game](t, node.Output(t, ada, "history --json"))
	if len(history) != 1 || history[0].Twist == nil || !slices.Equal(history[0].Numbers[:2], []int{0, 9999}) {
		t.Errorf("got %+v", history)
	}
	Contains(t, node.Output(t, ada, "review --json"), `"mode":"daily"`, `"twist":{"kind"`, `"free_ranges":[`)
	Contains(t, node.Output(t, ada, "top daily"), "*    1  ada")
	Contains(t, node.SSHLobby(t, ada).Output(), "Your daily streak: 1 day. You get a place after 5 games of classic.")
}

func TestADailyOnTwoConnectionsGivesNoFreeGuess(t *testing.T) {
	t.Parallel()
	node, ada := Start(t), NewLogin(t, "ada")
	c := node.SSHLobby(t, ada)
	c.Send("daily")
	c.Expect(`Your guess\? `)
	node.Run(t, ada, "daily", "0\n")
	c.Send("9999")
	got := c.Expect(`Your guess\? `)[0]
	Contains(t, got, "not counted", "You guessed 0: higher")
	WantAbsent(t, got, "lower")
}

func TestAGuestsDailyFollowsNameAndNeverLogin(t *testing.T) {
	t.Parallel()
	node := Start(t)
	passcode := CodeIn(t, node.Output(t, Login{}, "name tom"))
	WantAbsent(t, node.Run(t, Login{}, "daily", "0\n").Stdout, "daily again")
	c := node.TelnetLobby(t)
	Contains(t, winDaily(t, c), "type: name YOURNAME")
	Contains(t, c.Output(), "log in first")
	c.Do("name ann")
	Contains(t, c.Do("daily"), "You have played it", "streak: 1 day")

	c = node.TelnetLobby(t)
	winDaily(t, c)
	c.PlayClassic(1)
	Contains(t, c.Do("login tom\n"+passcode)+c.Do("bring"), "Solve the daily to start a streak.", "1 game came along")
	if got := dailies(t, c); got != 0 {
		t.Errorf("tom has %d dailies", got)
	}
}

func TestAKeyThatHasPlayedTheDailyIsOfferedAnotherName(t *testing.T) {
	t.Parallel()
	node, lab := Start(t), NewLogin(t, "lab")
	winDaily(t, node.SSHLobby(t, lab))
	Contains(t, node.Output(t, lab, "daily"), "Connect with no command, and type: name YOURNAME")
	c := node.SSHLobby(t, lab)
	Contains(t, c.Do("daily"), "You have played it", "the daily of lab", "Type: name YOURNAME")
	c.Do("name bea\nnew")
	Contains(t, winDaily(t, c), " of 2.")
	for line := range strings.Lines(c.Output()) {
		if len(strings.TrimPrefix(line, Lobby)) > 80 && !strings.HasPrefix(line, "Your guess?") {
			t.Errorf("too wide: %q", line)
		}
	}
}
