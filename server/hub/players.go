package hub

import (
	"crypto/rand"
	"time"

	"guess.example.org/guess/server/store"
)

// browserMemory is how long a browser stays logged in: an evening, not a term.
const browserMemory = 12 * time.Hour

const errTooManyPlayers Refusal = "Your address has made too many new players this hour. Try again later."

// Claim makes a new player, with the games that the visitor has played as a
// guest, and plays as it from now on. It returns the passcode.
func (v *Visitor) Claim(typed string) (passcode string, err error) {
	h := v.hub
	name, err := parseName(typed)
	if err != nil {
		return "", err
	}
	if holder, err := h.store.PlayerNamed(name); err != nil {
		return "", err
	} else if holder.ID != store.Nobody {
		return "", ErrNameTaken // and costs no quota
	}
	if !h.allow(v.asker.Addr, newPlayers) {
		return "", errTooManyPlayers
	}
	passcode, stored := newPasscode()
	return passcode, v.signIn(func(tx store.Tx) (store.Player, error) {
		player, err := tx.AddPlayer(name, stored, h.store.Now())
		switch {
		case err != nil:
			return player, err
		case player.ID == store.Nobody:
			return player, ErrNameTaken
		case v.played:
			return player, tx.Merge(v.visit, player.ID)
		}
		return player, nil
	})
}

// Find returns a player's name as it is spelled.
func (h *Hub) Find(typed string) (string, error) {
	player, err := findPlayer(h.store.Reader, typed)
	return player.Name, err
}

// Login plays as the named player from now on, whatever the visitor's key.
func (v *Visitor) Login(typed, passcode string) error {
	h := v.hub
	return h.tryCode(v.client.Context(), &v.asker, ErrWrongPasscode, func() error {
		player, err := findPlayer(h.store.Reader, typed)
		if err != nil {
			return err
		}
		if !passcodeMatches(passcode, player.Passcode) {
			return ErrWrongPasscode
		}
		if err := h.playerBanned(player.ID); err != nil {
			return err
		}
		if !v.Browser { // only a browser has anything to store
			v.become(passcodeIdentity(player))
			return nil
		}
		return v.signIn(func(store.Tx) (store.Player, error) { return player, nil })
	})
}

func passcodeIdentity(player store.Player) identity {
	return identity{proof: byPasscode, secret: player.Passcode, player: player}
}

// signIn plays as the player that choose returns, on the strength of its
// passcode. A browser gets a new token, so no earlier user of it can follow.
func (v *Visitor) signIn(choose func(store.Tx) (store.Player, error)) error {
	var id identity
	token := rand.Text()
	err := v.hub.store.Write(func(tx store.Tx) error {
		player, err := choose(tx)
		if id = passcodeIdentity(player); err != nil || !v.Browser {
			return err
		}
		id.proof, id.secret = byToken, hashTicket(token)
		if err := tx.DeleteTicket(hashTicket(v.Token)); err != nil {
			return err
		}
		return tx.AddTicket(store.BrowserTicket, id.secret, player.ID, v.hub.store.Now().Add(browserMemory))
	})
	if err != nil {
		return err
	}
	if v.become(id); v.Browser {
		v.Token = token
	}
	return nil
}

// Logout plays as a guest from now on. A browser's token stops working.
func (v *Visitor) Logout() error {
	id := v.current()
	if v.become(identity{}); v.Browser {
		v.Token = rand.Text()
	}
	if id.proof != byToken {
		return nil
	}
	return v.hub.store.Write(func(tx store.Tx) error { return tx.DeleteTicket(id.secret) })
}

// Rename gives the visitor's player another name.
func (v *Visitor) Rename(typed string) error {
	if !v.hub.allow(v.asker.Addr, renames) {
		return Refusal("Your address has renamed too often this hour. Try again later.")
	}
	return v.manage(func(tx store.Tx, player store.Player) error { return v.hub.rename(tx, player, typed) })
}

func (h *Hub) rename(tx store.Tx, player store.Player, typed string) error {
	name, err := parseName(typed)
	if err != nil {
		return err
	}
	if renamed, err := tx.Rename(player.ID, name); err != nil {
		return err
	} else if !renamed {
		return ErrNameTaken
	}
	return h.tell(tx, store.News{Kind: store.PlayerChanged, Player: player.ID})
}

// NewPasscode replaces the player's passcode. Whoever else came in by the old
// one is a guest from their next command on.
func (v *Visitor) NewPasscode() (string, error) {
	passcode, stored := newPasscode()
	if v.KnownByKey() {
		return passcode, v.manage(func(tx store.Tx, player store.Player) error { return tx.SetPasscode(player.ID, stored) })
	}
	return passcode, v.signIn(func(tx store.Tx) (store.Player, error) {
		player, err := v.inCharge(tx.Reader)
		if err != nil {
			return player, err
		}
		player.Passcode = stored
		return player, tx.SetPasscode(player.ID, stored)
	})
}

// Forget deletes the visitor's player, who goes on as a guest.
func (v *Visitor) Forget() error {
	err := v.manage(func(tx store.Tx, player store.Player) error { return v.hub.merge(tx, player.ID, store.Nobody) })
	if err != nil {
		return err
	}
	return v.Logout()
}

func (h *Hub) merge(tx store.Tx, player, heir int64) error {
	if err := tx.Merge(player, heir); err != nil {
		return err
	}
	return h.tell(tx, store.News{Kind: store.PlayerChanged, Player: player})
}
