package session

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"guess.example.org/guess/server/console"
)

func (s *session) bold(text string) string   { return s.style("1", text) }
func (s *session) accent(text string) string { return s.style("36", text) }

func (s *session) style(code, text string) string {
	if !s.con.Colour() {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// A table lines cells up in columns, by their width on a terminal.
type table struct {
	// align has an l or an r for each column.
	align string
	rows  [][]string
	// own is the row to stand out, besides the heading; 0 for none.
	own int
}

func newTable(align string, heading ...string) *table {
	return &table{align: align, rows: [][]string{heading}}
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// addOwn adds the reader's own row, marked in a way that needs no colour.
func (t *table) addOwn(cells ...string) {
	t.own = len(t.rows)
	t.add(cells...)
}

func (s *session) lines(t *table) []string {
	widths := make([]int, len(t.align))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], console.Width(cell))
		}
	}
	lines := make([]string, len(t.rows))
	for r, row := range t.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = pad(cell, widths[i]); t.align[i] == 'r' {
				cells[i] = cells[i][len(cell):] + cell
			}
		}
		switch line := strings.TrimRight(strings.Join(cells, "  "), " "); r {
		case 0:
			lines[r] = "  " + s.bold(line)
		case t.own:
			lines[r] = s.accent("* " + line)
		default:
			lines[r] = "  " + line
		}
	}
	return lines
}

func (s *session) render(t *table) string { return strings.Join(s.lines(t), "\n") + "\n" }

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-console.Width(text)))
}

// count is a number with its noun, in the singular or the plural.
func count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return whole(n) + " " + noun
}

func whole[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func twoPlaces(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

func millionths(n int64) string { return twoPlaces(float64(n) / 1e6) }

func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// either formats a value that may be missing.
func either[T int | float64](value *T, format func(T) string, missing string) string {
	if value == nil {
		return missing
	}
	return format(*value)
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// A sheet writes CSV for a spreadsheet.
type sheet struct{ *csv.Writer }

// newSheet begins with a byte-order mark, without which Excel garbles names.
func newSheet(w io.Writer, heading ...string) sheet {
	fmt.Fprint(w, "\ufeff")
	s := sheet{csv.NewWriter(w)}
	_ = s.add(heading...) // close reports it
	return s
}

// add quotes any cell that a spreadsheet would run as a formula.
func (s sheet) add(cells ...string) error {
	for i, cell := range cells {
		if cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
			cells[i] = "'" + cell
		}
	}
	return s.Write(cells)
}

func (s sheet) close() error {
	s.Flush()
	return s.Error()
}
