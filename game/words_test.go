package game

import (
	"strconv"
	"strings"
	"testing"
)

var (
	numbers = map[string]int{
		"50": 50, "+50": 50, "050": 50, "５０": 50, "٥٠": 50, "५०": 50, "-0": 0, "－１": -1, "1,000": 1000, "１，０００": 1000,
		"-1,000,000": -1e6, "2147483647": 1<<31 - 1, "-2147483648": -1 << 31, strings.Repeat("0", 100) + "7": 7,
	}
	notNumbers = []string{
		"", "+", "--1", "5.0", "1e2", "0x10", "1_000", "50,", ",50", "1,00", "0,100", "1000,000", "5O", "½", "²", "2147483648", "\xff",
	}
)

func TestParseNumber(t *testing.T) {
	for word, want := range numbers {
		if got, ok := ParseNumber(word); !ok || got != want {
			t.Errorf("%q reads as %d, %v", word, got, ok)
		}
	}
	for _, word := range notNumbers {
		if got, ok := ParseNumber(word); ok {
			t.Errorf("%q reads as %d", word, got)
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for word := range numbers {
		f.Add(word)
	}
	for _, word := range notNumbers {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		got, ok := ParseNumber(word)
		if plain, err := strconv.ParseInt(word, 10, 32); err == nil && (!ok || got != int(plain)) {
			t.Errorf("%q reads as %d, %v", word, got, ok)
		}
		if again, _ := ParseNumber(strconv.Itoa(got)); ok && (again != got || got != int(int32(got))) {
			t.Errorf("%q reads as %d, and that as %d", word, got, again)
		}
	})
}

// FuzzDialogues checks that whatever is typed, each result can be replayed.
func FuzzDialogues(f *testing.F) {
	f.Add("5 7\ny\n\nh l c\nｙ 1,000 -1")
	f.Fuzz(func(t *testing.T, input string) {
		secrets := Replay([]int{7})
		for _, d := range []Dialogue{NewClassic(ClassicMax, secrets), NewNine(secrets), &Guesser{}, &Adventure{}} {
			_, results := converse(d, strings.Split(input, "\n")...)
			for _, r := range results {
				if again := hunted(r.Span, r.Secret, r.Guesses...); again.Waste != r.Waste || again.Found != r.Found || again.Left != r.Left {
					t.Errorf("%+v replays as %+v", r, again)
				}
			}
		}
	})
}
