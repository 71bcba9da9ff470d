package cmdline

import (
	"strings"

	"guess.example.org/guess/game"
)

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
