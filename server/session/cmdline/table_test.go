package cmdline

import (
	"fmt"
	"strings"
	"testing"
)

var clubs = Table[int]{
	{Name: "club", Verb: "new", Words: []Word{{Name: "TITLE", Several: true}}, Options: []Option{{Name: "ask", Value: "QUESTION", Several: true}, JSON}},
	{Name: "club", Subject: Word{Name: "CODE"}, Options: []Option{JSON, CSV}},
	{Name: "club", Subject: Word{Name: "CODE"}, Verb: "review", Words: []Word{{Name: "NAME"}}},
	{Name: "room", Subject: Word{Name: "CODE", Optional: true}, Verb: "start"},
}

func TestSubcommands(t *testing.T) {
	for line, want := range map[string]string{
		"club new Year 9 --ask Your number": `club new "" ["Year" "9"] map[ask:Your number]`,
		"club new review":                   `club new "" ["review"] map[]`,
		"CLUB abc --json":                   `club "abc" [] map[json:]`,
		"club abc Review ada":               `club review "abc" ["ada"] map[]`,
		"room start":                        `room start "" [] map[]`,
		"room ABC start":                    `room start "ABC" [] map[]`,
		"club abc review":                   "Something is missing.\nUsage: club CODE review NAME",
		"club abc dance":                    "Did not expect another word \"dance\".\nUsage: club CODE [--json] [--csv]",
		"club --json":                       "That is no club command. For the list, type: help club",
		"room ABC":                          "That is no room command. For the list, type: help room",
		"dance":                             `Unknown command "dance". For the list, type: help`,
	} {
		c, args, err := clubs.Parse(line)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %q %q %v", c.FullName(), args.Subject, args.Words, args.options)
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func TestHelpNeedsNoOtherArgument(t *testing.T) {
	c, args, err := clubs.Parse("club new --help")
	if err != nil || !args.Help || c.Verb != "new" {
		t.Errorf("got %v, %+v, %v", c, args, err)
	}
}

func TestUsageWrapsBeforeAnOption(t *testing.T) {
	long := strings.Repeat("x", 30)
	c := Command[int]{Name: "top", Words: []Word{{Name: "MODE", Optional: true}}, Options: []Option{{Name: "a", Value: long}, {Name: "b", Value: long}, JSON}}
	want := "Usage: top [MODE] [--a " + long + "]\n           [--b " + long + "] [--json]"
	if got := c.Usage("Usage: "); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
