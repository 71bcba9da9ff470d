package hub

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/secure/precis"
	"golang.org/x/text/unicode/norm"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store"
)

// maxName is the most characters in a name.
const maxName = 20

const (
	errNameLength  Refusal = "A name has 1 to 20 characters."
	errNameLetters Refusal = "A name is letters and digits, with _ - . or ' after the first."
	errNameIsCode  Refusal = "That looks like a passcode, which is not for others to see. Type a name."
	errNameScripts Refusal = "A name keeps to one writing system."
)

// CheckName says why what somebody typed is no name, or returns nil.
func CheckName(typed string) error {
	_, err := parseName(typed)
	return err
}

// parseName turns what somebody typed into a name, or says why it is none.
func parseName(typed string) (store.Name, error) {
	text := nameText(typed)
	if length := utf8.RuneCountInString(text); length == 0 || length > maxName {
		return store.Name{}, errNameLength
	}
	if err := checkLetters(text); err != nil {
		return store.Name{}, err
	}
	if looksLikeCode(text) {
		return store.Name{}, errNameIsCode
	}
	key := nameKey(text)
	if key == "guest" || key == "admin" {
		return store.Name{}, refuse("The name %s is reserved.", key)
	}
	return store.Name{Text: text, Key: key}, nil
}

func nameText(typed string) string {
	text := strings.Join(strings.Fields(norm.NFKC.String(typed)), "_")
	return apostrophes.Replace(text)
}

// apostrophes are what phones and national keyboards give for the plain one.
var apostrophes = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "ʻ", "'")

// nameKey is what names that count as the same have in common.
func nameKey(text string) string { return norm.NFKC.String(cases.Fold().String(text)) }

// checkLetters allows one script, so that no name can pass for another by
// borrowing a letter that looks alike.
func checkLetters(text string) error {
	script, marks := "", 0
	for i, r := range text {
		if marks++; !unicode.IsMark(r) {
			marks = 0
		}
		switch {
		case '0' <= r && r <= '9', i > 0 && strings.ContainsRune("_-.'", r):
			continue
		case !identifierRunes.Contains(r), marks > 3, !unicode.In(r, unicode.L, unicode.Nd) && (i == 0 || marks == 0):
			return errNameLetters
		}
		switch own := scriptOf(r); {
		case own == "Inherited":
		case script != "" && own != script:
			return errNameScripts
		default:
			script = own
		}
	}
	return nil
}

// identifierRunes leaves out the letters that are invisible.
var identifierRunes = precis.UsernameCasePreserved.Allowed()

func scriptOf(r rune) string {
	switch {
	case unicode.Is(unicode.Latin, r):
		return "Latin"
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return "Han"
	}
	for name, table := range unicode.Scripts {
		if unicode.Is(table, r) {
			return name
		}
	}
	return "Unknown"
}

// findPlayer looks a typed name up, and refuses one that nobody has.
func findPlayer(r store.Reader, typed string) (store.Player, error) {
	name, err := parseName(typed)
	if err != nil {
		return store.Player{}, ErrNoSuchPlayer
	}
	player, err := r.PlayerNamed(name)
	if err == nil && player.ID == store.Nobody {
		err = ErrNoSuchPlayer
	}
	return player, err
}

// freeName makes a name that nobody has from an SSH user name. The number that
// it may add takes few look-ups even where a whole lab has one user name.
func freeName(r store.Reader, user string) (store.Name, error) {
	base, err := parseName(user)
	if err != nil {
		base = store.Name{Text: "player", Key: "player"}
	}
	// The number low is taken (1 stands for none), and high is free once set.
	var free store.Name
	for low, high := 0, 0; high != low+1; {
		number := (low + high) / 2
		if high == 0 {
			number = max(1, 2*low)
		}
		if number > 1<<20 { // somebody has taken the very names that doubling tries
			number = Draw(game.Span{Low: 1 << 21, High: 1 << 30})
			low = number - 1
		}
		name, err := numbered(base, number)
		if err != nil {
			return name, err
		}
		holder, err := r.PlayerNamed(name)
		if err != nil {
			return name, err
		}
		if holder.ID == store.Nobody {
			high, free = number, name
		} else {
			low = number
		}
	}
	return free, nil
}

func numbered(base store.Name, number int) (store.Name, error) {
	if number == 1 {
		return base, nil
	}
	stem, suffix := []rune(base.Text), strconv.Itoa(number)
	return parseName(string(stem[:min(len(stem), maxName-len(suffix))]) + suffix)
}
