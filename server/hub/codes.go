package hub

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
	// codeAlphabet is Crockford's base 32, which has no I, L, O or U to misread.
	codeAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	// roomAlphabet has no vowels, so a room's code is never a word or a command.
	roomAlphabet   = "BCDFGHJKLMNPQRSTVWXZ"
	roomCodeLength = 5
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

// newCode returns 60 random bits as XXXX-XXXX-XXXX: a passcode, or a one-time code.
func newCode() string {
	code := randomText(codeAlphabet, 12)
	return code[:4] + "-" + code[4:8] + "-" + code[8:]
}

var codeSpelling = strings.NewReplacer("-", "", "–", "", "—", "", " ", "", "o", "0", "i", "1", "l", "1")

func plainCode(typed string) string { return codeSpelling.Replace(game.Fold(typed)) }

var codeShape = regexp.MustCompile(`^(?i:[` + codeAlphabet + `]{4}[-_]){2}(?i:[` + codeAlphabet + `]{4})$`)

// looksLikeCode spares names such as anna-mary-jane: few codes have no digit.
func looksLikeCode(text string) bool {
	return codeShape.MatchString(text) && (strings.ContainsAny(text, "0123456789") || text == strings.ToUpper(text))
}

// hashTicket hashes a short-lived code or token, so that it can be looked up.
func hashTicket(code string) string {
	sum := sha256.Sum256([]byte(plainCode(code)))
	return hex.EncodeToString(sum[:])
}

// newPasscode returns a passcode and the form in which it is stored.
func newPasscode() (code, stored string) {
	code = newCode()
	return code, hashPasscode(code, rand.Text())
}

// hashPasscode stretches only a little: the passcode's own 60 bits do the work.
func hashPasscode(code, salt string) string {
	key, _ := pbkdf2.Key(sha256.New, plainCode(code), []byte(salt), 2048, sha256.Size) // fails only on bad sizes
	return salt + "$" + hex.EncodeToString(key)
}

func passcodeMatches(typed, stored string) bool {
	salt, _, ok := strings.Cut(stored, "$")
	return ok && subtle.ConstantTimeCompare([]byte(hashPasscode(typed, salt)), []byte(stored)) == 1
}

// RoomCode spells a typed room code as it is stored. It is empty if the text
// cannot be one.
func RoomCode(typed string) string {
	code := strings.ToUpper(game.Fold(strings.TrimSpace(typed)))
	if len(code) != roomCodeLength || strings.Trim(code, roomAlphabet) != "" {
		return ""
	}
	return code
}
