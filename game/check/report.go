package check

import (
	"fmt"
	"strconv"
	"strings"
)

// A Report is the verdict on a program. All its text is printable ASCII, whatever
// the program printed.
type Report struct {
	OK       bool      `json:"ok"`
	Games    int       `json:"games"`
	Problems []Problem `json:"problems"`
	// Input is what was typed up to the first problem, a line for each of the last games.
	Input []string `json:"input,omitempty"`
	// Before is the few lines above the first problem.
	Before []string `json:"-"`
	// Unchecked is what this check could not show.
	Unchecked []string `json:"unchecked,omitempty"`
	// Stderr is the start of the program's error output, for the caller to fill in.
	Stderr []string `json:"stderr,omitempty"`

	unjudged bool
}

// A Problem is one difference from the assignment.
type Problem struct {
	// Line counts as on the screen, or in the pasted text. It is 0 if no one line is at fault.
	Line     int    `json:"line"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
	Hint     string `json:"hint"`

	// An empty Expected or Got is a blank line, unless these say that there is no line.
	noneExpected, noneGot bool
}

// Unjudged is the report on something that could not be run or read.
func Unjudged(reason string) Report {
	return Report{Problems: []Problem{{Hint: Escape(reason)}}, unjudged: true}
}

// Status is the exit status: 0 if the program holds, 1 if it differs, and 2 if it could not be judged.
func (r Report) Status() int {
	switch {
	case r.OK:
		return 0
	case r.unjudged:
		return 2
	}
	return 1
}

// Summary is the verdict in a sentence.
func (r Report) Summary() string {
	switch {
	case r.unjudged:
		return "Nothing was checked."
	case !r.OK:
		return "The program differs from the assignment."
	case r.Games == 1:
		return "OK: no difference from the assignment in 1 game."
	}
	return fmt.Sprintf("OK: no difference from the assignment in %d games.", r.Games)
}

// String is the report for a terminal of 80 columns.
func (r Report) String() string {
	var b strings.Builder
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			b.WriteString("\n" + title + "\n")
		}
		for _, line := range lines {
			b.WriteString(wrap("  "+line, "    "))
		}
	}
	b.WriteString(r.Summary() + "\n")
	section("The input so far:", r.Input)
	section("The lines just before:", r.Before)
	for _, p := range r.Problems {
		if p.Line > 0 {
			marked := p.Marked()
			fmt.Fprintf(&b, "\nLine %d differs (_ is a space):\n  expected: %s\n  got:      %s\n            %*s^\n",
				p.Line, marked.Same+marked.Expected, marked.Same+marked.Got, len(marked.Same), "")
		}
		b.WriteString("\n" + wrap(p.Hint, ""))
	}
	section("This check could not show:", r.Unchecked)
	section("The program's error output (stderr):", r.Stderr)
	return b.String()
}

// Marked is a problem's two lines with spaces made visible: what they begin
// with, and the rest of each from the first difference.
type Marked struct{ Same, Expected, Got string }

// Marked cuts the two lines at their first difference.
func (p Problem) Marked() Marked {
	n := 0
	for n < min(len(p.Expected), len(p.Got)) && p.Expected[n] == p.Got[n] {
		n++
	}
	expected, got := visible(p.Expected, p.noneExpected), visible(p.Got, p.noneGot)
	return Marked{expected[:n], expected[n:], got[n:]}
}

func visible(line string, none bool) string {
	switch {
	case line != "":
		return clip(strings.ReplaceAll(line, " ", "_"))
	case none:
		return "(no more output)"
	}
	return "(a blank line)"
}

// Escape spells out whatever is not printable ASCII, as \t or \x1b, and cuts an
// overlong line short.
func Escape(line string) string {
	const longest = 300
	quoted := strconv.QuoteToASCII(line[:min(len(line), longest)])
	return unquote.Replace(quoted[1 : len(quoted)-1])
}

var unquote = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

func clip(line string) string {
	const longest = 67 // what fits beside "expected:"
	if len(line) > longest {
		return line[:longest-3] + "..."
	}
	return line
}

// wrap breaks a line at spaces to fit a terminal, and indents the later parts.
func wrap(line, indent string) string {
	const columns = 79
	if len(line) <= columns {
		return line + "\n"
	}
	end := strings.LastIndex(line[:columns+1], " ")
	if end < columns/2 {
		end = columns
	}
	return line[:end] + "\n" + wrap(indent+strings.TrimLeft(line[end:], " "), indent)
}
