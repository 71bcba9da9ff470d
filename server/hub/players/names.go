package players

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/secure/precis"
	"golang.org/x/text/unicode/norm"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// maxName is the most characters in a name.
const maxName = 20

// fallbackName stands in for an SSH user name that is no name here.
const fallbackName = "player"

var (
	errNameEncoding = refusal.New(refusal.Invalid, "That name did not arrive as UTF-8. Set your terminal to UTF-8, or use A to Z.")
	errNameLength   = refusal.New(refusal.Invalid, "A name has 1 to %d characters.", maxName)
	errNameLetters  = refusal.New(refusal.Invalid, "A name is letters and digits, with _ - . or ' after the first.")
	errNameIsCode   = refusal.New(refusal.Invalid, "That looks like a passcode, which is not for others to see. Type a name.")
	errNameScripts  = refusal.New(refusal.Invalid, "A name keeps to one writing system.")
)

// punctuation may follow a name's first letter. The dots are Japanese and Catalan.
const punctuation = "_-.'・·"

// ParseName turns what somebody typed into a name, or says why it is none.
func ParseName(typed string) (store.Name, error) {
	if strings.ContainsRune(typed, utf8.RuneError) {
		return store.Name{}, errNameEncoding
	}
	text := nameText(typed)
	if length := utf8.RuneCountInString(text); length == 0 || length > maxName {
		return store.Name{}, errNameLength
	}
	if err := checkLetters(text); err != nil {
		return store.Name{}, err
	}
	if codes.LooksSecret(text) {
		return store.Name{}, errNameIsCode
	}
	key := NameKey(text)
	if key == "guest" || key == "admin" {
		return store.Name{}, refusal.New(refusal.Invalid, "The name %s is reserved.", key)
	}
	return store.Name{Text: text, Key: key}, nil
}

func nameText(typed string) string {
	// NFKC takes an acute accent apart, and makes other apostrophes of its own.
	text := apostrophes.Replace(norm.NFKC.String(apostrophes.Replace(typed)))
	return strings.Join(strings.Fields(text), "_")
}

// apostrophes are what phones and national keyboards give for the plain one.
var apostrophes = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "ʻ", "'", "´", "'", "`", "'", "′", "'")

// NameKey is what all spellings of a name have in common.
func NameKey(typed string) string { return norm.NFKC.String(cases.Fold().String(nameText(typed))) }

// checkLetters allows one script, so that no name can pass for another by
// borrowing a letter that looks alike.
func checkLetters(text string) error {
	script, marks := "", 0
	for i, r := range text {
		marks++
		if !unicode.IsMark(r) {
			marks = 0
		}
		letter := unicode.In(r, unicode.L, unicode.Nd)
		accent := i > 0 && marks > 0
		switch {
		case '0' <= r && r <= '9', i > 0 && strings.ContainsRune(punctuation, r):
			continue
		case !identifierRunes.Contains(r), marks > 3, !letter && !accent:
			return errNameLetters
		}
		own := scriptOf(r)
		switch {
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

// Find looks a typed name up, and refuses one that nobody has.
func Find(r store.Reader, typed string) (store.Player, error) {
	name, err := ParseName(typed)
	if err != nil {
		return store.Player{}, ErrNoSuchPlayer
	}
	player, err := r.PlayerNamed(name)
	if err == nil && player.ID == store.Nobody {
		err = ErrNoSuchPlayer
	}
	return player, err
}

// FreeName makes a name that nobody has from an SSH user name. The number that
// it may add takes few look-ups even where a whole lab has one user name.
func FreeName(r store.Reader, user string) (store.Name, error) {
	base, err := ParseName(user)
	if err != nil {
		base = store.Name{Text: fallbackName, Key: fallbackName}
	}
	// The number low is taken (1 stands for none), and high is free once set.
	var free store.Name
	for low, high := 0, 0; high != low+1; {
		number := (low + high) / 2
		if high == 0 {
			number = max(1, 2*low)
		}
		if number > 1<<20 { // somebody has taken the very names that doubling tries
			number = codes.Draw(game.Span{Low: 1 << 21, High: 1 << 30})
			low = number - 1
		}
		name := numbered(base, number)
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

// numbered cannot fail, though a number may turn a good name into a bad one:
// anna-mary-jan2 looks like a passcode.
func numbered(base store.Name, number int) store.Name {
	if number == 1 {
		return base
	}
	digits, stem := strconv.Itoa(number), []rune(base.Text)
	for _, suffix := range []string{digits, "_" + digits} {
		name, err := ParseName(string(stem[:min(len(stem), maxName-len(suffix))]) + suffix)
		if err == nil {
			return name
		}
	}
	return store.Name{Text: fallbackName + digits, Key: fallbackName + digits}
}
