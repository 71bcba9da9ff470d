package games_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/view"
)

// expectRange reads the line that opens a twist or a daily.
func expectRange(t *testing.T, c *Client) (span game.Span) {
	t.Helper()
	_, err := fmt.Sscanf(c.Expect(`between (\d+ and \d+)`)[1], "%d and %d", &span.Low, &span.High)
	Must(t, err)
	return span
}

func TestATwistIsPracticeAndIsReviewed(t *testing.T) {
	t.Parallel()
	node := Start(t)
	c := node.TelnetLobby(t)
	for _, kind := range []string{"toll", "LIVES", "odds", ""} {
		c.Send("twist " + kind)
		guesses, err := c.Search(expectRange(t, c), game.Span.Median)
		Must(t, err)
		Contains(t, c.Expect(Lobby)[0], "twist, won after "+view.Count(len(guesses), "guess"), "would have been free", "Waste: ")
		review := Decode[view.Review](t, c.Do("review --json"))
		if kind != "" && string(review.Twist.Kind) != strings.ToLower(kind) || !slices.Equal(review.Numbers, guesses) {
			t.Errorf("twist %s with %v is reviewed as %+v", kind, guesses, review)
		}
	}
	if got := c.Do("twist\nquit"); strings.Contains(got, "Your last game") {
		t.Errorf("a twist without a guess got a review:\n%s", got)
	}
	Contains(t, c.Do("history --json"), "[]")
	WantFailure(t, node.Run(t, Login{}, "twist lemon", ""), 2, "toll, lives and odds")
}
