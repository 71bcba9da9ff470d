package check

import (
	"errors"
	"io"
	"slices"
	"strings"

	"guess.example.org/guess/game"
)

// A Program is a student's program that is running.
type Program interface {
	// Send types a line, and starts the time that the program has to answer it.
	Send(line string)
	// Receive waits for more output. It fails with ErrSilent once that time is
	// up. Any other error is the end of the output.
	Receive() (string, error)
}

// ErrSilent says that a program has not answered in time.
var ErrSilent = errors.New("no answer in time")

var errEndless = errors.New("a line that does not end")

// A plan says how long a live run is, and how it ends.
type plan struct {
	enough func(games int) bool
	no     string
	extra  int // games played beyond enough
}

const fewGames, manyGames = 10, 1000

// edgeDoubt begins the one doubt that only many games can raise.
const edgeDoubt = "Whether the secret can be"

var (
	shortPlan = plan{enough: func(games int) bool { return games >= fewGames }, no: "No"}
	yeses     = []string{"y", "Y", "yes", "YES"}
)

// Live plays one run of about ten games.
func Live(program Program) Report { return play(program, shortPlan) }

// Long plays a second run of a program that has passed Live, and reports on both.
// It has a thousand games, or as many as fit before timeUp.
func Long(program Program, first Report, timeUp func() bool) Report {
	report := play(program, plan{enough: func(games int) bool { return games >= manyGames || timeUp() }, no: "n"})
	report.Games += first.Games
	report.Unchecked = slices.DeleteFunc(report.Unchecked, func(doubt string) bool {
		return !slices.Contains(first.Unchecked, doubt) && !strings.HasPrefix(doubt, edgeDoubt)
	})
	return report
}

func play(program Program, plan plan) Report {
	run := &live{program: program}
	run.receive()
	if run.unread == "" && errors.Is(run.end, io.EOF) {
		return Unjudged("The program ended before it printed anything. Does it compile, and start when you run it by hand?")
	}
	return (&judge{run: run, plan: plan}).verdict()
}

// again answers "play again?". It plays a few games more than enough while the
// results could not tell a right program from a wrong one.
func (p *plan) again(lengths []int) string {
	const mostExtra = 10
	if p.enough(len(lengths)) {
		if p.extra == mostExtra || (longMean(lengths) && varied(lengths)) {
			return p.no
		}
		p.extra++
	}
	return yeses[(len(lengths)-1)%len(yeses)]
}

// longMean reports whether the mean has endless decimals, so that any rounding shows.
func longMean(lengths []int) bool {
	guesses := int64(0)
	for _, length := range lengths {
		guesses += int64(length)
	}
	return guesses > 0 && guesses*1e12%int64(len(lengths)) != 0
}

// varied reports whether the longest game is neither the first nor the last.
func varied(lengths []int) bool {
	return len(lengths) > 0 && slices.Max(lengths) > max(lengths[0], lengths[len(lengths)-1])
}

// choose picks a guess. It halves, except that the second game and a few more
// begin by working inwards from both ends, which makes them long.
func choose(games, guesses int, left game.Span) int {
	if games%3 != 1 || games > 2*fewGames || guesses >= 8 {
		return left.Median()
	}
	if guesses%2 == 0 {
		return left.Low
	}
	return left.High
}

// A live run holds little more than one line of the program's output.
type live struct {
	program Program
	unread  string
	end     error
	passed  int // lines
}

func (l *live) receive() {
	const longestLine = 4096
	if len(l.unread) > longestLine {
		l.end = errEndless
		return
	}
	text, err := l.program.Receive()
	l.unread += text
	if errors.Is(err, ErrSilent) {
		l.end = ErrSilent
	} else if err != nil {
		l.end = io.EOF
	}
}

func (l *live) peek() (string, error) {
	for l.end == nil && !strings.Contains(l.unread, "\n") {
		l.receive()
	}
	line, _, finished := strings.Cut(l.unread, "\n")
	if !finished {
		return line, l.end
	}
	return strings.TrimSuffix(line, "\r"), nil
}

func (l *live) line() int { return l.passed + 1 }

func (l *live) skip() {
	_, l.unread, _ = strings.Cut(l.unread, "\n")
	l.passed++
}

func (l *live) answer(prompt, choice string) (string, bool) {
	for l.end == nil && len(l.unread) < len(prompt) && strings.HasPrefix(prompt, l.unread) {
		l.receive()
	}
	if l.unread == prompt {
		l.skip()
		l.program.Send(choice)
		return choice, true
	}
	got, unfinished := l.peek()
	if got == prompt && unfinished == nil {
		got += "\n"
	}
	return got, false
}
