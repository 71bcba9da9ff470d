package hub

import (
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// An Account is what a visitor can do to their own player.
type Account struct{ v *Visitor }

// Account returns the visitor's account. Each of its methods checks who is asking.
func (v *Visitor) Account() Account { return Account{v} }

// InCharge returns the visitor's player, or says why they may not change it.
func (a Account) InCharge() (store.Player, error) {
	if player, err := a.v.Player(); err != nil {
		return player, err
	}
	return a.v.hub.players.InCharge(a.v.hub.store.Reader, a.v.current())
}

// manage runs a write for the visitor's player, if they are in charge of it.
func (v *Visitor) manage(change func(store.Tx, store.Player) error) error {
	if _, err := v.Player(); err != nil {
		return err
	}
	return v.hub.node.Write(func(tx store.Tx) error {
		player, err := v.hub.players.InCharge(tx.Reader, v.current())
		if err != nil {
			return err
		}
		return change(tx, player)
	})
}

// Rename gives the player another name.
func (a Account) Rename(typed string) error {
	v := a.v
	if !v.allow(access.Renames) {
		return refusal.New(refusal.Limit, "Your address has renamed too often this hour. Try again later.")
	}
	return v.manage(func(tx store.Tx, player store.Player) error { return v.hub.players.Rename(tx, player.ID, typed) })
}

// NewPasscode replaces the player's passcode, which ends all other logins by the old
// one. It returns the passcode along with store.ErrUnknownOutcome too.
func (a Account) NewPasscode() (string, error) {
	v := a.v
	return players.ChangePasscode(func(stored string) error {
		if v.KnownByKey() {
			return v.manage(func(tx store.Tx, player store.Player) error { return v.hub.players.SetPasscode(tx, player.ID, stored) })
		}
		return v.signIn(func(tx store.Tx) (store.Player, error) {
			player, err := v.hub.players.InCharge(tx.Reader, v.current())
			if err != nil {
				return player, err
			}
			player.Passcode = stored
			return player, v.hub.players.SetPasscode(tx, player.ID, stored)
		})
	})
}

// Forget deletes the player. The visitor goes on as a guest.
func (a Account) Forget() error {
	v := a.v
	err := v.manage(func(tx store.Tx, player store.Player) error { return v.hub.players.Merge(tx, player.ID, store.Nobody) })
	if err == nil {
		v.becomeGuest()
	}
	return err
}

// Keys lists the player's SSH keys.
func (a Account) Keys() ([]store.Key, error) {
	player, err := a.v.Player()
	if err != nil {
		return nil, err
	}
	return a.v.hub.store.Keys(player.ID)
}

// OfferLink returns a one-time code with which another key joins the player.
func (a Account) OfferLink() (code string, err error) {
	err = a.v.manage(func(tx store.Tx, player store.Player) (err error) {
		code, err = a.v.hub.players.OfferLink(tx, player.ID)
		return err
	})
	return code, err
}

// PlanLink checks a link code, and says what using it with the visitor's key would do.
func (a Account) PlanLink(code string) (link players.Link, err error) {
	v, h := a.v, a.v.hub
	if v.Key == "" {
		return link, refusal.New(refusal.Conflict, "This connection has no SSH key to link. Connect with one, and try again.")
	}
	err = h.limiter.TryCode(v.ctx, &v.attempts, refusal.WrongCode, func() (err error) {
		link, err = h.players.PlanLink(h.store.Reader, v.Key, code)
		return err
	})
	if err != nil {
		return link, err
	}
	return link, h.bans.CheckPlayer(link.From.ID)
}

// Link does what was planned, and plays as the joined player.
func (a Account) Link(plan players.Link) error {
	v, h := a.v, a.v.hub
	if err := h.bans.CheckPlayer(plan.From.ID); err != nil { // or merging would lift the ban
		return err
	}
	if err := h.node.Write(func(tx store.Tx) error { return h.players.Link(tx, plan) }); err != nil {
		return err
	}
	v.become(players.Identity{Proof: players.ByKey, Secret: v.Key, Player: plan.To})
	return nil
}

// Unlink takes a key from the player, by its number in Keys or its fingerprint.
func (a Account) Unlink(typed string) error {
	return a.v.manage(func(tx store.Tx, player store.Player) error { return a.v.hub.players.Unlink(tx, player, typed) })
}
