package game

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// NextWord splits off the first word of line. Rest starts at the next word.
func NextWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	end := strings.IndexFunc(line, unicode.IsSpace)
	if end < 0 {
		return line, ""
	}
	return line[:end], strings.TrimSpace(line[end:])
}

// Fold gives a keyword the same spelling in any case and width.
func Fold(word string) string {
	for i := range len(word) {
		if word[i] > unicode.MaxASCII {
			return strings.ToLower(width.Fold.String(word))
		}
	}
	return strings.ToLower(word)
}

var groupedDigits = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+$`)

// ParseNumber reads a 32-bit whole number as Java's Scanner does: with a sign,
// leading zeros or thousands commas, in the digits of any script.
func ParseNumber(word string) (int, bool) {
	word = strings.Map(asciiDigit, Fold(word))
	if strings.Contains(word, ",") && groupedDigits.MatchString(word) {
		word = strings.ReplaceAll(word, ",", "")
	}
	n, err := strconv.ParseInt(word, 10, 32)
	return int(n), err == nil
}

// asciiDigit relies on Unicode keeping each script's digits in a run from 0 to 9.
func asciiDigit(r rune) rune {
	if r <= unicode.MaxASCII || !unicode.IsDigit(r) {
		return r
	}
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// NotANumber is the hint for a word that cannot be a guess.
const NotANumber = "Please type a whole number, or quit to leave.\n"

// withNumber hands the first word of line to use. A blank line is passed over,
// and a word that is no number takes the rest of its line with it.
func withNumber(line string, prompt Prompt, use func(int) Step) Step {
	word, rest := NextWord(line)
	if word == "" {
		return Step{Prompt: Prompt{Numeric: true}}
	}
	n, ok := ParseNumber(word)
	if !ok {
		return Step{Text: NotANumber, Prompt: prompt}
	}
	step := use(n)
	step.Rest = rest
	return step
}

var againPrompt = Prompt{Text: "Do you want to play again? "}

// playAgain answers againPrompt: any word that begins with y means yes.
func playAgain(line string, yes, no func() Step) Step {
	word, rest := NextWord(line)
	switch {
	case word == "":
		return Step{}
	case Fold(word)[0] != 'y':
		return no()
	}
	step := yes()
	step.Rest = rest
	return step
}
