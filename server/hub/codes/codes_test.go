package codes

import (
	"math"
	"testing"

	"guess.example.org/guess/game"
)

func TestPasscodesAreReadAsPeopleTypeThem(t *testing.T) {
	stored := hashPasscode("01AB-CDEF-GHJK", "salt")
	for typed, want := range map[string]bool{
		"01AB-CDEF-GHJK": true, "01abcdefghjk": true, "OLab cdef ghjk": true, "０１AB－CDEF－GHJK": true, "01AB-CDEF-GHJM": false, "": false,
	} {
		if PasscodeMatches(typed, stored) != want {
			t.Errorf("%q: want %v", typed, want)
		}
	}
	if PasscodeMatches("", "") {
		t.Error("a player without a passcode must not match the empty one")
	}
}

func TestSecretsAreUniform(t *testing.T) {
	const draws = 90_000
	var counts [11]float64
	for range draws {
		counts[Draw(game.Span{Low: 1, High: 9})]++
	}
	for n, count := range counts {
		want := draws / 9.0
		if n == 0 || n == 10 {
			want = 0
		}
		if math.Abs(count-want) > want/10 { // ten standard deviations
			t.Errorf("%d came up %v times", n, count)
		}
	}
}
