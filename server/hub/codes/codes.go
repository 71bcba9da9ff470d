// Package codes makes random numbers and the codes that people type, and hashes
// the secret ones for storing.
package codes

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"math/big"
	"regexp"
	"strings"

	"guess.example.org/guess/game"
)

const (
	// secretAlphabet is Crockford's base 32, which has no I, L, O or U to misread.
	secretAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	// consonants never spell a word or a command.
	consonants = "BCDFGHJKLMNPQRSTVWXZ"
)

// Draw returns a uniform number in span, from a cryptographic source.
func Draw(span game.Span) int {
	n, _ := rand.Int(rand.Reader, big.NewInt(int64(span.Size()))) // the system's source cannot fail
	return span.Low + int(n.Int64())
}

func randomText(alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[Draw(game.Span{High: len(alphabet) - 1})]
	}
	return string(text)
}

// A Public is a kind of code that is written on a wall. Its value is its length.
type Public int

// The codes of a tournament and of a group. No slip of one letter turns one into the other.
const (
	Room  Public = 5
	Group Public = 8
)

// New returns a random code.
func (p Public) New() string { return randomText(consonants, int(p)) }

// Parse spells a typed code as it is stored, or returns "" if it cannot be one.
func (p Public) Parse(typed string) string {
	code := strings.ToUpper(game.Fold(strings.TrimSpace(typed)))
	if len(code) != int(p) || strings.Trim(code, consonants) != "" {
		return ""
	}
	return code
}

// NewSecret returns 60 random bits as XXXX-XXXX-XXXX: a passcode, or a one-time code.
func NewSecret() string {
	code := randomText(secretAlphabet, 12)
	return code[:4] + "-" + code[4:8] + "-" + code[8:]
}

var secretSpelling = strings.NewReplacer("-", "", "–", "", "—", "", " ", "", "o", "0", "i", "1", "l", "1")

func normalize(typed string) string { return secretSpelling.Replace(game.Fold(typed)) }

var secretShape = regexp.MustCompile(`^(?i:[` + secretAlphabet + `]{4}[-_]){2}(?i:[` + secretAlphabet + `]{4})$`)

// LooksSecret reports whether text has the shape of a passcode. It spares names
// such as anna-mary-jane, since few passcodes have no digit.
func LooksSecret(text string) bool {
	return secretShape.MatchString(text) && (strings.ContainsAny(text, "0123456789") || text == strings.ToUpper(text))
}

// Hash hashes a short-lived code or token without salt, so that it can be looked up.
func Hash(code string) string {
	sum := sha256.Sum256([]byte(normalize(code)))
	return hex.EncodeToString(sum[:])
}

// NewPasscode returns a passcode and the form in which it is stored.
func NewPasscode() (code, stored string) {
	code = NewSecret()
	return code, hashPasscode(code, rand.Text())
}

// hashPasscode stretches only a little: the passcode's own 60 bits do the work.
func hashPasscode(code, salt string) string {
	key, _ := pbkdf2.Key(sha256.New, normalize(code), []byte(salt), 2048, sha256.Size) // fails only on bad sizes
	return salt + "$" + hex.EncodeToString(key)
}

// PasscodeMatches reports whether a typed passcode is the stored one.
func PasscodeMatches(typed, stored string) bool {
	salt, _, ok := strings.Cut(stored, "$")
	return ok && subtle.ConstantTimeCompare([]byte(hashPasscode(typed, salt)), []byte(stored)) == 1
}
