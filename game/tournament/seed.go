package tournament

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"guess.example.org/guess/game"
)

// A Seed is the random text that every range and secret of a room derives from.
type Seed string

// Hash is shown before the start, and binds the server to the seed.
func (s Seed) Hash() string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// Span is the range of a round. All are the classic size, so rounds weigh the
// same; only the first is the classic range, so no list of guesses can be learnt.
func (s Seed) Span(round int) game.Span {
	low := 1
	if round > 1 {
		low = s.draw(fmt.Sprintf("range %d", round), game.Span{Low: 2, High: 900})
	}
	return game.Span{Low: low, High: low + 99}
}

// Secret is the number that a seat looks for in a round.
func (s Seed) Secret(round, seat int) int {
	return s.draw(fmt.Sprintf("secret %d %d", round, seat), s.Span(round))
}

// draw's bias from the remainder is below one part in 10^16.
func (s Seed) draw(label string, from game.Span) int {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(label))
	return from.Low + int(binary.BigEndian.Uint64(mac.Sum(nil))%uint64(from.Size()))
}
