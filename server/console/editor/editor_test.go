package editor_test

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/console/consoletest"
)

const (
	left, right, up, down = "\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B"
	home, end, del        = "\x1b[H", "\x1b[F", "\x1b[3~"
)

// converse prompts until the input ends. An error stands in for its line.
func converse(s *consoletest.Script, screen console.Screen, columns int, prompt console.Prompt) (lines []string) {
	c := console.New(s, screen)
	c.Resize(columns, 24)
	defer c.Close(0)
	for {
		c.Prompt(prompt)
		line, err := c.ReadLine(console.Wake{})
		if errors.Is(err, io.EOF) {
			return lines
		} else if err != nil {
			line = "<" + err.Error() + ">"
		}
		lines = append(lines, line)
	}
}

// typed is the screen once the chunks have been typed at a prompt.
func typed(columns int, prompt console.Prompt, chunks ...string) (screen string) {
	s := &consoletest.Script{Chunks: slices.Clone(chunks)}
	s.Drained = func() { screen = consoletest.Render(s.Output(), columns) }
	converse(s, console.Screen{Kind: console.Terminal}, columns, prompt)
	return screen
}

// splits is input whole, a byte at a time, and cut in two at every byte.
func splits(input string) [][]string {
	all := [][]string{{input}, nil}
	for i := range len(input) {
		all[1] = append(all[1], input[i:i+1])
		all = append(all, []string{input[:i], input[i:]})
	}
	return all
}

func TestEditingKeys(t *testing.T) {
	for name, test := range map[string]struct{ keys, screen string }{
		"backspace 08":            {"51\b0", "> 50|"},
		"backspace 7f":            {"512\x7f\x7f", "> 5|"},
		"backspace spares prompt": {"\x7f\x7f5", "> 5|"},
		"left":                    {"13" + left + "2", "> 12|3"},
		"right":                   {"13" + left + left + left + right + "2" + right + right, "> 123|"},
		"application arrows":      {"13\x1bOD\x1bOD\x1bOC2", "> 12|3"},
		"modified arrows":         {"14\x1b[1;5D3\x1bO5D2", "> 12|34"},
		"home and end":            {"2" + home + "1" + end + "3", "> 123|"},
		"home and end, SS3":       {"2\x1bOH1\x1bOF3", "> 123|"},
		"home and end, PuTTY":     {"2\x1b[1~1\x1b[4~3", "> 123|"},
		"home and end, rxvt":      {"2\x1b[7~1\x1b[8~3", "> 123|"},
		"ctrl-a and ctrl-e":       {"2\x011\x053", "> 123|"},
		"delete":                  {"123" + home + del + "\x04", "> |3"},
		"ctrl-u":                  {"stats 5" + left + "\x15", "> |5"},
		"ctrl-w":                  {"top nine  \x17", "> top |"},
		"ctrl-k":                  {"75" + home + "\v50", "> 50|"},
		"ctrl-l":                  {"1\r5\f0", "> 50|"},
		"ctrl-l inside a wrap":    {"1\r0123456789" + home + "\f", "> |01234567\n89"},
		"ctrl-b and ctrl-f":       {"13\x02\x02\x062", "> 12|3"},
		"ctrl-p and ctrl-n":       {"1\r2\r\x10\x10\x0e", "> 1\n> 2\n> 2|"},
		"number pad":              {"5\x1bOp\x1bOM\x1bOm\x1bOq\x1bOy\x1bOn\x1bO2u", "> 50\n> -19.5|"},
		"ctrl-c":                  {"12" + left + "\x033", "> 12^C\n> 3|"},
		"history":                 {"1\r2\r2\r" + up + up + up, "> 1\n> 2\n> 2\n> 1|"},
		"history keeps the draft": {"1\r77" + up + down + down, "> 1\n> 77|"},
		"paste":                   {"1\r2\r3", "> 1\n> 2\n> 3|"},
		"bracketed paste":         {"\x1b[200~1\t2\r3\x1b[201~", "> 1 2\n> 3|"},
		"wide":                    {"日本語" + left + "\x7fx", "> 日x|語"},
		"emoji":                   {"a😀b" + left + left, "> a|😀b"},
		"wrap":                    {"0123456789ab", "> 01234567\n89ab|"},
		"full row":                {"01234567", "> 01234567\n|"},
		"enter on a full row":     {"01234567\r", "> 01234567\n> |"},
		"backspace over the wrap": {"012345678\x7f\x7f", "> 0123456|"},
		"insert before the wrap":  {"123456789" + home + "0", "> 0|1234567\n89"},
		"enter inside a wrap":     {"0123456789" + home + "\r", "> 01234567\n89\n> |"},
		"wide at the margin":      {"0123456日本", "> 0123456\n日本|"},
		"wide pulled back":        {"0123456Ｗ本" + home + del, "> |123456<>\n本"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, chunks := range splits(test.keys) {
				if got := typed(10, console.Prompt{Text: "> "}, chunks...); got != test.screen {
					t.Fatalf("%q shows\n%s\nwant\n%s", chunks, got, test.screen)
				}
			}
		})
	}
}

