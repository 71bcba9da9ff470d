package hub

import (
	"context"
	"crypto/rand"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"guess.example.org/guess/server/store"
)

// A Credential is what a transport knows of a client.
type Credential struct {
	Transport string
	Peer      netip.AddrPort
	// Key is the fingerprint of a proven SSH key. User only suggests a name for it.
	Key, User string
	// Browser is set for a client that keeps a token between connections, and
	// Token is the one that it showed, if any.
	Browser bool
	Token   string
}

// A Client is how the hub reaches a session. No method may block.
type Client interface {
	Context() context.Context
	Post(text string)
	End(cause, goodbye string)
}

// proof is how a visitor shows who they are.
type proof uint8

const (
	noProof proof = iota
	byKey
	byPasscode
	byToken
)

// An identity is a claim to be a player, which the database confirms anew for
// each command: the player may have been renamed, merged or forgotten since.
type identity struct {
	proof proof
	// secret is the key's fingerprint, the passcode's hash or the token's hash.
	secret string
	// player is who that last turned out to be. A new key has none yet.
	player store.Player
}

// A Visitor is one session, as the hub sees it. Its methods belong to that
// session's goroutine.
type Visitor struct {
	Credential
	ID string

	hub        *Hub
	client     Client
	since      time.Time
	asker      Asker
	visit      int64     // owns the games that they play as a guest
	played     bool      // as that guest
	keyCounted bool      // against the quota of new players
	savedAt    time.Time // of their last game

	mu       sync.Mutex // the hub's other goroutines read these two
	identity identity
	activity string
}

// Enter admits a session. Unless it fails, Leave must follow.
func (h *Hub) Enter(credential Credential, client Client) (*Visitor, error) {
	number := h.counter.Add(1)
	v := &Visitor{
		Credential: credential, ID: h.node[:6] + "-" + strconv.FormatInt(number, 10),
		hub: h, client: client, since: h.store.Now(), asker: Asker{Addr: credential.Peer.Addr()},
		visit: h.visits - number, activity: "lobby",
	}
	switch {
	case v.Key != "":
		v.identity = identity{proof: byKey, secret: v.Key}
	case v.Token != "":
		v.identity = identity{proof: byToken, secret: hashTicket(v.Token)}
	case v.Browser:
		v.Token = rand.Text()
	}
	if err := h.presence.add(v); err != nil {
		return nil, err
	}
	if err := v.Refresh(); err != nil {
		v.Leave()
		return nil, err
	}
	return v, nil
}

// Leave ends the visit.
func (v *Visitor) Leave() { v.hub.presence.remove(v) }

// Refresh finds out who the visitor is by now, and refuses one who is banned.
// While storage fails, they stay who they were.
func (v *Visitor) Refresh() error {
	if id := v.current(); id.proof != noProof {
		player, err := within(func() (store.Player, error) { return v.hub.identify(v.hub.store.Reader, id) })
		if v.hub.report("finding a player", err); err == nil {
			v.confirm(id, player)
		}
	}
	return v.banned()
}

// Name is the player's name. It is empty for a guest, and for a key whose
// player has not been made yet.
func (v *Visitor) Name() string { return v.current().player.Name }

// Guest reports whether the visitor plays as nobody in particular.
func (v *Visitor) Guest() bool {
	id := v.current()
	return id.proof != byKey && id.player.ID == store.Nobody
}

// KnownByKey reports whether the visitor plays as their SSH key's player.
func (v *Visitor) KnownByKey() bool { return v.current().proof == byKey }

// NameToBe is the name that a new key's player would get now.
func (v *Visitor) NameToBe() (string, error) {
	name, err := within(func() (store.Name, error) { return freeName(v.hub.store.Reader, v.User) })
	return name.Text, err
}

// Player returns the visitor's player, making it if their key is new.
func (v *Visitor) Player() (store.Player, error) {
	id := v.current()
	switch {
	case id.player.ID != store.Nobody:
		return id.player, nil
	case id.proof != byKey:
		return id.player, ErrGuest
	case !v.hub.allow(v.asker.Addr, newPlayers):
		return id.player, errTooManyPlayers
	}
	err := v.hub.store.Write(func(tx store.Tx) (err error) {
		id.player, err = v.hub.playerForKey(tx, v.Key, v.User)
		return err
	})
	if err == nil {
		v.confirm(id, id.player)
	}
	return id.player, err
}

// SetActivity says what the visitor is doing, for anyone to see.
func (v *Visitor) SetActivity(activity string) {
	v.mu.Lock()
	v.activity = activity
	v.mu.Unlock()
	v.hub.presence.changed.Store(true)
}

// owner is whose games the visitor's are.
func (v *Visitor) owner() int64 {
	if id := v.current().player.ID; id != store.Nobody {
		return id
	}
	return v.visit
}

func (v *Visitor) current() identity {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.identity
}

// confirm notes whose identity it is, unless the visitor has taken another since.
func (v *Visitor) confirm(id identity, player store.Player) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.identity.secret == id.secret && v.identity.player != player {
		v.identity.player = player
		v.hub.presence.changed.Store(true)
	}
}

// become gives the visitor another identity, and a clean slate as a guest.
func (v *Visitor) become(id identity) {
	v.mu.Lock()
	v.identity = id
	v.mu.Unlock()
	v.visit, v.played = v.hub.visits-v.hub.counter.Add(1), false
	v.hub.presence.changed.Store(true)
}

func (h *Hub) identify(r store.Reader, id identity) (store.Player, error) {
	switch id.proof {
	case byKey:
		return r.PlayerWithKey(id.secret)
	case byToken:
		return r.PlayerWithTicket(store.BrowserTicket, id.secret, h.store.Now())
	case byPasscode:
		if player, err := r.Player(id.player.ID); err != nil || player.Passcode == id.secret {
			return player, err
		}
	case noProof:
	}
	return store.Player{}, nil
}

// playerForKey returns a key's player, making it if there is none.
func (h *Hub) playerForKey(tx store.Tx, key, user string) (store.Player, error) {
	player, err := tx.PlayerWithKey(key)
	if err != nil || player.ID != store.Nobody {
		return player, err
	}
	name, err := freeName(tx.Reader, user)
	if err != nil {
		return player, err
	}
	if player, err = tx.AddPlayer(name, "", h.store.Now()); err != nil {
		return player, err
	}
	return player, tx.AddKey(player.ID, key, h.store.Now())
}

// inCharge returns the visitor's player if they may do more than play and look.
// A passcode may have crossed telnet in the clear, so it yields to a key.
func (v *Visitor) inCharge(r store.Reader) (store.Player, error) {
	id := v.current()
	player, err := v.hub.identify(r, id)
	switch {
	case err != nil:
		return player, err
	case player.ID == store.Nobody:
		return player, ErrGuest
	case id.proof == byKey:
		return player, nil
	}
	keys, err := r.Keys(player.ID)
	if len(keys) > 0 {
		return player, errPasscodeOnly
	}
	return player, err
}

// InCharge returns the visitor's player, or says why they may not change it.
func (v *Visitor) InCharge() (store.Player, error) {
	if player, err := v.Player(); err != nil {
		return player, err
	}
	return v.inCharge(v.hub.store.Reader)
}

// manage changes the visitor's own player, if they are in charge of it.
func (v *Visitor) manage(change func(store.Tx, store.Player) error) error {
	if _, err := v.Player(); err != nil {
		return err
	}
	err := v.hub.write(func(tx store.Tx) error {
		player, err := v.inCharge(tx.Reader)
		if err != nil {
			return err
		}
		return change(tx, player)
	})
	if err != nil {
		return err
	}
	return v.Refresh()
}
