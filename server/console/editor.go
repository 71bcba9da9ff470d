package console

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	historyLength = 10
	// historyLine is the longest line that the history keeps, in bytes.
	historyLine = 200
)

// A cell is a character and the columns that it takes.
type cell struct {
	r     rune
	width int8
}

func newCell(r rune) cell {
	if r < utf8.RuneSelf {
		return cell{r, 1}
	}
	return cell{r, int8(min(Width(string(r)), 2))}
}

// isMark reports whether there is a cell at i that combines with the one before.
func isMark(cells []cell, i int) bool { return i < len(cells) && cells[i].width == 0 }

// An editor holds the line being typed. It knows nothing of the screen.
type editor struct {
	line   []cell
	cursor int
	size   int // of the line, in bytes
	// overflowed is set while the rest of a line past MaxLine is thrown away.
	overflowed bool

	history  []string
	recalled int // how far back in the history the line is from; 0 is the draft
	draft    string
}

func (e *editor) press(k key) {
	switch k {
	case keyBackspace:
		e.cut(e.before(), e.cursor)
	case keyDelete, keyEndOfInput:
		e.cut(e.cursor, e.after())
	case keyKillLine:
		e.cut(0, e.cursor)
	case keyKillWord:
		e.cut(e.wordStart(), e.cursor)
	case keyKillRest:
		e.cut(e.cursor, len(e.line))
	case keyKillNextWord:
		e.cut(e.cursor, e.wordEnd())
	case keyWordLeft:
		e.cursor = e.wordStart()
	case keyWordRight:
		e.cursor = e.wordEnd()
	case keyLeft:
		e.cursor = e.before()
	case keyRight:
		e.cursor = e.after()
	case keyHome:
		e.cursor = 0
	case keyEnd:
		e.cursor = len(e.line)
	case keyUp:
		e.recall(e.recalled + 1)
	case keyDown:
		e.recall(e.recalled - 1)
	default:
		e.insert(rune(k))
	}
}

func (e *editor) insert(r rune) {
	if e.size+utf8.RuneLen(r) > MaxLine {
		e.overflowed = true
		return
	}
	e.line = slices.Insert(e.line, e.cursor, newCell(r))
	e.size += utf8.RuneLen(r)
	e.cursor++
}

func (e *editor) cut(from, to int) {
	for _, c := range e.line[from:to] {
		e.size -= utf8.RuneLen(c.r)
	}
	e.line, e.cursor = slices.Delete(e.line, from, to), from
}

// before and after step over a character together with its combining marks.
func (e *editor) before() int {
	i := max(e.cursor-1, 0)
	for i > 0 && isMark(e.line, i) {
		i--
	}
	return i
}

func (e *editor) after() int {
	i := min(e.cursor+1, len(e.line))
	for isMark(e.line, i) {
		i++
	}
	return i
}

func (e *editor) wordStart() int {
	i := e.cursor
	for i > 0 && e.line[i-1].r == ' ' {
		i--
	}
	for i > 0 && e.line[i-1].r != ' ' {
		i--
	}
	return i
}

func (e *editor) wordEnd() int {
	i := e.cursor
	for i < len(e.line) && e.line[i].r == ' ' {
		i++
	}
	for i < len(e.line) && e.line[i].r != ' ' {
		i++
	}
	return i
}

func (e *editor) text() string {
	var text strings.Builder
	text.Grow(e.size)
	for _, c := range e.line {
		text.WriteRune(c.r)
	}
	return text.String()
}

func (e *editor) set(text string) {
	e.line, e.cursor, e.size = emptied(e.line), 0, 0
	for _, r := range text {
		e.insert(r)
	}
}

func (e *editor) reset() {
	e.set("")
	e.recalled, e.draft = 0, ""
}

func (e *editor) remember(line string) {
	last := len(e.history) - 1
	if line == "" || len(line) > historyLine || (last >= 0 && e.history[last] == line) {
		return
	}
	if len(e.history) == historyLength {
		e.history = slices.Delete(e.history, 0, 1)
	}
	e.history = append(e.history, line)
}

func (e *editor) recall(back int) {
	if back < 0 || back > len(e.history) {
		return
	}
	if e.recalled == 0 {
		e.draft = e.text()
	}
	e.recalled = back
	if back == 0 {
		e.set(e.draft)
	} else {
		e.set(e.history[len(e.history)-back])
	}
}

// emptied keeps the room of a short line for the next, and gives up a long one's.
func emptied(cells []cell) []cell {
	if cap(cells) > 64 {
		return nil
	}
	return cells[:0]
}
