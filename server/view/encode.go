package view

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// WriteJSON writes one JSON value and a line end.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// A Sheet writes CSV for a spreadsheet.
type Sheet struct{ writer *csv.Writer }

// NewSheet begins with a byte-order mark, without which Excel garbles names.
func NewSheet(w io.Writer, heading ...string) Sheet {
	fmt.Fprint(w, "\ufeff")
	s := Sheet{csv.NewWriter(w)}
	_ = s.Add(heading...) // Close reports it
	return s
}

// Add writes a row. It quotes any cell that a spreadsheet would run as a formula.
func (s Sheet) Add(cells ...string) error {
	for i, cell := range cells {
		if cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
			cells[i] = "'" + cell
		}
	}
	return s.writer.Write(cells)
}

// Close writes what is buffered.
func (s Sheet) Close() error {
	s.writer.Flush()
	return s.writer.Error()
}
