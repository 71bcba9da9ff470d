package main

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// These rows of the manual say how its figures were taken.
const (
	machineRow = "Machine"
	runsRow    = "Runs"
)

func tableLine(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// rowName is the first cell of a table's line, or else empty.
func rowName(line string) string {
	cells, inTable := strings.CutPrefix(line, "| ")
	if !inTable {
		return ""
	}
	name, _, _ := strings.Cut(cells, " |")
	return name
}

func manualLines() ([]string, error) {
	text, err := os.ReadFile(*manual)
	return strings.Split(string(text), "\n"), err
}

// inManual keeps the rows that the manual has.
func inManual(rows []row) ([]row, error) {
	lines, err := manualLines()
	return slices.DeleteFunc(rows, func(r row) bool {
		return !slices.ContainsFunc(lines, func(line string) bool { return rowName(line) == r.name })
	}), err
}

// updateManual replaces the lines of the rows that were measured.
func updateManual(measured map[string]string) error {
	lines, err := manualLines()
	if err != nil {
		return err
	}
	for i, line := range lines {
		lines[i] = cmp.Or(measured[rowName(line)], line)
	}
	return os.WriteFile(*manual, []byte(strings.Join(lines, "\n")), 0o644)
}
