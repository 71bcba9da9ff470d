// Package editor is a small, bounded line editor: it decodes keys, keeps the line
// and its history, and works out the echo. It does no I/O.
package editor

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const (
	// MaxLine is the longest line, in bytes.
	MaxLine = 4096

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
	return cell{r, int8(min(uniseg.StringWidth(string(r)), 2))}
}

// isMark reports whether there is a cell at i that combines with the one before.
func isMark(cells []cell, i int) bool { return i < len(cells) && cells[i].width == 0 }

// An Event is a key that the caller must act on.
type Event uint8

// The events. After Enter, Interrupt and TooLong, the caller must Reset the line.
const (
	NeedInput Event = iota
	Enter
	Interrupt
	EndOfInput
	ClearScreen
	TooLong
)

// An Editor holds the line being typed. Its zero value is ready to use.
type Editor struct {
	keys   decoder
	line   []cell
	cursor int
	size   int // of the line, in bytes
	// overflowed is set while the rest of a line past MaxLine is thrown away.
	overflowed bool

	history  []string
	recalled int // how far back in the history the line is from; 0 is the draft
	draft    string
}

// Feed takes input up to its first event, and returns the rest.
func (e *Editor) Feed(input []byte) (Event, []byte) {
	for len(input) > 0 {
		k, used := e.keys.next(input)
		input = input[used:]
		switch {
		case k == keyNone:
		case k == keyInterrupt:
			e.overflowed = false
			return Interrupt, input
		case e.overflowed:
			e.overflowed = k != keyEnter && k != keyKillLine
		case k == keyEnter:
			return Enter, input
		case k == keyEndOfInput && e.Empty():
			return EndOfInput, input
		case k == keyClearScreen:
			return ClearScreen, input
		default:
			e.press(k)
			if e.overflowed {
				e.set("")
				return TooLong, input
			}
		}
	}
	if e.keys.escape == afterEscape {
		e.keys.escape = loneEscape
	}
	return NeedInput, nil
}

// EndInput marks a last character that was cut short.
func (e *Editor) EndInput() {
	if e.keys.filled > 0 && !e.overflowed {
		e.insert(utf8.RuneError)
	}
	e.keys.filled = 0
}

// Empty reports whether nothing is typed.
func (e *Editor) Empty() bool { return len(e.line) == 0 }

// EndedWithCR reports whether the last byte was a carriage return.
func (e *Editor) EndedWithCR() bool { return e.keys.afterCR }

// MoveToEnd puts the cursor after the line.
func (e *Editor) MoveToEnd() { e.cursor = len(e.line) }

func (e *Editor) press(k key) {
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

func (e *Editor) insert(r rune) {
	if e.size+utf8.RuneLen(r) > MaxLine {
		e.overflowed = true
		return
	}
	e.line = slices.Insert(e.line, e.cursor, newCell(r))
	e.size += utf8.RuneLen(r)
	e.cursor++
}

func (e *Editor) cut(from, to int) {
	for _, c := range e.line[from:to] {
		e.size -= utf8.RuneLen(c.r)
	}
	e.line, e.cursor = slices.Delete(e.line, from, to), from
}

// before and after step over a character together with its combining marks.
func (e *Editor) before() int {
	i := max(e.cursor-1, 0)
	for i > 0 && isMark(e.line, i) {
		i--
	}
	return i
}

func (e *Editor) after() int {
	i := min(e.cursor+1, len(e.line))
	for isMark(e.line, i) {
		i++
	}
	return i
}

func (e *Editor) wordStart() int {
	i := e.cursor
	for i > 0 && e.line[i-1].r == ' ' {
		i--
	}
	for i > 0 && e.line[i-1].r != ' ' {
		i--
	}
	return i
}

func (e *Editor) wordEnd() int {
	i := e.cursor
	for i < len(e.line) && e.line[i].r == ' ' {
		i++
	}
	for i < len(e.line) && e.line[i].r != ' ' {
		i++
	}
	return i
}

// Text is the line.
func (e *Editor) Text() string {
	var text strings.Builder
	text.Grow(e.size)
	for _, c := range e.line {
		text.WriteRune(c.r)
	}
	return text.String()
}

func (e *Editor) set(text string) {
	e.line, e.cursor, e.size = emptied(e.line), 0, 0
	for _, r := range text {
		e.insert(r)
	}
}

// Reset starts an empty line.
func (e *Editor) Reset() {
	e.set("")
	e.recalled, e.draft = 0, ""
}

// Remember puts a line in the history.
func (e *Editor) Remember(line string) {
	last := len(e.history) - 1
	if line == "" || len(line) > historyLine || (last >= 0 && e.history[last] == line) {
		return
	}
	if len(e.history) == historyLength {
		e.history = slices.Delete(e.history, 0, 1)
	}
	e.history = append(e.history, line)
}

// Forget takes a line out of the history.
func (e *Editor) Forget(line string) {
	e.history = slices.DeleteFunc(e.history, func(kept string) bool { return kept == line })
}

func (e *Editor) recall(back int) {
	if back < 0 || back > len(e.history) {
		return
	}
	if e.recalled == 0 {
		e.draft = e.Text()
	}
	e.recalled = back
	if back == 0 {
		e.set(e.draft)
	} else {
		e.set(e.history[len(e.history)-back])
	}
}

// emptied reuses the memory of a short line, and releases that of a long one.
func emptied(cells []cell) []cell {
	if cap(cells) > 64 {
		return nil
	}
	return cells[:0]
}
