package terminal

import (
	"strings"

	"guess.example.org/guess/server/console"
)

// Bold makes text stand out, where the client wants colour.
func (t *Terminal) Bold(text string) string { return t.style("1", text) }

// Accent colours text, where the client wants colour.
func (t *Terminal) Accent(text string) string { return t.style("36", text) }

func (t *Terminal) style(code, text string) string {
	if !t.Colour() {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// A Table lines cells up in columns, by their width on a terminal.
type Table struct {
	align string
	rows  [][]string
	own   int // the row that stands out besides the heading, or 0
}

// NewTable starts a table. Align has an l (left) or an r (right) for each column.
func NewTable(align string, heading ...string) *Table {
	return &Table{align: align, rows: [][]string{heading}}
}

// Add adds a row.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// AddOwn adds the reader's own row, which is marked in a way that needs no colour.
func (t *Table) AddOwn(cells ...string) {
	t.own = len(t.rows)
	t.Add(cells...)
}

// Lines lays a table out.
func (t *Terminal) Lines(table *Table) []string {
	widths := make([]int, len(table.align))
	for _, row := range table.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], console.Width(cell))
		}
	}
	lines := make([]string, len(table.rows))
	for r, row := range table.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-console.Width(cell))
			cells[i] = cell + padding
			if table.align[i] == 'r' {
				cells[i] = padding + cell
			}
		}
		line := strings.TrimRight(strings.Join(cells, "  "), " ")
		switch r {
		case 0:
			lines[r] = "  " + t.Bold(line)
		case table.own:
			lines[r] = t.Accent("* " + line)
		default:
			lines[r] = "  " + line
		}
	}
	return lines
}

// Render lays a table out as text, ready to print.
func (t *Terminal) Render(table *Table) string { return strings.Join(t.Lines(table), "\n") + "\n" }

// Pad fills text up to a width with spaces.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-console.Width(text)))
}
