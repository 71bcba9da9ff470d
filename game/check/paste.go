package check

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"guess.example.org/guess/game"
)

// MaxTranscript is the longest pasted run, in bytes.
const MaxTranscript = 128 << 10

var asCopied = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "")

// Transcript judges a run that was copied from a console, typed input included.
func Transcript(data []byte) Report {
	if len(data) > MaxTranscript {
		return Unjudged(fmt.Sprintf("A run can be at most %d KB long. Copy one run of a few games.", MaxTranscript>>10))
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the decoders replace what is invalid
	text := strings.TrimRight(asCopied.Replace(string(data)), " \t\n")
	run := &paste{lines: lines(text), inline: map[string]bool{}}
	for i, line := range run.lines {
		run.lines[i] = strings.TrimRight(line, " \t")
		if question, _, ok := strings.Cut(run.lines[i], "? "); ok {
			run.inline[question+"? "] = true
		}
	}
	if !run.findStart() {
		return Unjudged(fmt.Sprintf("This is no run of the guessing game. Copy all that your program showed, from %q to the overall results.", opening[0]))
	}
	if first := slices.IndexFunc(run.lines, isGuess); first >= 0 && hintOf(run.lines[first][len(game.GuessPrompt.Text):]) != "" {
		return Unjudged("The guesses are missing from this run, as they are when output is sent to a file. Copy it from the screen, with what you typed.")
	}
	report := (&judge{run: run, pasted: run, plan: shortPlan}).verdict()
	// A console often still holds the runs from before a fix.
	if strings.Count(text, opening[0]) > 1 && (report.OK || report.Problems[0].Got != opening[0]) {
		report.Unchecked = append(report.Unchecked, "Any run after the first. To check the last run, copy it alone.")
	}
	return report
}

func isGuess(line string) bool { return strings.HasPrefix(line, game.GuessPrompt.Text) }

// A paste is a run's lines, without spaces at their ends.
type paste struct {
	lines []string
	next  int
	// inline has the prompts that were answered on their own line. A blank
	// answer to one of those is the player's doing, and not a println.
	inline map[string]bool
	// skipped is set if the run has input that the assignment leaves open.
	skipped bool
}

func (p *paste) unchecked() (doubts []string) {
	if p.skipped {
		doubts = append(doubts, "What follows a guess that is no number from 1 to 100, or an answer that is neither yes nor no. The assignment leaves that open.")
	}
	if !slices.Contains(p.lines, closing[0]) {
		doubts = append(doubts, "The overall results, since the run ends before them.")
	}
	return append(doubts, "Spaces at the ends of lines, and text before or after the dialogue.")
}

// findStart passes over the shell's or the IDE's lines. The run's own first lines
// may be wrong, so it counts back from the first one that it knows.
func (p *paste) findStart() bool {
	known := map[string]int{letters(game.GuessPrompt.Text): len(opening)}
	for i, line := range opening {
		known[letters(line)] = i
	}
	delete(known, "")
	for i, line := range p.lines {
		if place, ok := known[letters(line)]; ok {
			p.next = max(0, i-place)
			return true
		}
	}
	return false
}

func (p *paste) peek() (string, error) {
	if p.next == len(p.lines) {
		return "", io.EOF
	}
	return p.lines[p.next], nil
}

func (p *paste) line() int { return p.next + 1 }

func (p *paste) skip() { p.next = min(p.next+1, len(p.lines)) }

func (p *paste) answer(prompt, _ string) (string, bool) {
	got, _ := p.peek()
	typed, ok := strings.CutPrefix(got, prompt)
	if got == strings.TrimSpace(prompt) {
		if p.next == len(p.lines)-1 {
			p.skip()
			return "", false
		}
		if !p.inline[prompt] {
			return prompt + "\n", false
		}
		for typed = ""; typed == "" && p.next < len(p.lines)-1; typed = p.lines[p.next] {
			p.skip()
		}
	} else if !ok {
		return got, false
	}
	if strings.HasPrefix(typed, "^C") {
		p.next = len(p.lines)
		return "", false
	}
	p.skip()
	return strings.TrimSpace(typed), true
}

func yesOrNo(answer string) bool {
	return answer != "" && strings.ContainsRune("yYnN", rune(answer[0]))
}

// skipUntil passes over what a program said to input that the assignment leaves
// open, and counts the words. It reports false if the run ends first.
func (j *judge) skipUntil(resumes func(line string) bool) (words int, ok bool) {
	j.pasted.skipped = true
	for {
		line, end := j.run.peek()
		if end != nil || resumes(line) {
			return words, end == nil
		}
		words += len(strings.Fields(line))
		j.pass(line)
	}
}

// skipGame passes over the rest of a game, and takes the program's word for its
// length, if that is possible: a bad guess may count or not.
func (j *judge) skipGame(counted int) bool {
	words, ok := j.skipUntil(func(line string) bool {
		return strings.Contains(letters(line), "gotit") || strings.HasPrefix(line, againPrompt)
	})
	if !ok {
		return false
	}
	// A guess that was typed ahead leaves its prompt in front of the answer.
	got := strings.TrimPrefix(j.pasted.lines[j.pasted.next], game.GuessPrompt.Text)
	j.pasted.lines[j.pasted.next] = got
	most := min(counted+words+len(strings.Fields(j.input[len(j.input)-1])), game.MaxGuesses)
	return j.win(min(max(int(figure(got)), counted+1), most))
}

// skipAnswer goes on as the program did, to a new game or to the results.
func (j *judge) skipAnswer() (game.Step, bool) {
	_, ok := j.skipUntil(func(line string) bool { return line == thinking || line == closing[0] })
	answer := "n"
	if got, _ := j.run.peek(); got == thinking {
		answer = "y"
	}
	step := j.classic.Answer(answer)
	step.Text = strings.TrimPrefix(step.Text, "\n")
	return step, ok
}
