package game

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// converse plays lines and then leaves. It returns the screen, with each line
// echoed, and the results.
func converse(d Dialogue, lines ...string) (string, []Result) {
	var screen strings.Builder
	var results []Result
	for step := d.Start(); ; {
		screen.WriteString(step.Text + step.Prompt.Text)
		if step.Result != nil {
			results = append(results, *step.Result)
		}
		switch {
		case step.Done:
			return screen.String(), results
		case step.Rest != "":
			step = d.Answer(step.Rest)
		case len(lines) == 0:
			step = d.Leave()
		default:
			screen.WriteString(lines[0] + "\n")
			step, lines = d.Answer(lines[0]), lines[1:]
		}
	}
}

func TestClassicWhereTheLogIsSilent(t *testing.T) {
	overall := func(games, guesses int, mean string, most int) string {
		return fmt.Sprintf("\nOverall results:\n    total games   = %d\n    total guesses = %d\n    guesses/game  = %s\n    max guesses   = %d\n",
			games, guesses, mean, most)
	}
	const again = "\nDo you want to play again? "
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"words, not lines": {
			[]string{"20 60\t 50 n"},
			"20 60\t 50 n\nhigher\nYour guess? lower\nYour guess? You got it right in 3 guesses\n" + again + overall(1, 3, "3.0", 3),
		},
		"empty lines": {
			[]string{"", " ", "50", "", "no"},
			"\n \n50\nYou got it right in 1 guesses\n" + again + "\nno\n" + overall(1, 1, "1.0", 1),
		},
		"out of range": {[]string{"-7", "1,000"}, "-7\nhigher\nYour guess? 1,000\nlower\nYour guess? "},
		"no number drops its line": {
			[]string{"fifty 50", "50"},
			"fifty 50\n" + NotANumber + "Your guess? 50\nYou got it right in 1 guesses\n" + again + overall(1, 1, "1.0", 1),
		},
		"any y plays again, and an unfinished game is left out": {
			[]string{"50 Yak 1"},
			"50 Yak 1\nYou got it right in 1 guesses\n" + again + "\n" + Thinking + "Your guess? higher\nYour guess? " + overall(1, 1, "1.0", 1),
		},
	} {
		screen, _ := converse(NewClassic(ClassicMax, Replay([]int{50})), c.lines...)
		if _, got, _ := strings.Cut(screen, "Your guess? "); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, c.want)
		}
	}
}

func TestClassicEndsAGameAtTheMostGuesses(t *testing.T) {
	screen, results := converse(NewClassic(ClassicMax, Replay([]int{50})), strings.Repeat("1 ", MaxGuesses), "y 50")
	if len(results) != 2 || results[0].Found || len(results[0].Guesses) != MaxGuesses || !results[1].Found {
		t.Fatalf("got %d results, want one abandoned at the limit and one won", len(results))
	}
	if !strings.Contains(screen, outOfGuesses) || !strings.Contains(screen, "total guesses = 1\n") {
		t.Errorf("the screen ends in %q", screen[len(screen)-400:])
	}
}

func TestLeavingGivesAResultOnlyAfterAGuess(t *testing.T) {
	for want, lines := range [][]string{{}, {"1"}, {"50", "y", "1"}} {
		if _, results := converse(NewClassic(ClassicMax, Replay([]int{50})), lines...); len(results) != want {
			t.Errorf("%q gives %d results, want %d", lines, len(results), want)
		}
	}
}

func TestNine(t *testing.T) {
	const ask = "Guess a secret integer in the range of 1 to 9 inclusively (-1 to terminate) "
	want := ask + "5\nThe secret number is larger than your guessed number. Please retry.\n" +
		ask + "8\nThe secret number is smaller than your guessed number. Please retry.\n" +
		ask + "6\nCongratulations! You are correct. Number of guesses = 3. Bye.\n"
	if screen, _ := converse(NewNine(Replay([]int{6})), "5", "8", "6", "7"); screen != want {
		t.Errorf("got %q", screen)
	}
	if _, results := converse(NewNine(Replay([]int{6})), "5 -1 6"); len(results) != 1 || !slices.Equal(results[0].Guesses, []int{5}) {
		t.Errorf("-1 must end the game and be no guess, got %+v", results)
	}
}

func TestSequences(t *testing.T) {
	if got := Sequences(); got != "2 5 8 11 14\n2 4 16 256\n25 12 6 3 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestGuesserTranscript(t *testing.T) {
	want := `Hello, what is your name? Ada
Welcome Ada! Please think of a number from 1 to 1024. I will guess a number and you will tell me if your number is HIGHER, LOWER, or if I am CORRECT.
I guess 512. Is your number HIGHER, LOWER, or am I CORRECT? higher
I guess 768. Is your number HIGHER, LOWER, or am I CORRECT? hmm
Please answer HIGHER, LOWER or CORRECT (h, l or c), or quit to leave.
I guess 768. Is your number HIGHER, LOWER, or am I CORRECT? CORRECT
I win! Thanks for playing!
`
	if screen, _ := converse(&Guesser{}, "Ada", "higher", "hmm", "CORRECT"); screen != want {
		t.Errorf("got %q", screen)
	}
}

// Every sequence of answers ends in a win or in a contradiction, so walking them
// all covers each number and each lie.
func TestGuesserFindsEveryNumberAndNoticesEveryContradiction(t *testing.T) {
	var found []int
	contradictions := 0
	var walk func(answers []string, above, below int)
	walk = func(answers []string, above, below int) {
		screen, results := converse(&Guesser{}, answers...)
		if above+1 == below {
			contradictions++
			last := screen[strings.LastIndex(screen, "That cannot be"):]
			if strings.Contains(screen, "I win") || results[0].Found || !results[0].Contradicted ||
				(above > 0 && !strings.Contains(last, fmt.Sprint("HIGHER than ", above))) ||
				(below <= GuesserMax && !strings.Contains(last, fmt.Sprint("LOWER than ", below))) {
				t.Fatalf("%q ends in %q", answers, last)
			}
			return
		}
		question := screen[strings.LastIndex(screen, "I guess ")+len("I guess "):]
		number, _, _ := strings.Cut(question, ".")
		guess, err := strconv.Atoi(number)
		if err != nil || len(answers) > 11 {
			t.Fatalf("after %q comes %q", answers, question)
		}
		if _, results := converse(&Guesser{}, append(slices.Clone(answers), "c")...); results[0].Found && results[0].Waste == 0 {
			found = append(found, results[0].Secret)
		}
		walk(append(slices.Clone(answers), "H"), guess, below)
		walk(append(slices.Clone(answers), "Lower"), above, guess)
	}
	walk([]string{"Ada"}, 0, GuesserMax+1)
	slices.Sort(found)
	found = slices.Compact(found)
	if len(found) != GuesserMax || found[0] != 1 || contradictions != GuesserMax+1 {
		t.Errorf("found %d numbers and %d contradictions", len(found), contradictions)
	}
}

func TestAdventure(t *testing.T) {
	screen, results := converse(&Adventure{}, "1", "1,000,000,001", "1,000,000,000", "l c", "y", "2", "l", "y 3 c", "n")
	for part, times := range map[string]int{
		"Please pick a maximum": 2, "at most 30 guesses": 1, "I guess 250000000.": 1, "That cannot be": 1, "I win!": 2,
		"Numbers found: 2. On average I needed 1.50 guesses.\n": 1,
	} {
		if strings.Count(screen, part) != times {
			t.Errorf("want %q %d times in:\n%s", part, times, screen)
		}
	}
	if len(results) != 2 {
		t.Errorf("got %d results", len(results))
	}
}
