package game

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func hunted(span Span, secret int, guesses ...int) Result {
	result := Result{Hunt: NewHunt(span, secret)}
	for _, guess := range guesses {
		result.Guess(guess)
	}
	return result
}

func TestWasteOfTheClassicLog(t *testing.T) {
	for want, guesses := range map[string][]int{
		"1.85": {20, 40, 60, 80, 100, 90, 88, 86},
		"3.61": {20, 40, 60, 80, 82, 84, 86, 88, 90, 92, 94, 93},
		"1.59": {20, 40, 60, 58, 56},
	} {
		if got := fmt.Sprintf("%.2f", hunted(Span{1, 100}, guesses[len(guesses)-1], guesses...).Waste.Guesses()); got != want {
			t.Errorf("%v wastes %s, want %s", guesses, got, want)
		}
	}
	if all := (Span{1, 100}); all.Free() != (Span{37, 64}) || all.Par().Guesses() != 5.8 {
		t.Errorf("free openings are %v, and par is %v", all.Free(), all.Par().Guesses())
	}
}

func TestWasteAgreesWithBruteForce(t *testing.T) {
	best := []float64{0} // the least expected guesses, by count of candidates
	for n := 1; n <= 150; n++ {
		expected := func(guess int) float64 {
			below, above := guess-1, n-guess
			return 1 + (float64(below)*best[below]+float64(above)*best[above])/float64(n)
		}
		least := math.Inf(1)
		for guess := 1; guess <= n; guess++ {
			least = min(least, expected(guess))
		}
		best = append(best, least)
		span := Span{1, n}
		for guess := 1; guess <= n; guess++ {
			want := expected(guess) - least
			if got := span.Waste(guess).Guesses(); math.Abs(got-want) > 1e-6 || span.Free().Holds(guess) != (want < 1e-9) {
				t.Fatalf("guessing %d of %d wastes %v, want %v; free are %v", guess, n, got, want, span.Free())
			}
		}
		if span.Waste(0) != OneGuess || span.Waste(n+1) != OneGuess {
			t.Fatalf("a guess outside 1..%d must waste 1", n)
		}
	}
}

func TestEqualWasteTiesHoweverItAddsUp(t *testing.T) {
	third := Span{1, 3}.Waste(1)
	if (3 * third).Millionths() != OneGuess.Millionths() {
		t.Errorf("three thirds make %d millionths", (3 * third).Millionths())
	}
}

func TestWasteOfTheLargestRange(t *testing.T) {
	if all := (Span{1, math.MaxInt32}); all.Waste(all.Median()) != 0 || math.Abs(all.Waste(1).Guesses()-1) > 1e-6 {
		t.Errorf("the median wastes %v, and the edge %v", all.Waste(all.Median()), all.Waste(1))
	}
}

func TestLeavingNeverBeatsPlayingOnWell(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		result := hunted(Span{1, 100}, 1+random.IntN(100))
		for range 1 + random.IntN(4) {
			if guess := random.IntN(110); guess != result.Secret {
				result.Guess(guess)
			}
		}
		leftGuesses, leftWaste := result.Charge()
		for !result.Found {
			result.Guess(result.Left.Median())
		}
		if guesses, waste := result.Charge(); leftGuesses <= guesses || leftWaste != waste+OneGuess {
			t.Fatalf("%+v: leaving cost %d guesses and %d waste", result, leftGuesses, leftWaste)
		}
	}
}
