package game

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	hundred   = Span{1, 100}
	tollFour  = &Twist{Kind: Toll, Toll: 4}
	twoLives  = &Twist{Kind: Lives, Lives: 2, Toll: 5}
	seventies = &Twist{Kind: Odds, Low: 71, High: 80, Times: 20}
)

func halve(hunt Hunt) Hunt {
	hunt.Guesses = slices.Clone(hunt.Guesses)
	for !hunt.Found {
		hunt.Play(hunt.Left.Median())
	}
	return hunt
}

func TestWorkedExamples(t *testing.T) {
	for _, c := range []struct {
		twist               *Twist
		json                string
		par, halving, waste float64
		free                Span
		guesses             []int
		cost                int
	}{
		{nil, `null`, 5.8, 0, 0, Span{37, 64}, []int{50}, 1},
		{tollFour, `{"kind":"toll","toll":4}`, 10.73, 1.7, 1.623333, Span{26, 32}, []int{50, 75, 62, 68, 65}, 11},
		{twoLives, `{"kind":"lives","lives":2,"toll":5}`, 6.53, 1.4, 2.303163, Span{30, 37}, []int{50, 25, 12, 18, 15}, 9},
		{seventies, `{"kind":"odds","low":71,"high":80,"times":20}`, 4.289655, 1.5, 1.795815, Span{74, 75}, []int{50, 75, 62, 68, 65}, 5},
	} {
		puzzle := Puzzle{hundred, c.twist}
		if text, _ := json.Marshal(c.twist); string(text) != c.json {
			t.Errorf("%s is written as %s", c.json, text)
		}
		if par, free := puzzle.Par().Guesses(), puzzle.FreeOpenings(); par != c.par || !slices.Equal(free, []Span{c.free}) {
			t.Errorf("%s: par is %v, and the free openings are %v", c.json, par, free)
		}
		if hunt := puzzle.NewHunt(c.guesses[len(c.guesses)-1], c.guesses...); hunt.Waste.Guesses() != c.waste || hunt.Cost != c.cost {
			t.Errorf("%s: the game wastes %v and costs %d", c.json, hunt.Waste.Guesses(), hunt.Cost)
		}
		var halving float64
		for secret := 1; secret <= 100; secret++ {
			chance := float64(c.twist.weight(Span{secret, secret})) / float64(c.twist.weight(hundred))
			halving += chance * halve(puzzle.NewHunt(secret)).Waste.Guesses()
		}
		if math.Abs(halving-c.halving) > 0.1 {
			t.Errorf("%s: halving wastes %v", c.json, halving)
		}
	}
}

// bruteForce is the expected cost of a guess and the best play after it, by
// trying every strategy, straight from the rules.
func bruteForce(twist Twist, low, high, lives, guess int) float64 {
	chance := func(low, high int) (sum float64) {
		for n := low; n <= high; n++ {
			sum++
			if twist.Low <= n && n <= twist.High {
				sum += float64(twist.Times - 1)
			}
		}
		return sum
	}
	tooHigh := 1.0
	if lives == 0 && twist.Toll > 0 {
		tooHigh = float64(twist.Toll)
	}
	return (chance(low, guess-1)*(tooHigh+bruteBest(twist, low, guess-1, max(lives-1, 0))) +
		chance(guess, guess) + chance(guess+1, high)*(1+bruteBest(twist, guess+1, high, lives))) / chance(low, high)
}

func bruteBest(twist Twist, low, high, lives int) float64 {
	if low > high {
		return 0
	}
	best := math.Inf(1)
	for guess := low; guess <= high; guess++ {
		best = min(best, bruteForce(twist, low, high, lives, guess))
	}
	return best
}

