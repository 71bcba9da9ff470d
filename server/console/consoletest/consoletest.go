// Package consoletest gives tests a scripted client and a terminal's screen.
package consoletest

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/vt"
)

// A Script is a client that sends one chunk a read, and then ends its input.
type Script struct {
	Chunks []string
	Writes []string
	// Drained runs when the console first asks for more than the chunks.
	Drained func()
}

func (s *Script) Read(p []byte) (int, error) {
	if len(s.Chunks) == 0 {
		if s.Drained != nil {
			s.Drained()
		}
		return 0, io.EOF
	}
	n := copy(p, s.Chunks[0])
	s.Chunks[0] = s.Chunks[0][n:]
	if s.Chunks[0] == "" {
		s.Chunks = s.Chunks[1:]
	}
	return n, nil
}

func (s *Script) Write(p []byte) (int, error) {
	s.Writes = append(s.Writes, string(p))
	return len(p), nil
}

// Hangup does nothing.
func (s *Script) Hangup(int) {}

// Abort does nothing.
func (s *Script) Abort() {}

// Output is all that was written.
func (s *Script) Output() string { return strings.Join(s.Writes, "") }

// Render is what a terminal shows for output, with a bar for its cursor. The
// emulator does not wrap after a wide character that ends a row, as terminals
// do, so the one that tests put there is drawn as two narrow ones.
func Render(output string, columns int) string {
	terminal := vt.NewEmulator(columns, 30)
	_, _ = terminal.WriteString(strings.ReplaceAll(output, "Ｗ", "<>"))
	var screen strings.Builder
	for y := range terminal.Height() {
		var row strings.Builder
		for x := range columns {
			if at := terminal.CursorPosition(); at.X == x && at.Y == y {
				row.WriteString("|")
			}
			row.WriteString(terminal.CellAt(x, y).Content)
		}
		screen.WriteString(strings.TrimRight(row.String(), " ") + "\n")
	}
	return strings.TrimRight(screen.String(), "\n")
}
