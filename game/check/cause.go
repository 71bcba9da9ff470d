package check

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"guess.example.org/guess/game"
)

const (
	flushAdvice    = "If it does print this, it seems not to flush its output: call flush() after each prompt, or fflush(stdout) in C."
	nextLineAdvice = "In Java, read the answer with next(): after nextInt(), nextLine() gets an empty line."
	secretAdvice   = "It must be from 1 to 100: in Java, nextInt(100) + 1."
	needlessHint   = `The right guess must get no hint. Print "higher" only if guess < secret, and "lower" only if guess > secret.`
)

// cause names the likely mistake behind a line that differs.
func (j *judge) cause(want, got string) string {
	_, unfinished := j.run.peek()
	isPrompt := want == game.GuessPrompt.Text || want == againPrompt
	previous, answer := strings.Join(last(j.screen, 1), ""), strings.Join(last(j.answers, 1), "")
	switch {
	case errors.Is(unfinished, errEndless), isPrompt && got == previous && got != "":
		return "The program repeats itself. Look for a loop that does not read new input, and so prints without end."
	case letters(want) == "maxguesses" && !strings.Contains(letters(got), "max"):
		return "The overall results end with one more line: the most guesses that any one game took."
	case got == "" && unfinished != nil:
		return j.stopCause(isPrompt, previous, unfinished)
	case isPrompt && got == want+"\n" && want == againPrompt:
		return "Print the question with print, not println. If you did, the program has not waited for the answer. " + nextLineAdvice
	case isPrompt && got == want+"\n":
		return "The guess is typed on the same line as the prompt. In Java, print it with print, not println."
	case isPrompt && runsOn(got, want) && previous == thinking && len(answer) > 1:
		return "The rest of the last answer was taken for a guess. Read the whole word, and then look at its first letter."
	case isPrompt && runsOn(got, want):
		return "The program went on without waiting for input. Read it after each prompt, inside the loop."
	case previous == thinking && hintOf(got) == game.Correct:
		return "The game was won before any guess. Start the guess at 0 in each game, and see that the secret cannot be 0. " + secretAdvice
	case want == game.GuessPrompt.Text && hintOf(got) == game.Correct:
		return needlessHint
	case got == want, !isPrompt && want != "" && runsOn(got, want) && letters(got) != letters(want):
		return "The line must end here. In Java, print it with println, not print."
	case want == thinking && got == closing[0] && answer == "y":
		return `The program took "y" for no. Compare strings with equals or startsWith, not ==. ` + nextLineAdvice
	case want == thinking && got == closing[0], want == closing[0] && got == thinking:
		return fmt.Sprintf(`The program misread "%s". Look only at the answer's first letter, capital or not.`, clip(Escape(answer)))
	case got == opening[0] && len(j.lengths) > 0:
		return "Print the instructions once, before the loop that plays the games."
	case got == "" && isGuess(previous):
		return "There is a blank line too many. Print the prompt above with print, not println."
	case got == "":
		return "There is a blank line too many, or the expected line is missing."
	case want == "":
		return "A blank line is missing here. An empty println() prints one."
	case sameButFigure(want, got):
		return figureCause(want, got)
	}
	return textCause(want, got)
}

func (j *judge) stopCause(isPrompt bool, previous string, why error) string {
	switch {
	case j.pasted != nil:
		return "The run stops here. Play until you answer no, and copy all of it, down to the overall results."
	case !errors.Is(why, ErrSilent) && strings.HasPrefix(previous, againPrompt):
		return "The program ended, or crashed, on reading the answer. " + nextLineAdvice
	case !errors.Is(why, ErrSilent):
		return "The program ended here, too early. If it crashed, its error message says where."
	case j.run.line() == 1:
		return "Nothing has arrived. The program hangs, or reads before it prints. " + flushAdvice
	case isPrompt:
		return "The program hangs, or waits for input without a prompt. " + flushAdvice
	}
	return "The program hangs, or waits for input when it should be printing. " + flushAdvice
}

