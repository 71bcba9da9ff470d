package check

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"guess.example.org/guess/game"
)

// A fake is the classic game as a Program, with edits to its output.
type fake struct {
	classic *game.Classic
	edit    *strings.Replacer
	output  string
	chunk   int // the most that one Receive returns
	done    bool
	sent    []string
}

func newFake(secrets game.Secrets, edits ...string) *fake {
	f := &fake{classic: game.NewClassic(game.ClassicMax, secrets), edit: strings.NewReplacer(edits...), chunk: 4096}
	f.say(f.classic.Start())
	return f
}

func (f *fake) say(step game.Step) {
	f.output += f.edit.Replace(step.Text + step.Prompt.Text)
	f.done = step.Done
}

func (f *fake) Send(line string) {
	f.sent = append(f.sent, line)
	f.say(f.classic.Answer(line))
}

func (f *fake) Receive() (string, error) {
	if f.output == "" && f.done {
		return "", io.EOF
	}
	if f.output == "" {
		return "", ErrSilent
	}
	text := f.output[:min(f.chunk, len(f.output))]
	f.output = f.output[len(text):]
	return text, nil
}

func draw(seed uint64, low, high int) game.Secrets {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(game.Span) int { return low + random.IntN(high-low+1) }
}

// thorough plays the two runs of guess check.
func thorough(secrets game.Secrets) Report {
	report := Live(newFake(secrets))
	if !report.OK {
		return report
	}
	return Long(newFake(secrets), report, func() bool { return false })
}

func wantProblem(t *testing.T, report Report, hint string) {
	t.Helper()
	if report.Status() != 1 || !strings.Contains(report.Problems[0].Hint, hint) {
		t.Errorf("want a problem with %q, got:\n%s", hint, report)
	}
	wantPrintable(t, report)
}

