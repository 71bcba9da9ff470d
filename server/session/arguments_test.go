package session

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"guess.example.org/guess/server/console"
)

// commandLines gives each line's command, room, words and options, or its error.
var commandLines = map[string]string{
	`CLASSIC --MAX=5`:                     `classic "" [] map[max:5]`,
	`classic --secrets 1, 2, 3 --max 9`:   `classic "" [] map[max:9 secrets:1, 2, 3]`,
	`ｔｏｐ nine —limit 3`:                   `top "" ["nine"] map[limit:3]`,
	`name O'Brien d'Arc`:                  `name "" ["O'Brien" "d'Arc"] map[]`,
	`name “Ada L”`:                        `name "" ["Ada L"] map[]`,
	`host --title Friday quiz --rounds 3`: `host "" [] map[rounds:3 title:Friday quiz]`,
	`host --title="a b"`:                  `host "" [] map[title:a b]`,
	`host --title "--json"`:               `host "" [] map[title:--json]`,
	`room KXPTR kick ada`:                 `room kick "KXPTR" ["ada"] map[]`,
	`admin announce Back at 5 --sorry`:    `admin announce "" ["Back at 5 --sorry"] map[]`,
	`admin ban 10.0.0.0/8 --for 7d`:       `admin ban "" ["10.0.0.0/8"] map[for:7d]`,
	`top -limit 3 -JSON`:                  `top "" [] map[json: limit:3]`,
	`top --help`:                          `help "" ["top"] map[]`,
	`top --limit`:                         `--limit needs a value.`,
	`top --json=yes`:                      `--json takes no value.`,
	`top --json --csv`:                    `Choose --json or --csv, not both.`,
	`who --all`:                           `Unknown option --all.`,
	`who else`:                            `Did not expect "else".`,
	`admin rename ada`:                    `Something is missing.`,
}

func TestParseCommand(t *testing.T) {
	for line, want := range commandLines {
		var got string
		if c, a, err := parseCommand(line); err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		} else {
			got = fmt.Sprintf("%s %q %q %v", c.name, a.room, a.words, a.options)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	for line := range commandLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c, a, err := parseCommand(console.Plain(line))
		if err != nil {
			message := strings.ReplaceAll(err.Error(), "\n", " ")
			if _, usage := errors.AsType[usageError](err); !usage || console.Plain(message) != message || console.Width(message) > 500 {
				t.Fatalf("the error is not fit to show: %q", err)
			}
			return
		}
		g := parseUsage(c.usage)
		if len(a.words) < g.least || len(a.words) > g.most {
			t.Fatalf("%s took the words %q", c.name, a.words)
		}
		for name, value := range a.options {
			if form, known := g.values[name]; !known || (form == "") != (value == "") {
				t.Fatalf("%s took --%s %q", c.name, name, value)
			}
		}
	})
}