func TestSolverAgreesWithBruteForce(t *testing.T) {
	span, scattered := Span{11, 18}, false
	for _, twist := range []Twist{
		{Kind: Toll, Toll: 3}, {Kind: Toll, Toll: 5}, {Kind: Lives, Lives: 1, Toll: 5}, *twoLives,
		{Kind: Odds, Low: 11, High: 11, Times: 4}, {Kind: Odds, Low: 13, High: 16, Times: 2}, {Kind: Odds, Low: 18, High: 18, Times: 3},
	} {
		position := Puzzle{span, &twist}.start()
		for lives := range twist.Lives + 1 {
			for low := span.Low; low <= span.High; low++ {
				for high := low; high <= span.High; high++ {
					position.Left, position.Lives = Span{low, high}, lives
					best, free := bruteBest(twist, low, high, lives), position.FreeRanges()
					scattered = scattered || len(free) > 1
					for guess := low; guess <= high; guess++ {
						want := bruteForce(twist, low, high, lives, guess) - best
						isFree := slices.ContainsFunc(free, func(s Span) bool { return s.Holds(guess) })
						if got := position.WasteOf(guess).Guesses(); math.Abs(got-want) > 1e-6 || isFree != (want < 1e-9) {
							t.Fatalf("%+v, %d..%d, %d lives: %d wastes %v, want %v; free are %v", twist, low, high, lives, guess, got, want, free)
						}
					}
				}
			}
		}
	}
	if !scattered {
		t.Error("no position had free guesses that do not lie side by side")
	}
}

func TestSolverAgreesWithTheClosedFormula(t *testing.T) {
	for _, neutral := range []*Twist{{Kind: Toll, Toll: 1}, {Kind: Lives, Lives: 2, Toll: 1}, {Kind: Odds, Low: 9, High: 20, Times: 1}} {
		position := Puzzle{Span{1, 120}, neutral}.start()
		for low := 1; low <= 120; low++ {
			left := Span{low, 120}
			position.Left = left
			if position.par() != left.Par() || position.Free() != left.Free() {
				t.Fatalf("%+v on %v: par is %v, and free are %v", neutral, left, position.par(), position.Free())
			}
			for guess := 0; guess <= 121; guess++ {
				if got := position.WasteOf(guess); got != left.Waste(guess) {
					t.Fatalf("%+v on %v: %d wastes %v", neutral, left, guess, got)
				}
			}
		}
	}
}

func TestAGuessThatIsNoCandidateCostsNoTollOrLife(t *testing.T) {
	for _, twist := range []*Twist{tollFour, twoLives} {
		hunt := Puzzle{hundred, twist}.NewHunt(10, 30)
		if move := hunt.Play(60); move.Waste != OneGuess || move.Cost != 1 || move.After != move.Position {
			t.Errorf("%+v: got %+v", twist, move)
		}
	}
}

func TestDrawnPuzzlesKeepToTheirBounds(t *testing.T) {
	var last TwistKind
	seen := map[TwistKind]int{}
	for i := range 600 {
		draw := KeyedDraw("key", strconv.Itoa(i))
		kind := DrawKind(draw, last)
		p := DrawPuzzle(draw, kind)
		twist, likely := *p.Twist, Span{p.Twist.Low, p.Twist.High}
		fits := map[TwistKind]bool{
			Toll:  Span{3, 5}.Holds(twist.Toll) && twist.Lives == 0,
			Lives: Span{1, 2}.Holds(twist.Lives) && twist.Toll == 5,
			Odds:  Span{5, 15}.Holds(likely.Size()) && Span{10, 30}.Holds(twist.Times) && p.Span.Holds(likely.Low) && p.Span.Holds(likely.High),
		}
		if kind == last || !fits[kind] || !(Span{80, 120}).Holds(p.Span.Size()) || !p.Span.Holds(p.DrawSecret(draw)) || len(twist.Rule()) > 80 {
			t.Fatalf("after %s comes %v with %+v", last, p.Span, twist)
		}
		seen[kind]++
		last = kind
	}
	if min(seen[Toll], seen[Lives], seen[Odds]) < 150 {
		t.Errorf("the kinds came %v times", seen)
	}
}

