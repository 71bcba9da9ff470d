package session

import (
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
)

// freeText is the usage of a command that takes the rest of its line as it is.
const freeText = "TEXT"

// arguments are what follows a command's name.
type arguments struct {
	words   []string
	options map[string]string // by name, without the dashes
	room    string            // the code in a room command, if one was given
	line    string            // the whole command, as typed
}

// text is the words as one: a name, say, with the spaces that it was typed with.
func (a arguments) text() string { return strings.Join(a.words, " ") }

func (a arguments) word(i int) string {
	if i < len(a.words) {
		return a.words[i]
	}
	return ""
}

func (a arguments) has(option string) bool {
	_, given := a.options[option]
	return given
}

// number sets target if the option was given.
func (a arguments) number(option string, target *int) error {
	if !a.has(option) {
		return nil
	}
	var ok bool
	if *target, ok = game.ParseNumber(a.options[option]); !ok {
		return badUsage("--%s takes a whole number.", option)
	}
	return nil
}

// A grammar is what a usage line allows. In one, WORD is required, [WORD] is
// not, and WORD... may be several. [--flag] takes no value, and [--name VALUE]
// takes one. A value with ... or a comma runs to the next option, because ssh
// loses the quotes of the command that it is given.
type grammar struct {
	least, most int
	values      map[string]string
}

func parseUsage(usage string) grammar {
	g := grammar{values: map[string]string{}}
	words, options, _ := strings.Cut(usage, "[--")
	for word := range strings.FieldsSeq(words) {
		if g.most++; word[0] != '[' {
			g.least++
		}
		if strings.Contains(word, "...") {
			g.most = console.MaxLine
		}
	}
	for option := range strings.SplitSeq(options, "[--") {
		if name, value, _ := strings.Cut(strings.TrimRight(option, "] "), " "); name != "" {
			g.values[name] = value
		}
	}
	return g
}

func (g grammar) knows(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	_, known := g.values[game.Fold(name)]
	return known
}

func parseArguments(usage, line string) (arguments, error) {
	a := arguments{options: map[string]string{}}
	g, tokens := parseUsage(usage), tokenize(line)
	if usage == freeText && len(tokens) > 1 {
		tokens = []token{{text: line}}
	}
	for len(tokens) > 0 {
		var err error
		if name, dashed := strings.CutPrefix(tokens[0].text, "-"); dashed && g.knows(name) { // as Go and Java programs take it
			tokens[0] = token{name, true}
		}
		if !tokens[0].option {
			a.words, tokens = append(a.words, tokens[0].text), tokens[1:]
		} else if tokens, err = a.takeOption(g, tokens); err != nil {
			return a, err
		}
	}
	switch {
	case len(a.words) < g.least:
		return a, badUsage("Something is missing.")
	case len(a.words) > g.most:
		return a, badUsage("Did not expect %q.", console.Clip(a.words[g.most], 30))
	case a.has("json") && a.has("csv"):
		return a, badUsage("Choose --json or --csv, not both.")
	}
	return a, nil
}

// takeOption reads the option that tokens begin with, and returns the rest.
func (a arguments) takeOption(g grammar, tokens []token) ([]token, error) {
	name, attached, hasValue := strings.Cut(tokens[0].text, "=")
	name, tokens = game.Fold(name), tokens[1:]
	form, known := g.values[name]
	if !known {
		return nil, badUsage("Unknown option --%s.", console.Clip(name, 30))
	}
	var value []string
	if hasValue {
		value = []string{attached}
	}
	several := strings.ContainsAny(form, ".,")
	for form != "" && len(tokens) > 0 && !tokens[0].option && (several || value == nil) {
		value, tokens = append(value, tokens[0].text), tokens[1:]
	}
	a.options[name] = unquote(strings.Join(value, " "))
	switch {
	case form == "" && hasValue:
		return nil, badUsage("--%s takes no value.", name)
	case form != "" && a.options[name] == "":
		return nil, badUsage("--%s needs a value.", name)
	}
	return tokens, nil
}

type token struct {
	text   string
	option bool
}

// quotes pairs each opening quote with its closing one, a phone's included.
var quotes = [...][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}}

// tokenize splits at spaces. A quote counts only where it opens a word and its
// partner closes one, so that O'Brien needs no escaping.
func tokenize(line string) (tokens []token) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		var t token
		var quoted bool
		if t.text, line, quoted = cutQuoted(line); !quoted {
			t.text, line = game.NextWord(line)
			for _, dashes := range [...]string{"--", "—", "–"} { // phones and word processors join the two
				if name, ok := strings.CutPrefix(t.text, dashes); ok && name != "" && !t.option {
					t = token{name, true}
				}
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func cutQuoted(line string) (inside, rest string, ok bool) {
	for _, pair := range quotes {
		if after, opens := strings.CutPrefix(line, pair[0]); opens {
			if inside, rest, ok = strings.Cut(after+" ", pair[1]+" "); ok {
				return inside, rest, true
			}
		}
	}
	return "", line, false
}

func unquote(text string) string {
	if inside, rest, ok := cutQuoted(text); ok && rest == "" {
		return inside
	}
	return text
}