// Alt arrives as ESC in the same read as its key. After a pause it was the Escape key.
func TestAltKeys(t *testing.T) {
	for _, test := range []struct {
		chunks []string
		screen string
	}{
		{[]string{"1 75\x1b\x7f50"}, "> 1 50|"},
		{[]string{"1 75\x1b\b50"}, "> 1 50|"},
		{[]string{"1 75\x1b", "\x7f"}, "> 1 7|"},
		{[]string{"1 22 3\x1bb\x1bb"}, "> 1 |22 3"},
		{[]string{"1 22 3" + home + "\x1bf\x1bd"}, "> 1| 3"},
		{[]string{"5\x1bx0"}, "> 50|"},
	} {
		if got := typed(10, console.Prompt{Text: "> "}, test.chunks...); got != test.screen {
			t.Errorf("%q shows %q, want %q", test.chunks, got, test.screen)
		}
	}
}

func TestPrompts(t *testing.T) {
	for _, test := range []struct {
		prompt       console.Prompt
		keys, screen string
	}{
		{console.Prompt{Text: "日本語: "}, "1234" + home + "0", "日本語: 0|1\n234"},
		{console.Prompt{Text: "123456789 "}, "", "123456789\n|"},
		{console.Prompt{Text: "123456789 "}, "5\r", "123456789\n5\n123456789\n|"},
		{console.Prompt{Text: "> ", Secret: true}, "ab日\r" + up + "c", "> ***\n> *|"},
	} {
		for _, chunks := range splits(test.keys) {
			if got := typed(10, test.prompt, chunks...); got != test.screen {
				t.Fatalf("%q shows\n%s\nwant\n%s", chunks, got, test.screen)
			}
		}
	}
}

func TestLines(t *testing.T) {
	for input, want := range map[string][]string{
		"1\n2\r3\r\n4\r\x005":               {"1", "2", "3", "4", "5"},
		"\n\r\n\r\r\x00":                    {"", "", "", ""},
		"1\n\x042\n":                        {"1"},
		"1\x032\n":                          {"<interrupted>", "2"},
		"\ufeff50\n":                        {"50"},
		"5\xff\xc30\xe2\x82\n\x80\xf0\x9f7": {"5\ufffd\ufffd0\ufffd", "\ufffd\ufffd7"},
		"\xed\xa0\x805\xc0\xaf0\n":          {"\ufffd\ufffd5\ufffd\ufffd0"},
		"Jos\xe9\nRen\xe9e\nJos\xe9":        {"Jos\ufffd", "Ren\ufffde", "Jos\ufffd"},
		"\xff\xfe5\x000\x00\r\x00\n\x00":    {"50"},
		"\xfe\xff\x005\x000\x00\n":          {"50"},
		"5\x1bOp\x1bOM5\f0\n75\x01\v50\n":   {"50", "50", "50"},
		"5\u202e\u200b\u009b0\u00a01\n":     {"50 1"},
		"5e\u0301\x7f0\n":                   {"50"},
		"e\u03010" + left + left + "5\n":    {"5e\u03010"},
		"\x1b50\n\x1b\n\x1b\x03":            {"50", "", "<interrupted>"},
		"\x1b[\n\x1b]0;\n50\n":              {"", "", "50"},
		"\x1b[15~5\x1bOP\x1b[[A0\x1b[Z\n":   {"50"},
		"\x1b[?1;2c5\x1b[<0;3;4M0\x1b(B\n":  {"50"},
		"\x1b[3$50\x1bO2P\x1b[11^\n":        {"50"},
		"\x1b]0;日\a5\x1b]11;x\x1b\\0\n":     {"50"},

		"\x1b[" + strings.Repeat("9", 300) + "~50\n": {"50"},
	} {
		for _, kind := range []console.Kind{console.Pipe, console.Telnet, console.Terminal} {
			for _, chunks := range splits(input) {
				if got := converse(&consoletest.Script{Chunks: slices.Clone(chunks)}, console.Screen{Kind: kind}, 80, console.Prompt{}); !slices.Equal(got, want) {
					t.Fatalf("kind %d: %q gives %q, want %q", kind, chunks, got, want)
				}
			}
		}
	}
}

