package hub

import (
	"slices"
	"strings"
	"time"

	"guess.example.org/guess/server/store"
)

// LinkTime is how long a link code works.
const LinkTime = 10 * time.Minute

const (
	maxKeys = 50

	errWrongLink Refusal = "That link code is wrong, used or expired."
)

// OfferLink returns a one-time code with which another key joins the player.
func (v *Visitor) OfferLink() (string, error) {
	code := newCode()
	return code, v.manage(func(tx store.Tx, player store.Player) error {
		return tx.AddTicket(store.LinkTicket, hashTicket(code), player.ID, v.hub.store.Now().Add(LinkTime))
	})
}

// A Link is what using a link code would do.
type Link struct {
	// To is the player that the key would join. From is the key's own player,
	// if it has one, which would be merged into To.
	To, From store.Player
	hash     string
}

// PlanLink checks a link code, and says what using it would do.
func (v *Visitor) PlanLink(code string) (link Link, err error) {
	if v.Key == "" {
		return link, Refusal("This connection has no SSH key to link. Connect with one, and try again.")
	}
	err = v.hub.tryCode(v.client.Context(), &v.asker, errWrongLink, func() (err error) {
		link, err = v.planLink(v.hub.store.Reader, hashTicket(code))
		return err
	})
	return link, err
}

func (v *Visitor) planLink(r store.Reader, hash string) (link Link, err error) {
	link.hash = hash
	if link.To, err = r.PlayerWithTicket(store.LinkTicket, hash, v.hub.store.Now()); err != nil {
		return link, err
	}
	if link.To.ID == store.Nobody {
		return link, errWrongLink
	}
	if link.From, err = r.PlayerWithKey(v.Key); err != nil {
		return link, err
	}
	if err := v.hub.playerBanned(link.From.ID); err != nil { // or merging would lift the ban
		return link, err
	}
	if link.From.ID == link.To.ID {
		return link, refuse("This key belongs to %s already. Use the code from the other key.", link.To.Name)
	}
	if room, err := r.SharedRoom(link.From.ID, link.To.ID); err != nil {
		return link, err
	} else if room != "" { // one seat a player
		return link, refuse("Both players have a seat in room %s. Link them once it has finished.", room)
	}
	keys, err := r.Keys(link.To.ID)
	if len(keys) >= maxKeys {
		return link, refuse("A player has at most %d keys. Unlink one first.", maxKeys)
	}
	return link, err
}

// Link does what was planned, and plays as the joined player.
func (v *Visitor) Link(plan Link) error {
	err := v.hub.write(func(tx store.Tx) error {
		link, err := v.planLink(tx.Reader, plan.hash)
		if err != nil {
			return err
		}
		if link.From.ID != plan.From.ID {
			return Refusal("This key's player has changed meanwhile. Try again.")
		}
		if err := tx.DeleteTicket(link.hash); err != nil {
			return err
		}
		if link.From.ID == store.Nobody {
			return tx.AddKey(link.To.ID, v.Key, v.hub.store.Now())
		}
		return v.hub.merge(tx, link.From.ID, link.To.ID)
	})
	if err == nil {
		v.become(identity{proof: byKey, secret: v.Key, player: plan.To})
	}
	return err
}

// Keys lists the player's keys.
func (v *Visitor) Keys() ([]store.Key, error) {
	player, err := v.Player()
	if err != nil {
		return nil, err
	}
	return v.hub.store.Keys(player.ID)
}

// Unlink takes a key from the player. Which is its number in Keys, from 1, or
// else the start of its fingerprint.
func (v *Visitor) Unlink(number int, start string) error {
	return v.manage(func(tx store.Tx, player store.Player) error {
		keys, err := tx.Keys(player.ID)
		if err != nil {
			return err
		}
		matches := slices.DeleteFunc(slices.Clone(keys), func(key store.Key) bool {
			return !strings.HasPrefix(key.Fingerprint, "SHA256:"+strings.TrimPrefix(start, "SHA256:"))
		})
		if 1 <= number && number <= len(keys) {
			matches = keys[number-1 : number]
		}
		switch {
		case len(matches) != 1:
			return Refusal("Name one key by its number or its fingerprint. To see them: keys")
		case len(keys) == 1 && player.Passcode == "":
			return Refusal("That key is the last way in to this player. Make a passcode first: passcode")
		}
		return tx.DeleteKey(matches[0].Fingerprint)
	})
}
