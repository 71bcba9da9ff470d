// Package players is who people are: names, passcodes, SSH keys and browser tokens.
package players

import (
	"errors"

	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// The refusals that callers tell apart.
var (
	ErrGuest         = refusal.New(refusal.Guest, "You are a guest. Take a name first.")
	ErrNameTaken     = refusal.New(refusal.NameTaken, "That name is taken.")
	ErrNoSuchPlayer  = refusal.New(refusal.NoSuchPlayer, "There is no player of that name.")
	ErrWrongPasscode = refusal.New(refusal.WrongCode, "That is not the passcode.")

	errPasscodeOnly = refusal.New(refusal.Forbidden, "This player has an SSH key, so a passcode only allows playing and looking.")
)

// Proof is how a visitor shows who they are.
type Proof uint8

// The proofs.
const (
	NoProof Proof = iota
	ByKey
	ByPasscode
	ByToken
)

// An Identity is a claim to be a player. The database confirms it anew for each
// command, since the player may have been renamed, merged or forgotten.
type Identity struct {
	Proof Proof
	// Secret is the key's fingerprint, the passcode's hash or the token's hash.
	Secret string
	// Player is who that last turned out to be. A new key has none yet.
	Player store.Player
}

// PasscodeIdentity is that of somebody who has given a player's passcode.
func PasscodeIdentity(player store.Player) Identity {
	return Identity{Proof: ByPasscode, Secret: player.Passcode, Player: player}
}

// A Registry reads and changes players. Methods that take a transaction leave it
// to the caller to decide who may.
type Registry struct {
	store *store.Store
	node  *cluster.Node
}

// NewRegistry returns the players of a store.
func NewRegistry(db *store.Store, node *cluster.Node) *Registry { return &Registry{db, node} }

// Identify returns whose identity it is now, or nobody.
func (reg *Registry) Identify(r store.Reader, id Identity) (store.Player, error) {
	switch id.Proof {
	case ByKey:
		return r.PlayerWithKey(id.Secret)
	case ByToken:
		return r.PlayerWithTicket(store.BrowserTicket, id.Secret, reg.store.Now())
	case ByPasscode:
		player, err := r.Player(id.Player.ID)
		if err != nil || player.Passcode == id.Secret {
			return player, err
		}
	case NoProof:
	}
	return store.Player{}, nil
}

// InCharge returns an identity's player if it may do more than play and look.
// A passcode may have crossed telnet in the clear, so it yields to a key.
func (reg *Registry) InCharge(r store.Reader, id Identity) (store.Player, error) {
	player, err := reg.Identify(r, id)
	switch {
	case err != nil:
		return player, err
	case player.ID == store.Nobody:
		return player, ErrGuest
	case id.Proof == ByKey:
		return player, nil
	}
	keys, err := r.Keys(player.ID)
	if len(keys) > 0 {
		return player, errPasscodeOnly
	}
	return player, err
}

// Create makes a player with a stored passcode, which may be empty.
func (reg *Registry) Create(tx store.Tx, name store.Name, passcode string) (store.Player, error) {
	player, err := tx.AddPlayer(name, passcode, reg.store.Now())
	if err == nil && player.ID == store.Nobody {
		err = ErrNameTaken
	}
	return player, err
}

// ForKey returns an SSH key's player. If there is none, it makes one that is named after user.
func (reg *Registry) ForKey(key, user string) (player store.Player, err error) {
	err = reg.store.Write(func(tx store.Tx) error {
		player, err = tx.PlayerWithKey(key)
		if err != nil || player.ID != store.Nobody {
			return err
		}
		name, err := FreeName(tx.Reader, user)
		if err != nil {
			return err
		}
		player, err = reg.Create(tx, name, "")
		if err != nil {
			return err
		}
		return tx.AddKey(player.ID, key, reg.store.Now())
	})
	return player, err
}

// Rename gives a player the name that somebody typed.
func (reg *Registry) Rename(tx store.Tx, player int64, typed string) error {
	name, err := ParseName(typed)
	if err != nil {
		return err
	}
	renamed, err := tx.Rename(player, name)
	if err != nil {
		return err
	}
	if !renamed {
		return ErrNameTaken
	}
	return reg.changed(tx, player)
}

// changed has every session of a player find out anew who it is, also in mid-game.
func (reg *Registry) changed(tx store.Tx, player int64) error {
	return reg.node.Publish(tx, store.Broadcast{Kind: store.PlayerChanged, Player: player})
}

// Merge ends a player, whose games and keys go to another or to store.Nobody.
func (reg *Registry) Merge(tx store.Tx, from, into int64) error {
	if err := tx.Merge(from, into); err != nil {
		return err
	}
	return reg.changed(tx, from)
}

// ChangePasscode runs a write that stores a new passcode, and returns the passcode.
// It returns one along with store.ErrUnknownOutcome too, since it may be in force.
func ChangePasscode(write func(stored string) error) (string, error) {
	passcode, stored := codes.NewPasscode()
	err := write(stored)
	if err != nil && !errors.Is(err, store.ErrUnknownOutcome) {
		return "", err
	}
	return passcode, err
}

// SetPasscode gives a player a stored passcode, and ends all logins by the old one.
func (reg *Registry) SetPasscode(tx store.Tx, player int64, passcode string) error {
	if err := tx.SetPasscode(player, passcode); err != nil {
		return err
	}
	return reg.changed(tx, player)
}

// ResetAccess makes a stored passcode the only way in to a player.
func (reg *Registry) ResetAccess(tx store.Tx, player int64, passcode string) error {
	keys, err := tx.Keys(player)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if err := tx.DeleteKey(key.Fingerprint); err != nil {
			return err
		}
	}
	return reg.SetPasscode(tx, player, passcode)
}
