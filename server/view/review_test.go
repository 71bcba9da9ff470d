package view

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

func tollGame(secret int, guesses ...int) scores.Game {
	puzzle := game.Puzzle{Span: game.Span{Low: 1, High: 100}, Twist: &game.Twist{Kind: game.Toll, Toll: 4}}
	return scores.NewGame("", store.Nobody, game.Result{Mode: game.ModeDaily, Hunt: puzzle.NewHunt(secret, guesses...)}, false, time.Now())
}

func TestAReviewFollowsTheTwist(t *testing.T) {
	review := ReviewOf(tollGame(65, 50, 75, 62, 68, 65))
	var text strings.Builder
	if err := WriteJSON(&text, review); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"twist":{"kind":"toll","toll":4}`, `"waste":1.623333`, `"free":{"low":26,"high":32},"free_ranges":[{"low":26,"high":32}],"cost":1`,
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %s in %s", want, &text)
		}
	}
	want := []string{"Waste: 1.62.", "Your guesses cost 11. Perfect play wastes 0, and costs 10.73 on average."}
	if got := review.Conclusion(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAShareLineGivesNoGuessAway(t *testing.T) {
	if got := ShareLine("2027-01-05", ReviewOf(tollGame(31, 30, 500, 31)), 3); !regexp.MustCompile(`^Guess daily 2027-01-05 \[\+xx\] waste \d\.\d\d, streak 3$`).MatchString(got) {
		t.Errorf("got %q", got)
	}
	if got := ShareLine("2027-01-05", ReviewOf(tollGame(31, make([]int, game.MaxGuesses)...)), 1000); len(got) > 78 {
		t.Errorf("too wide: %q", got)
	}
}

func TestSpansStayShort(t *testing.T) {
	spans := []game.Span{{Low: 260, High: 262}, {Low: 270, High: 270}, {Low: 280, High: 285}, {Low: 290, High: 290}}
	if got := Spans(spans); got != "260 to 262, 270, ..." {
		t.Errorf("got %q", got)
	}
}

func TestASheetRunsNoFormula(t *testing.T) {
	var text strings.Builder
	sheet := NewSheet(&text, "a", "b", "c")
	if err := errors.Join(sheet.Add("=1+1", "@x", "ada"), sheet.Close()); err != nil || text.String() != "\ufeffa,b,c\n'=1+1,'@x,ada\n" {
		t.Errorf("got %q, %v", &text, err)
	}
}
