package players

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/store"
)

const (
	// LoginTime is how long a browser stays logged in: an evening, not a term.
	LoginTime = 12 * time.Hour
	// retryTime is how long a browser may ask again for a passcode whose reply it missed.
	retryTime = 10 * time.Minute

	guestPrefix = "guest."
	tokenLength = 26 // of rand.Text
)

// A Token is what a browser keeps between requests. A guest's is stored nowhere.
type Token string

// NewGuestToken returns a token for a browser that is not logged in.
func NewGuestToken() Token { return Token(guestPrefix + rand.Text()) }

// NewLoginToken returns a token for LogInBrowser.
func NewLoginToken() Token { return Token(rand.Text()) }

// Guest reports whether the token is a guest's.
func (t Token) Guest() bool {
	return len(t) == len(guestPrefix)+tokenLength && strings.HasPrefix(string(t), guestPrefix)
}

// Login reports whether the token has the form of a login's.
func (t Token) Login() bool { return len(t) == tokenLength }

// Hash is the form in which the token is stored.
func (t Token) Hash() string { return codes.Hash(string(t)) }

// Device tells a browser from all others, without giving its token away.
func (t Token) Device() string { return codes.Hash("device" + string(t))[:32] }

// Owner is the id of the browser's games as a guest, which is the same on every node.
func (t Token) Owner() int64 {
	sum := sha256.Sum256([]byte("owner" + t))
	return -int64(binary.BigEndian.Uint64(sum[:])>>2) - 1
}

func (t Token) retryHash() string { return codes.Hash("retry" + string(t)) }

// LogInBrowser replaces a browser's token, so that no earlier user of it can follow.
func (reg *Registry) LogInBrowser(tx store.Tx, old, fresh Token, player int64) error {
	if err := tx.DeleteTicket(old.Hash()); err != nil {
		return err
	}
	return tx.AddTicket(store.BrowserTicket, fresh.Hash(), player, reg.store.Now().Add(LoginTime))
}

// AllowRetry lets the browser with an old token ask again for the player that it
// has just made, in case the reply is lost. The first use of the new token ends that.
func (reg *Registry) AllowRetry(tx store.Tx, old Token, player int64) error {
	return tx.AddTicket(store.RetryTicket, old.retryHash(), player, reg.store.Now().Add(retryTime))
}

// Retrying returns the player that a browser may ask for again, or nobody.
func (reg *Registry) Retrying(r store.Reader, old Token) (store.Player, error) {
	return r.PlayerWithTicket(store.RetryTicket, old.retryHash(), reg.store.Now())
}

// Use is Identify for an identity that a client has just shown. A token's first
// use proves that its reply arrived.
func (reg *Registry) Use(id Identity) (store.Player, error) {
	if id.Proof != ByToken {
		return reg.Identify(reg.store.Reader, id)
	}
	player, retryOpen, err := reg.store.PlayerWithToken(id.Secret, reg.store.Now())
	if err == nil && retryOpen {
		err = reg.store.Write(func(tx store.Tx) error { return tx.DeleteTickets(store.RetryTicket, player.ID) })
	}
	return player, err
}
