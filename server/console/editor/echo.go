package editor

import (
	"fmt"
	"unicode/utf8"
)

// An Echo keeps a terminal's picture of the typed line up to date. Places are
// counted in columns from the start of the prompt, on through wrapped rows.
type Echo struct {
	origin int // the prompt's width
	shown  []cell
	cursor int // the place of the terminal's cursor
}

// Reset starts afresh after a prompt of some width.
func (e *Echo) Reset(origin int) {
	*e = Echo{origin: origin, cursor: origin, shown: emptied(e.shown)}
}

// Update appends what brings the screen in line with the editor. Plain typing
// comes out as just the characters, and a whole paste costs one redraw.
func (e *Echo) Update(out []byte, ed *Editor, columns int, secret bool) []byte {
	line := ed.line
	if secret {
		line = make([]cell, len(ed.line))
		for i := range line {
			line[i] = cell{'*', 1}
		}
	}
	same := e.unchanged(line)
	if same < len(line) || same < len(e.shown) {
		oldEnd := e.place(e.shown, columns)
		out = e.move(out, e.place(line[:same], columns), columns)
		for _, c := range line[same:] {
			next := advance(e.cursor, c, columns)
			if next-e.cursor > int(c.width) {
				out = append(out, ' ')
			}
			out, e.cursor = utf8.AppendRune(out, c.r), next
		}
		for ; e.cursor < oldEnd; e.cursor++ {
			out = append(out, ' ')
		}
		out = e.Wrap(out, columns)
		e.shown = append(e.shown[:same], line[same:]...)
	}
	return e.move(out, e.place(line[:ed.cursor], columns), columns)
}

// OnNewRow reports whether the text so far has just filled a row.
func (e *Echo) OnNewRow(columns int) bool { return e.cursor > 0 && e.cursor%columns == 0 }

// Wrap takes the cursor off a full row, which terminals put off until the next character.
func (e *Echo) Wrap(out []byte, columns int) []byte {
	if e.OnNewRow(columns) {
		return append(out, ' ', '\r')
	}
	return out
}

// unchanged counts the leading cells that need no redraw. A character is
// redrawn when one of its combining marks comes or goes.
func (e *Echo) unchanged(line []cell) int {
	same := 0
	for same < len(line) && same < len(e.shown) && line[same] == e.shown[same] {
		same++
	}
	for same > 0 && (isMark(e.shown, same) || isMark(line, same)) {
		same--
	}
	return same
}

// Erase appends what wipes the prompt and the typed line off the screen.
func (e *Echo) Erase(out []byte, columns int) []byte {
	if rows := e.cursor / columns; rows > 0 {
		out = fmt.Appendf(out, "\x1b[%dA", rows)
	}
	return append(out, "\r\x1b[J"...)
}

func (e *Echo) place(cells []cell, columns int) int {
	place := e.origin
	for _, c := range cells {
		place = advance(place, c, columns)
	}
	return place
}

// advance skips a row's last column where a wide character does not fit it.
func advance(place int, c cell, columns int) int {
	if c.width == 2 && place%columns == columns-1 {
		place++
	}
	return place + int(c.width)
}

func (e *Echo) move(out []byte, to, columns int) []byte {
	if to == e.cursor {
		return out
	}
	down, right := to/columns-e.cursor/columns, to%columns-e.cursor%columns
	if down < 0 {
		out = fmt.Appendf(out, "\x1b[%dA", -down)
	} else if down > 0 {
		out = fmt.Appendf(out, "\x1b[%dB", down)
	}
	if right > 0 {
		out = fmt.Appendf(out, "\x1b[%dC", right)
	}
	for range -right {
		out = append(out, '\b') // works on the dumbest terminal
	}
	e.cursor = to
	return out
}
