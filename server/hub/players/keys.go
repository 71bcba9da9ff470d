package players

import (
	"slices"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// LinkTime is how long a link code works.
const LinkTime = 10 * time.Minute

const maxKeys = 50

// OfferLink returns a one-time code with which another key joins a player.
func (reg *Registry) OfferLink(tx store.Tx, player int64) (string, error) {
	code := codes.NewSecret()
	return code, tx.AddTicket(store.LinkTicket, codes.Hash(code), player, reg.store.Now().Add(LinkTime))
}

// A Link is what using a link code would do.
type Link struct {
	// To is the player that the key would join. From is the key's own player,
	// if it has one, which would be merged into To.
	To, From store.Player

	key, code string
}

// PlanLink checks a link code, and says what using it with a key would do.
func (reg *Registry) PlanLink(r store.Reader, key, code string) (link Link, err error) {
	link.key, link.code = key, code
	link.To, err = r.PlayerWithTicket(store.LinkTicket, codes.Hash(code), reg.store.Now())
	if err != nil {
		return link, err
	}
	if link.To.ID == store.Nobody {
		return link, refusal.New(refusal.WrongCode, "That link code is wrong, used or expired.")
	}
	link.From, err = r.PlayerWithKey(key)
	if err != nil {
		return link, err
	}
	if link.From.ID == link.To.ID {
		return link, refusal.New(refusal.Conflict, "This key belongs to %s already. Use the code from the other key.", link.To.Name)
	}
	room, err := r.SharedRoom(link.From.ID, link.To.ID)
	if err != nil {
		return link, err
	}
	if room != "" { // a player has one seat in a room
		return link, refusal.New(refusal.Conflict, "Both players have a seat in room %s. Link them once it has finished.", room)
	}
	keys, err := r.Keys(link.To.ID)
	if len(keys) >= maxKeys {
		return link, refusal.New(refusal.Limit, "A player has at most %d keys. Unlink one first.", maxKeys)
	}
	return link, err
}

// Link does what was planned, unless things have changed since.
func (reg *Registry) Link(tx store.Tx, plan Link) error {
	link, err := reg.PlanLink(tx.Reader, plan.key, plan.code)
	if err != nil {
		return err
	}
	if link.From.ID != plan.From.ID {
		return refusal.New(refusal.Conflict, "This key's player has changed meanwhile. Try again.")
	}
	if err := tx.DeleteTicket(codes.Hash(link.code)); err != nil {
		return err
	}
	if link.From.ID == store.Nobody {
		return tx.AddKey(link.To.ID, link.key, reg.store.Now())
	}
	return reg.Merge(tx, link.From.ID, link.To.ID)
}

// Unlink takes a key from a player: by its number in their list, from 1, or by
// the start of its fingerprint.
func (reg *Registry) Unlink(tx store.Tx, player store.Player, typed string) error {
	keys, err := tx.Keys(player.ID)
	if err != nil {
		return err
	}
	matches := matchKeys(keys, typed)
	switch {
	case len(matches) != 1:
		return refusal.New(refusal.NoSuchKey, "Name one key by its number or its fingerprint.")
	case len(keys) == 1 && player.Passcode == "":
		return refusal.New(refusal.LastKey, "That key is the last way in to this player. Make a passcode first.")
	}
	if err := tx.DeleteKey(matches[0].Fingerprint); err != nil {
		return err
	}
	return reg.changed(tx, player.ID)
}

// matchKeys never takes a number for the start of a fingerprint.
func matchKeys(keys []store.Key, typed string) []store.Key {
	if number, isNumber := game.ParseNumber(typed); isNumber {
		if number < 1 || number > len(keys) {
			return nil
		}
		return keys[number-1 : number]
	}
	start := strings.TrimPrefix(typed, "SHA256:")
	return slices.DeleteFunc(slices.Clone(keys), func(key store.Key) bool {
		return start == "" || !strings.HasPrefix(key.Fingerprint, "SHA256:"+start)
	})
}
