package session

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/session/cmdline"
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
	`? top`:                               `help "" ["top"] map[]`,
	`top --limit`:                         `--limit needs a value.`,
	`top --json=yes`:                      `--json takes no value.`,
	`top --json --csv`:                    `Choose --json or --csv, not both.`,
	`who --all`:                           `Unknown option "all".`,
	`who else`:                            `Did not expect another word "else".`,
	`7K3M-9QXA-B2DE`:                      `That looks like a passcode. Type login YOURNAME first, and it is asked for.`,
	`7K3M-9QXA-B2D`:                       `Unknown command. For the list, type: help`,
	`abcdefghjkmn`:                        `Unknown command. For the list, type: help`,
	`who 7k3m9qxab2d`:                     `Did not expect another word.`,
	`who --7K3M-9QXA-B2DE`:                `Unknown option.`,
	`admin rename ada`:                    `Something is missing.`,
}

func TestParse(t *testing.T) {
	for line, want := range commandLines {
		var got string
		if c, args, err := parse(line); err != nil {
			got, _, _ = strings.Cut(err.Error(), "\n")
		} else {
			options := map[string]string{}
			for _, option := range c.Options {
				if args.Has(option) {
					options[option.Name] = args.Value(option)
				}
			}
			got = fmt.Sprintf("%s %q %q %v", c.FullName(), args.Subject, args.Words, options)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for line := range commandLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c, args, err := parse(console.Plain(line))
		if err != nil {
			message := strings.ReplaceAll(err.Error(), "\n", " ")
			if _, usage := errors.AsType[cmdline.UsageError](err); !usage || console.Plain(message) != message || console.Width(message) > 500 {
				t.Fatalf("the error is not fit to show: %q", err)
			}
			return
		}
		given, most := len(args.Words), len(c.Words)
		tooFew := given < most && !c.Words[given].Optional && !args.Help
		tooMany := given > most && (most == 0 || !c.Words[most-1].Several)
		if tooFew || tooMany {
			t.Fatalf("%s took the words %q", c.FullName(), args.Words)
		}
		for _, option := range c.Options {
			if args.Has(option) && (option.Value == "") != (args.Value(option) == "") {
				t.Fatalf("%s took --%s %q", c.FullName(), option.Name, args.Value(option))
			}
		}
	})
}
