package cmdline

import (
	"strings"

	"guess.example.org/guess/game"
)

// Args are the arguments of one command line.
type Args struct {
	// Line is the whole command, as it was typed.
	Line    string
	Subject string
	Words   []string
	// Help is set, and nothing else, if the only argument was --help.
	Help bool

	options map[string]string // by name
}

// Text is the words as one, such as a name with its spaces.
func (a Args) Text() string { return strings.Join(a.Words, " ") }

// Word returns the word at an index, or "" if it was left out.
func (a Args) Word(i int) string {
	if i < len(a.Words) {
		return a.Words[i]
	}
	return ""
}

// Has reports whether an option was given.
func (a Args) Has(option Option) bool {
	_, given := a.options[option.Name]
	return given
}

// Value returns an option's value, or "" if it was not given.
func (a Args) Value(option Option) string { return a.options[option.Name] }

// Number sets target to an option's value, if it was given.
func (a Args) Number(option Option, target *int) error {
	if !a.Has(option) {
		return nil
	}
	number, ok := game.ParseNumber(a.Value(option))
	if !ok {
		return Errorf("--%s takes a whole number.", option.Name)
	}
	*target = number
	return nil
}

func parseArgs(words []Word, options []Option, line string) (Args, error) {
	args := Args{options: map[string]string{}}
	tokens := tokenize(line)
	if len(words) == 1 && words[0].Verbatim && len(tokens) > 1 {
		tokens = []token{{text: line}}
	}
	for len(tokens) > 0 {
		// One dash will do before a known option, as in Go and Java programs.
		name, dashed := strings.CutPrefix(tokens[0].text, "-")
		if _, known := findOption(options, name); dashed && known {
			tokens[0] = token{text: name, option: true}
		}
		if !tokens[0].option {
			args.Words = append(args.Words, tokens[0].text)
			tokens = tokens[1:]
			continue
		}
		var err error
		if tokens, err = args.takeOption(options, tokens); err != nil {
			return args, err
		}
	}
	given, most := len(args.Words), len(words)
	switch {
	case given < most && !words[given].Optional:
		return args, Errorf("Something is missing.")
	case given > most && (most == 0 || !words[most-1].Several):
		return args, Errorf("Did not expect another word%s.", mention(args.Words[most]))
	case args.Has(JSON) && args.Has(CSV):
		return args, Errorf("Choose --json or --csv, not both.")
	}
	return args, nil
}

// findOption looks up text of the form name or name=value. For an unknown
// option it returns just the name.
func findOption(options []Option, text string) (option Option, known bool) {
	name, _, _ := strings.Cut(text, "=")
	name = game.Fold(name)
	for _, option := range options {
		if option.Name == name {
			return option, true
		}
	}
	return Option{Name: name}, false
}

// takeOption reads the option that tokens begin with, and returns the rest.
func (a Args) takeOption(options []Option, tokens []token) ([]token, error) {
	option, known := findOption(options, tokens[0].text)
	if !known {
		return nil, Errorf("Unknown option%s.", mention(option.Name))
	}
	var value []string
	if _, attached, found := strings.Cut(tokens[0].text, "="); found {
		value = []string{attached}
	}
	tokens = tokens[1:]
	isFlag := option.Value == ""
	for !isFlag && len(tokens) > 0 && !tokens[0].option && (option.Several || value == nil) {
		value = append(value, tokens[0].text)
		tokens = tokens[1:]
	}
	a.options[option.Name] = unquote(strings.Join(value, " "))
	switch {
	case isFlag && value != nil:
		return nil, Errorf("--%s takes no value.", option.Name)
	case !isFlag && a.Value(option) == "":
		return nil, Errorf("--%s needs a value.", option.Name)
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
		var next token
		next, line = cutToken(line)
		tokens = append(tokens, next)
	}
	return tokens
}

func cutToken(line string) (first token, rest string) {
	if inside, rest, quoted := cutQuoted(line); quoted {
		return token{text: inside}, rest
	}
	word, rest := game.NextWord(line)
	for _, dashes := range [...]string{"--", "—", "–"} { // phones and word processors join the two
		if name, ok := strings.CutPrefix(word, dashes); ok && name != "" {
			return token{text: name, option: true}, rest
		}
	}
	return token{text: word}, rest
}

func cutQuoted(line string) (inside, rest string, ok bool) {
	for _, pair := range quotes {
		if after, opens := strings.CutPrefix(line, pair[0]); opens {
			if inside, rest, closes := strings.Cut(after+" ", pair[1]+" "); closes {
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
