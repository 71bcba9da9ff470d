// Package check judges a student's program against the classic dialogue, by
// playing it or by reading a pasted run. The program draws its own secrets, so
// they are inferred from its hints. The caller supplies all I/O and time limits.
package check

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"guess.example.org/guess/game"
)

// A run is one execution of the student's program, as its screen shows it.
type run interface {
	// peek returns the next line without its line end. If the line is unfinished,
	// it also returns why: io.EOF, ErrSilent or errEndless.
	peek() (string, error)
	// line is the number of the next line.
	line() int
	// skip passes over the line that peek returned.
	skip()
	// answer passes over a prompt and returns what was typed at it, which in a
	// live run is choice. If the prompt is not next, it returns what is, and false.
	answer(prompt, choice string) (string, bool)
}

// A judge follows one run beside the classic dialogue, up to the first difference.
type judge struct {
	run    run
	pasted *paste // nil in a live run
	plan   plan
	report Report

	// classic supplies the expected text. Its secret is always hit, so it can be
	// made to count any game by as many misses as the student's program had.
	classic *game.Classic
	screen  []string // the last few lines
	input   []string // what was typed, a line for each game
	answers []string // to "play again?"
	lengths []int    // of the finished games
	secrets []int
}

const hit, miss = "1", "2"

func newClassic() *game.Classic { return game.NewClassic(game.ClassicMax, game.Replay([]int{1})) }

// The lines of the dialogue that others are recognised by.
var (
	opening              = lines(newClassic().Start().Text)
	thinking             = opening[len(opening)-1]
	againPrompt, closing = shortestGame()
	classicSpan          = game.Span{Low: 1, High: game.ClassicMax}
)