func TestSecretsFollowTheOdds(t *testing.T) {
	counts := map[int]int{}
	for ticket := 1; ticket <= 290; ticket++ {
		counts[Puzzle{hundred, seventies}.DrawSecret(func(_ string, from Span) int { return min(ticket, from.High) })]++
	}
	if len(counts) != 100 || counts[70] != 1 || counts[71] != 20 || counts[80] != 20 || counts[81] != 1 || counts[100] != 1 {
		t.Errorf("got %v", counts)
	}
}

func TestLeavingATwistNeverBeatsHalvingOn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 30 {
		puzzle := DrawPuzzle(KeyedDraw("key", strconv.Itoa(i)), TwistKinds[i%3])
		for secret := puzzle.Span.Low; secret <= puzzle.Span.High; secret++ {
			left := Result{Hunt: puzzle.NewHunt(secret, puzzle.Span.Low+random.IntN(120))}
			guesses, waste := left.Charge()
			if on := halve(left.Hunt); !left.Found && (guesses <= len(on.Guesses) || waste < on.Waste+OneGuess) {
				t.Fatalf("%+v: leaving costs %d guesses and %v", on, guesses, waste.Guesses())
			}
		}
	}
}

func TestTwistedTranscriptAndItsResumption(t *testing.T) {
	const intro = "I'm thinking of a number between 1 and 100.\nLives: your first 2 guesses that are too high cost 1, and later ones cost 5.\n"
	puzzle := Puzzle{hundred, twoLives}
	screen, results := converse(NewTwisted(ModeTwist, puzzle.NewHunt(15)), "50", "25")
	want := intro + "Your guess? 50\nlower\nThat cost 1. Lives left: 1.\nYour guess? 25\nlower\nThat cost 1. Lives left: 0.\nYour guess? "
	if screen != want || len(results) != 1 || results[0].Found {
		t.Fatalf("got %q and %+v", screen, results)
	}
	screen, results = converse(NewTwisted(ModeDaily, results[0].Hunt), "18", "15")
	want = intro + "You guessed 50: lower\nThat cost 1. Lives left: 1.\nYou guessed 25: lower\nThat cost 1. Lives left: 0.\n" +
		"Your guess? 18\nlower\nThat cost 5. Lives left: 0.\nYour guess? 15\nYou got it right in 4 guesses\n"
	if screen != want || len(results) != 1 || !results[0].Found || results[0].Mode != ModeDaily {
		t.Errorf("got %q and %+v", screen, results)
	}
}

func TestStepsCarryTheHintAndTheRangeLeft(t *testing.T) {
	secrets := Replay([]int{3})
	for _, d := range []Dialogue{NewClassic(9, secrets), NewNine(secrets), NewTwisted(ModeTwist, Puzzle{Span{1, 9}, tollFour}.NewHunt(3))} {
		d.Start()
		if step := d.Answer("6"); step.Hint != Lower || step.Left != (Span{1, 5}) {
			t.Errorf("%T gives %+v", d, step)
		}
	}
}

func TestASearchGoesOnFromItsStoredGuesses(t *testing.T) {
	search := NewSearch(ModeGuesser, 9)
	for _, hint := range []Hint{Higher, Lower, Lower} {
		search = Search{Mode: ModeGuesser, Hunt: Puzzle{Span: search.Span}.NewHunt(search.Secret, search.Guesses...)}
		search.Answer(hint)
	}
	if !search.Over() || !search.Result().Contradicted || !strings.Contains(search.Contradiction(Lower), "HIGHER than 5 and LOWER than 6") {
		t.Errorf("got %+v", search)
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, twist := range []*Twist{tollFour, twoLives, seventies} {
		b.Run(string(twist.Kind), func(b *testing.B) {
			for b.Loop() {
				solve(Span{1, 120}, *twist)
			}
		})
	}
}