func wantPrintable(t *testing.T, report Report) {
	t.Helper()
	encoded, err := json.Marshal(report)
	if err != nil || strings.ContainsFunc(report.String()+string(encoded), func(r rune) bool { return r != '\n' && (r < ' ' || r > '~') }) {
		t.Errorf("not plain ASCII (%v): %q", err, report)
	}
	for line := range strings.Lines(report.String()) {
		if len(line) > 80 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestACorrectProgramAlwaysPassesAndIsFullyTried(t *testing.T) {
	for seed := range uint64(300) {
		program := newFake(draw(seed, 1, 100), "in 1 guesses", "in 1 guess", "\n", []string{"\n", "\r\n"}[seed%2])
		program.chunk = 1 + int(seed%40)
		report := Live(program)
		if !report.OK || len(report.Unchecked) != 2 || report.Games < 10 || report.Games > 20 {
			t.Fatalf("seed %d:\n%s", seed, report)
		}
		for _, answer := range []string{"y", "Y", "yes", "YES", "No"} {
			if !slices.Contains(program.sent, answer) {
				t.Fatalf("seed %d: %q was not tried", seed, answer)
			}
		}
	}
}

func TestTwoRunsLeaveNothingUncheckedUnlessTimeIsUp(t *testing.T) {
	if report := thorough(draw(1, 1, 100)); !report.OK || report.Games < 1010 || len(report.Unchecked) > 0 {
		t.Errorf("got:\n%s", report)
	}
	hurried := Long(newFake(draw(2, 1, 100)), Live(newFake(draw(1, 1, 100))), func() bool { return true })
	if !hurried.OK || hurried.Games > 30 || len(hurried.Unchecked) != 1 {
		t.Errorf("in a hurry, got:\n%s", hurried)
	}
}

func TestBadSecrets(t *testing.T) {
	wantProblem(t, thorough(draw(1, 0, 100)), "0 or less")
	wantProblem(t, thorough(draw(1, 1, 101)), "101 or more")
	wantProblem(t, thorough(draw(1, 1, 50)), "always from")
	if report := thorough(draw(1, 1, 99)); !report.OK || !strings.Contains(report.String(), "can be 100") {
		t.Errorf("with secrets up to 99, got:\n%s", report)
	}
	for _, secret := range []int{1, 42, 50} {
		wantProblem(t, Live(newFake(draw(1, secret, secret))), "never changes")
	}
}

func TestSwappedHintsAreNamedWhateverTheSecret(t *testing.T) {
	for secret := 1; secret <= 100; secret++ {
		wantProblem(t, Live(newFake(game.Replay([]int{secret, 30}), "higher\n", "lower\n", "lower\n", "higher\n")), "swapped")
	}
}

func TestAHintAtTheRightGuessIsNamedWhateverTheSecret(t *testing.T) {
	for secret := 1; secret <= 100; secret++ {
		wantProblem(t, Live(newFake(game.Replay([]int{secret}), "You got it", "lower\nYou got it")), "must get no hint")
	}
}

func TestLiveCauses(t *testing.T) {
	for _, test := range []struct{ old, new, hint string }{
		{"Your guess? ", "Your guess? \n", "with print, not println"},
		{"again? ", "again? \n", "print, not println"},
		{"Your guess? ", "Your guess?", "spaces differ"},
		{"Your guess? ", "Your guess?  ", "spaces differ"},
		{"Your guess? ", "Your guess: ", "punctuation"},
		{"Your guess? ", "", "without a prompt"},
		{"Your guess? ", "Your guess? higher\nYour guess? ", "without waiting"},
		{"higher\n", "higher\nhigher\nhigher\n", "repeats itself"},
		{"...\n", "...\nYou got it right in 0 guesses\n", "before any guess"},
		{"higher\n", "higher", "println, not print"},
		{"higher\n", "higher \n", "spaces differ"},
		{"higher\n", "Higher\n", "Capital"},
		{"higher\n", "Too low\n", "nothing else"},
		{"higher\n", "\x1b[31mhigher\u009b\n", "not plain text"},
		{"guesses\n\n", "guesses\n", "blank line is missing"},
		{"\nI'm", "\n\nI'm", "blank line too many"},
		{"I'm", "I\u2019m", "curly quote"},
		{"    total", "\ttotal", "tabs"},
		{"games   = ", "games   = 1", "count of games"},
		{"total guesses = ", "total guesses = 1", "+="},
	} {
		for _, chunk := range []int{1, 4096} {
			program := newFake(draw(1, 1, 100), test.old, test.new)
			program.chunk = chunk
			if report := Live(program); chunk > 1 {
				wantProblem(t, report, test.hint)
			} else if report.OK {
				t.Errorf("%q passes when it comes a byte at a time", test.new)
			}
		}
	}
}

func TestTheRestOfAnAnswerTakenForAGuess(t *testing.T) {
	program := &oneLetter{newFake(draw(1, 1, 100))}
	wantProblem(t, Live(program), "Read the whole word")
}

// A oneLetter reads one letter of an answer, as scanf(" %c") does, and stumbles on the rest.
type oneLetter struct{ *fake }

func (o *oneLetter) Send(line string) {
	o.fake.Send(line)
	if line == "yes" {
		o.output += "higher\n"
	}
}

func TestTheEndOfALiveRun(t *testing.T) {
	for _, test := range []struct {
		last string
		ends bool
		want string
	}{
		{"", true, "OK"},
		{"\n\n", true, "OK"},
		{"\nBye!\n", true, "expected: (no more output)\n  got:      Bye!"},
		{"\n", false, "still running"},
	} {
		report := Live(&ending{fake: newFake(draw(1, 1, 100)), last: test.last, ends: test.ends})
		if !strings.Contains(report.String(), test.want) {
			t.Errorf("want %q, got:\n%s", test.want, report)
		}
	}
}

// An ending is a fake with something else in place of its last line end.
type ending struct {
	*fake
	last string
	ends bool
}

func (e *ending) Send(line string) {
	e.fake.Send(line)
	if e.done {
		e.output, e.done = strings.TrimSuffix(e.output, "\n")+e.last, e.ends
	}
}

func assignmentLog(t testing.TB) string {
	t.Helper()
	log, err := os.ReadFile("testdata/run.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(log)
}

func edited(t testing.TB, edits ...string) []byte {
	return []byte(strings.NewReplacer(edits...).Replace(assignmentLog(t)))
}

func TestRunsAsPeopleCopyThem(t *testing.T) {
	log := assignmentLog(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(edited(t, "\n", "\r\n"))
	for name, run := range map[string][]byte{
		"clean":                []byte(log),
		"CR LF and a BOM":      append([]byte("\ufeff"), edited(t, "\n", "\r\n")...),
		"UTF-16":               utf16,
		"padded":               edited(t, "\n", "   \n"),
		"no-break spaces":      edited(t, " ", "\u00a0"),
		"shell":                []byte("$ javac Guess.java\n$ java Guess\n" + log + "$ "),
		"IDE":                  []byte("run:\n" + log + "\nProcess finished with exit code 0\n"),
		"no last line end":     []byte(strings.TrimSpace(log) + `PS C:\lab1> `),
		"twice":                []byte(log + log),
		"Enter before a guess": edited(t, "? 86\nYou", "?\n\n86\nYou"),
		"bad guess, ignored":   edited(t, "? 86\nYou", "? abc\nNumbers only!\nYour guess? 86\nYou"),
		"bad guess, counted":   edited(t, "? 100\nlower", "? 500\nlower"),
		"two on a line":        edited(t, "? 58\nlower\nYour guess? 56\n", "? 58 56\nlower\nYour guess? "),
		"own prompt":           edited(t, "? 56\n", "? 0\nFrom 1 to 100, please: 56\n"),
		"neither yes nor no":   edited(t, "? YES\n", "? maybe\nPardon? y\n", "? No", "? quit"),
	} {
		if report := Transcript(run); !report.OK || report.Games != 3 {
			t.Errorf("%s:\n%s", name, report)
		}
	}
}

func TestPastedCauses(t *testing.T) {
	upTo := func(text string) string {
		before, _, _ := strings.Cut(assignmentLog(t), text)
		return before
	}
	for hint, run := range map[string][]byte{
		"whole-number division": edited(t, "8.333333333333334", "8.0"),
		"all its digits":        edited(t, "8.333333333333334", "8,33"),
		"swapped":               edited(t, "higher\n", "lower\n", "lower\n", "higher\n"),
		"No number fits":        edited(t, "? 88\nlower", "? 81\nlower"),
		"0 or less":             []byte(upTo("20\n") + "1\nlower\nYour guess? 0\nYou got it right in 2 guesses"),
		"print, not println":    edited(t, "guess? ", "guess?\n"),
		"spaces differ":         edited(t, "guess? ", "guess?"),
		"again in each game":    edited(t, "in 12", "in 20"),
		"largest count":         edited(t, "= 12", "= 120"),
		`misread "YES"`:         edited(t, "YES\n\nI'm thinking of a number...", "YES\n\nOverall results:"),
		"instructions once":     edited(t, "Yes\n\n", "Yes\n\n"+opening[0]+"\n"),
		"Capital":               edited(t, "This program", "this program"),
		"one more line":         edited(t, "    max guesses   = 12", "$"),
		"stops here":            []byte(upTo("YES")),
		"copy all of it":        []byte(upTo("58") + "^C\n$ "),
	} {
		wantProblem(t, Transcript(run), hint)
	}
}

func TestTheReportSaysWhatARunCouldNotShow(t *testing.T) {
	log := assignmentLog(t)
	for _, test := range []struct {
		run, doubt string
		ok         bool
	}{
		{log, `"play again?": y, Y, yes, n.`, true},
		{log + log, "Any run after the first", true},
		{string(edited(t, "= 25", "= 26")) + log, "Any run after the first", false},
		{strings.Split(log, "58")[0] + "abc\njava.util.InputMismatchException\n", "The overall results", true},
	} {
		if report := Transcript([]byte(test.run)); report.OK != test.ok || !strings.Contains(report.String(), test.doubt) {
			t.Errorf("want %q, got:\n%s", test.doubt, report)
		}
	}
}

func TestWhatIsNoRunIsNotJudged(t *testing.T) {
	for reason, run := range map[string][]byte{
		"no run":              nil,
		"This is no run":      []byte("public class Guess {\n}\n"),
		"guesses are missing": edited(t, "? 20\n", "? "),
		"at most 128 KB":      make([]byte, MaxTranscript+1),
	} {
		if report := Transcript(run); report.Status() != 2 || !strings.Contains(report.Problems[0].Hint, reason) {
			t.Errorf("want %q, got:\n%s", reason, report)
		}
	}
}

func TestReport(t *testing.T) {
	report := Transcript(append([]byte("$ java Guess\n"), edited(t, "8.333333333333334", "8", "= 12", "= 5")...))
	const want = `The program differs from the assignment.

The input so far:
  game 1: 20 40 60 80 100 90 88 86 Yes
  game 2: 20 40 60 80 82 84 86 88 90 92 94 93 YES
  game 3: 20 40 60 58 56 No

The lines just before:
  Overall results:
      total games   = 3
      total guesses = 25

Line 73 differs (_ is a space):
  expected: ____guesses/game__=_8.333333333333334
  got:      ____guesses/game__=_8
                                 ^

This is whole-number division, which drops the fraction. In Java, make one side
a double first: (double) guesses / games.

Line 74 differs (_ is a space):
  expected: ____max_guesses___=_12
  got:      ____max_guesses___=_5
                                ^

Keep the largest count of any game: change it only when a game took more.
`
	if report.String() != want {
		t.Errorf("got:\n%s", report)
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(edited(f))
	f.Add(edited(f, "? 40", "? x", "? Yes", "?\nq", "? 80\nhigher", "? 100\nhigher"))
	f.Add([]byte("\xff\xfeY\x00o\x00u\x00r\x00g\x00u\x00e\x00s\x00s\x00"))
	f.Fuzz(func(t *testing.T, run []byte) {
		report := Transcript(run)
		wantPrintable(t, report)
		if report.OK != (len(report.Problems) == 0) || len(report.String()) > 16<<10 {
			t.Errorf("got:\n%s", report)
		}
	})
}