func TestLongLineIsDroppedWhole(t *testing.T) {
	longest, tooLong := strings.Repeat("é", console.MaxLine/2), "<"+console.ErrTooLong.Error()+">"
	input := longest + "\n" + longest + "1\r\n\x1b[200~" + strings.Repeat("7 ", 10*console.MaxLine) + "\x1b[201~\n50\n"
	for _, kind := range []console.Kind{console.Pipe, console.Terminal} {
		got := converse(&consoletest.Script{Chunks: []string{input}}, console.Screen{Kind: kind}, 80, console.Prompt{})
		if !slices.Equal(got, []string{longest, tooLong, tooLong, "50"}) {
			t.Errorf("kind %d: got %.40q", kind, got)
		}
	}
}

func TestHistoryIsShort(t *testing.T) {
	input := strings.Join(strings.Split("abcdefghijkl", ""), "\r") + "\r" + strings.Repeat(up, 20) + "\r"
	if got := converse(&consoletest.Script{Chunks: []string{input}}, console.Screen{Kind: console.Terminal}, 80, console.Prompt{}); got[12] != "c" {
		t.Errorf("the oldest line is %q, want c", got[12])
	}
}

func TestDumbTerminalGetsNoEscapes(t *testing.T) {
	s := &consoletest.Script{Chunks: []string{"0123456789", "\x7f\x7f\x7f\x7f", "\r"}}
	if converse(s, console.Screen{Kind: console.Terminal, Dumb: true}, 10, console.Prompt{Text: "> "}); strings.Contains(s.Output(), "\x1b") {
		t.Errorf("sent %q", s.Output())
	}
}

// However a line was edited, the screen ends up as if it had been typed outright.
func TestScreenFollowsTheLine(t *testing.T) {
	keys := rapid.SampledFrom([]string{"a", "bcd", " ", "Ｗ", "ＷＷ", "é", "\x7f", "\x15", "\x17", "\v", "\f", "\x1bb", "\x1bd", left, left, right, home, end, del})
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(4, 12).Draw(t, "columns")
		chunks := append(rapid.SliceOfN(keys, 0, 25).Draw(t, "keys"), end)
		line := converse(&consoletest.Script{Chunks: append(slices.Clone(chunks), "\r")}, console.Screen{}, 0, console.Prompt{})[0]
		if got, want := typed(columns, console.Prompt{Text: "> "}, chunks...), typed(columns, console.Prompt{Text: "> "}, line); got != want {
			t.Fatalf("shows\n%s\nwant\n%s", got, want)
		}
	})
}

func FuzzEditor(f *testing.F) {
	for _, seed := range []string{"50\r\n", "日e\u0301" + left + "\x7f\x17" + up, "\x1b[200~\xff\x1b]0;\x1bP\x1b[1;5", "\u0301" + home + del} {
		f.Add(seed, uint8(1), uint8(3))
	}
	f.Fuzz(func(t *testing.T, input string, readSize, columns uint8) {
		s := &consoletest.Script{}
		for chunk := range slices.Chunk([]byte(input+"\x03\r42\r"), int(readSize)+1) {
			s.Chunks = append(s.Chunks, string(chunk))
		}
		lines := converse(s, console.Screen{Kind: console.Terminal}, int(columns), console.Prompt{Text: "> "})
		for _, line := range lines {
			if len(line) > console.MaxLine || console.Plain(line) != line {
				t.Fatalf("the line %q is not plain", line)
			}
		}
		if !strings.Contains(input, "\x04") && lines[len(lines)-1] != "42" {
			t.Fatalf("the next guess is spoiled: %q", lines)
		}
		if shown := ownControls.ReplaceAllString(s.Output(), ""); !utf8.ValidString(shown) || console.Plain(shown) != shown {
			t.Fatalf("the echo is not plain: %q", shown)
		}
	})
}

var ownControls = regexp.MustCompile(`[\r\n\x08]|\x1b\[\d+[ABC]|\x1b\[[HJ]`)