func textCause(want, got string) string {
	withoutSpaces := strings.NewReplacer(" ", "", "\t", "").Replace
	switch {
	case strings.Contains(got, "Exception"):
		return "The program crashed. Its error message says where."
	case strings.Contains(got, "\t"):
		return "Use spaces, not tabs."
	case Escape(got) != got:
		return "The line has a character that is not plain text, such as a curly quote or a colour code. Type it again by hand."
	case withoutSpaces(want) == withoutSpaces(got), strings.HasSuffix(want, "? ") && runsOn(got, strings.TrimSpace(want)):
		return "The spaces differ. Count them, also at the end of the line."
	case strings.EqualFold(want, got):
		return "Capital and small letters differ."
	case hintOf(want) != "" && hintOf(got) == "":
		return `The answer to a guess is "higher", "lower" or "You got it right in N guesses", and nothing else.`
	}
	return "Print exactly what the assignment's log shows, punctuation too, and nothing else."
}

func figureCause(want, got string) string {
	right, wrong := figure(want), figure(got)
	switch label := letters(want); {
	case label == "guessesgame" && wrong == math.Floor(right):
		return "This is whole-number division, which drops the fraction. In Java, make one side a double first: (double) guesses / games."
	case label == "guessesgame" && math.Abs(right-wrong) <= 0.5:
		return "Print the mean as a double with all its digits, as println does: no float, no rounding and no printf."
	case label == "guessesgame":
		return "The mean is the total of guesses divided by the total of games."
	case label == "totalgames":
		return "Start the count of games at 0, and add 1 for every game."
	case label == "totalguesses":
		return "Start the total at 0, and add each game's guesses to it with +=."
	case label == "maxguesses":
		return "Keep the largest count of any game: change it only when a game took more."
	case hintOf(want) != game.Correct:
		return "The number must be as in the assignment's log."
	case wrong == right-1:
		return "The count is one too low. Every guess counts, the first and the right one too."
	case wrong == right+1:
		return "The count is one too high. See what it starts at in each game."
	}
	return "Count every guess once, and start the count again in each game."
}

// hintsCause explains moves that no secret from 1 to 100 would have drawn.
func hintsCause(moves []game.Move) string {
	opposite := map[game.Hint]game.Hint{game.Higher: game.Lower, game.Lower: game.Higher, game.Correct: game.Correct}
	swapped := slices.Clone(moves)
	for i := range swapped {
		swapped[i].Hint = opposite[swapped[i].Hint]
	}
	switch {
	case fits(classicSpan, swapped):
		return `The hints seem to be swapped. Print "higher" when the secret is higher than the guess.`
	case fits(game.Span{Low: anyNumber.Low, High: classicSpan.Low - 1}, moves):
		return "By these hints the secret is 0 or less. " + secretAdvice
	case fits(game.Span{Low: classicSpan.High + 1, High: anyNumber.High}, moves):
		return "By these hints the secret is 101 or more. " + secretAdvice
	}
	return "No number fits all the hints of this game. Draw the secret once a game, not for each guess, and end the game when the guess equals it."
}

// secretsCause is empty unless the secrets lie so close together that fair ones
// would do so less than once in a billion runs.
func secretsCause(secrets []int) string {
	if len(secrets) == 0 {
		return ""
	}
	seen := game.Span{Low: slices.Min(secrets), High: slices.Max(secrets)}
	chance := game.ClassicMax * math.Pow(float64(seen.Size())/game.ClassicMax, float64(len(secrets)))
	switch {
	case chance > 1e-9:
		return ""
	case seen.Size() == 1:
		return fmt.Sprintf("The secret never changes: it was %d in all %d games. Draw a new one for each game, and seed the generator at most once.", seen.Low, len(secrets))
	}
	return fmt.Sprintf("In %d games the secret was always from %d to %d. Draw it from 1 to 100.", len(secrets), seen.Low, seen.High)
}

// letters is what stays the same when a line has the wrong case, spaces or punctuation.
func letters(line string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, line)
}

// runsOn reports whether got is want and then other text, not just a longer number.
func runsOn(got, want string) bool {
	rest, ok := strings.CutPrefix(got, want)
	return ok && strings.TrimSpace(rest) != "" && !sameButFigure(want, got)
}

var figures = regexp.MustCompile(`-?\d+([.,]\d+)?`)

func sameButFigure(want, got string) bool {
	return figures.ReplaceAllString(want, "0") == figures.ReplaceAllString(got, "0")
}

// figure is the first number in a line, or 0.
func figure(line string) float64 {
	n, _ := strconv.ParseFloat(strings.Replace(figures.FindString(line), ",", ".", 1), 64)
	return n
}