func shortestGame() (prompt string, results []string) {
	classic := newClassic()
	classic.Start()
	prompt = classic.Answer(hit).Prompt.Text
	return prompt, lines(classic.Leave().Text)[1:]
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func reply(hint game.Hint, count int) string { return lines(game.ClassicReply(hint, count))[0] }

// verdict follows the run, and reports on it.
func (j *judge) verdict() Report {
	j.report.Problems = []Problem{}
	j.follow()
	j.report.Games = len(j.lengths)
	j.report.OK = len(j.report.Problems) == 0
	if j.report.OK {
		j.report.Unchecked = j.unchecked()
	}
	return j.report
}

func (j *judge) follow() {
	j.classic = newClassic()
	step := j.classic.Start()
	for !step.Done {
		if !j.expect(step.Text) || !j.game() {
			return
		}
		answer, ok := j.ask(againPrompt, j.plan.again(j.lengths))
		if !ok {
			return
		}
		j.answers = append(j.answers, answer)
		if yesOrNo(answer) {
			step = j.classic.Answer(answer)
			continue
		}
		step, ok = j.skipAnswer()
		if !ok {
			return
		}
	}
	j.results(lines(step.Text))
}

// unchecked is what a run with no difference could not show.
func (j *judge) unchecked() (doubts []string) {
	if j.pasted != nil {
		doubts = j.pasted.unchecked()
	}
	untried := slices.DeleteFunc(append(slices.Clone(yeses), "n", "No"), func(answer string) bool { return slices.Contains(j.answers, answer) })
	if len(untried) > 0 {
		doubts = append(doubts, `These answers to "play again?": `+strings.Join(untried, ", ")+".")
	}
	if !longMean(j.lengths) {
		doubts = append(doubts, "A mean with many decimals, such as that of 25 guesses in 3 games.")
	}
	if !varied(j.lengths) {
		doubts = append(doubts, "The maximum, when the longest game is neither the first nor the last.")
	}
	if len(j.lengths) < manyGames {
		doubts = append(doubts, "Whether the secret is always from 1 to 100, which takes a thousand games to tell.")
	}
	// Chance does this to a correct program once in 10,000 checks, so it fails none.
	for _, edge := range []int{classicSpan.Low, classicSpan.High} {
		if len(j.lengths) >= manyGames && !slices.Contains(j.secrets, edge) {
			doubts = append(doubts, fmt.Sprintf("%s %d. It never was, so look at the range that is drawn.", edgeDoubt, edge))
		}
	}
	return doubts
}

// game follows one game from its first prompt to the blank line after its win.
func (j *judge) game() bool {
	var moves []game.Move
	for left := classicSpan; ; {
		typed, ok := j.ask(game.GuessPrompt.Text, strconv.Itoa(choose(len(j.lengths), len(moves), left)))
		if !ok {
			return false
		}
		guess, isNumber := game.ParseNumber(typed)
		got, _ := j.run.peek()
		hint := hintOf(got)
		if !isNumber || (!classicSpan.Holds(guess) && hint != game.Correct) {
			return j.skipGame(len(moves))
		}
		moves = append(moves, game.Move{Guess: guess, Hint: hint})
		if hint == "" {
			j.differ(reply(possibleHint(left, guess), len(moves)), got)
			return false
		}
		if !fits(left, moves[len(moves)-1:]) {
			j.contradiction(left, moves)
			return false
		}
		if hint == game.Correct {
			j.secrets = append(j.secrets, guess)
			return j.win(len(moves))
		}
		if !j.expect(reply(hint, len(moves))) {
			return false
		}
		left = left.After(guess, hint)
	}
}

func (j *judge) win(count int) bool {
	for range count - 1 {
		j.classic.Answer(miss)
	}
	text := j.classic.Answer(hit).Text
	if got, _ := j.run.peek(); count == 1 && got == strings.TrimSuffix(reply(game.Correct, 1), "es") {
		text = strings.Replace(text, "guesses", "guess", 1)
	}
	if !j.expect(text) {
		return false
	}
	j.lengths = append(j.lengths, count)
	return true
}

// contradiction reports the last move, whose hint leaves no possible secret.
func (j *judge) contradiction(left game.Span, moves []game.Move) {
	move := moves[len(moves)-1]
	got, _ := j.run.peek()
	problem := j.differ(reply(possibleHint(left, move.Guess), len(moves)), got)
	// "lower" at 1 comes of swapped hints, or of a secret of 0. A guess at the
	// other end tells which.
	j.run.skip()
	text, asked := j.run.answer(game.GuessPrompt.Text, strconv.Itoa(game.ClassicMax+1-move.Guess))
	next, _ := j.run.peek()
	if guess, ok := game.ParseNumber(text); asked && ok && hintOf(next) != "" {
		moves = append(moves, game.Move{Guess: guess, Hint: hintOf(next)})
	}
	problem.Hint = hintsCause(moves)
	if hintOf(text) == game.Correct {
		problem.Hint = needlessHint
	}
}

// results compares the last lines. Each wrong figure is a problem of its own.
func (j *judge) results(want []string) {
	for i, line := range want {
		got, unfinished := j.run.peek()
		if i == len(want)-1 { // the assignment's log does not show whether it has a line end
			unfinished = nil
			if j.pasted != nil && runsOn(got, line) {
				got = line // the shell's prompt follows
			}
		}
		if got != line || unfinished != nil {
			j.differ(line, got)
			if unfinished != nil || !sameButFigure(line, got) {
				return
			}
		}
		j.pass(got)
	}
	if j.pasted == nil {
		j.expectEnd()
	}
	if hint := secretsCause(j.secrets); hint != "" {
		j.fail(Problem{Hint: hint})
	}
}

func (j *judge) expectEnd() {
	const mostBlankLines = 10 // the assignment's log could not show these either
	got, unfinished := j.run.peek()
	for blank := 0; got == "" && unfinished == nil && blank < mostBlankLines; blank++ {
		j.pass(got)
		got, unfinished = j.run.peek()
	}
	if got != "" || unfinished == nil {
		j.fail(Problem{Line: j.run.line(), Got: Escape(got), Hint: "The program must end after the overall results, and print nothing more.", noneExpected: true})
	} else if !errors.Is(unfinished, io.EOF) {
		j.fail(Problem{Hint: "The program is still running after the overall results. It must end there."})
	}
}

// expect passes over the lines of text, or reports the first that differs.
func (j *judge) expect(text string) bool {
	for _, want := range lines(text) {
		got, unfinished := j.run.peek()
		if got != want || unfinished != nil {
			j.differ(want, got)
			return false
		}
		j.pass(got)
	}
	return true
}

// ask returns what was typed at a prompt, or reports what stood in its place.
func (j *judge) ask(prompt, choice string) (string, bool) {
	text, ok := j.run.answer(prompt, choice)
	if !ok {
		j.differ(prompt, text)
		return "", false
	}
	if prompt != againPrompt && len(j.input) == len(j.lengths) {
		j.input = append(j.input, fmt.Sprintf("game %d:", len(j.input)+1))
	}
	j.input[len(j.input)-1] += " " + text
	j.remember(prompt + text)
	return text, true
}

func (j *judge) pass(line string) {
	j.run.skip()
	j.remember(line)
}

func (j *judge) remember(line string) {
	const context = 3
	j.screen = append(last(j.screen, context-1), clip(Escape(line)))
}

func (j *judge) differ(want, got string) *Problem {
	_, unfinished := j.run.peek()
	return j.fail(Problem{Line: j.run.line(), Expected: want, Got: Escape(got), Hint: j.cause(want, got), noneGot: unfinished != nil})
}

// fail adds a problem to the report, and with the first one what led up to it.
func (j *judge) fail(problem Problem) *Problem {
	const mostGames = 12
	if len(j.report.Problems) == 0 {
		if problem.Line > 0 {
			j.report.Before = j.screen
		}
		for _, line := range last(j.input, mostGames) {
			j.report.Input = append(j.report.Input, Escape(line))
		}
	}
	j.report.Problems = append(j.report.Problems, problem)
	return &j.report.Problems[len(j.report.Problems)-1]
}

func last(lines []string, most int) []string { return lines[max(0, len(lines)-most):] }

// hintOf is what a line seems to mean, however it is spelt. It is empty if that is unclear.
func hintOf(line string) game.Hint {
	switch word := letters(line); {
	case strings.HasPrefix(word, string(game.Higher)):
		return game.Higher
	case strings.HasPrefix(word, string(game.Lower)):
		return game.Lower
	case strings.Contains(word, "gotit"), strings.HasSuffix(word, "guesses"):
		return game.Correct
	}
	return ""
}

// possibleHint is a hint that guess could get, with the secret among left.
func possibleHint(left game.Span, guess int) game.Hint {
	hunt := game.Hunt{Secret: left.Median()}
	return hunt.Hint(guess)
}

var anyNumber = game.Span{Low: math.MinInt32, High: math.MaxInt32}

// fits reports whether some secret in span would have drawn all the hints.
func fits(span game.Span, moves []game.Move) bool {
	for _, move := range moves {
		if move.Hint == game.Correct && !span.Holds(move.Guess) {
			return false
		}
		span = span.After(move.Guess, move.Hint)
	}
	return span.Low <= span.High
}
