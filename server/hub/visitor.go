package hub

import (
	"context"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/store"
)

var errTooManyPlayers = refusal.New(refusal.Limit, "Your address has made too many new players this hour. Try again later.")

// A Credential is what a transport knows of a client.
type Credential struct {
	Transport string
	Peer      netip.AddrPort
	// Key is the fingerprint of a proven SSH key. User only suggests a name for it.
	Key, User string
	// Browser is set for a client that keeps a token, and Token is the one that it
	// showed, if any. In a Visitor it is the one to keep from now on.
	Browser bool
	Token   players.Token
}

// A Client is how the hub reaches a session. No method may block.
type Client interface {
	Context() context.Context
	Post(text string)
	End(cause, goodbye string)
}

// A Visitor is one session or one request, as the hub sees it. Its methods belong
// to that goroutine.
type Visitor struct {
	Credential
	ID string

	hub      *Hub
	ctx      context.Context
	client   Client // nil for a request
	since    time.Time
	attempts access.Attempts
	// shownToken is the browser's token as far as the hub can know: a reply with a
	// newer one may be lost.
	shownToken players.Token
	// played is the games since the visitor became who they are, and earlier the
	// games before that, while they may still be brought along.
	played, earlier playedGames
	keyCounted      bool      // against the quota of new players
	savedAt         time.Time // of their last game
	joining         string    // the code of the group that a new player is made for

	mu         sync.Mutex // the hub's other goroutines use the rest
	identity   players.Identity
	loginEnded bool
	activity   string
	guesses    int
	movedAt    time.Time
}

// Enter admits a session, which counts as online. Unless it fails, Leave must follow.
func (h *Hub) Enter(credential Credential, client Client) (*Visitor, error) {
	v := h.newVisitor(client.Context(), credential)
	v.client = client
	if !h.presence.Add(v.ID, v) {
		return nil, errShuttingDown
	}
	if err := v.Refresh(); err != nil {
		v.Leave()
		return nil, err
	}
	return v, nil
}

// Leave ends a session.
func (v *Visitor) Leave() { v.hub.presence.Remove(v.ID) }

// Visit admits one request of a browser. It needs no Leave.
func (h *Hub) Visit(ctx context.Context, credential Credential) (*Visitor, error) {
	v := h.newVisitor(ctx, credential)
	if err := v.identifyInTime(); err != nil {
		return nil, err
	}
	return v, v.checkBans()
}

func (h *Hub) newVisitor(ctx context.Context, credential Credential) *Visitor {
	v := &Visitor{
		Credential: credential, ID: h.node.ID[:6] + "-" + strconv.FormatInt(h.counter.Add(1), 10),
		hub: h, ctx: ctx, since: h.store.Now(), attempts: access.Attempts{Addr: credential.Peer.Addr()}, activity: "lobby",
	}
	switch {
	case v.Key != "":
		v.identity = players.Identity{Proof: players.ByKey, Secret: v.Key}
	case v.Token.Login():
		v.identity = players.Identity{Proof: players.ByToken, Secret: v.Token.Hash()}
	case v.Browser && !v.Token.Guest():
		v.Token = players.NewGuestToken()
	}
	v.shownToken, v.played, v.movedAt = v.Token, v.noGames(), v.since
	return v
}

// Refresh finds out who the visitor is by now, and refuses one who is banned.
// While storage fails, they stay who they were.
func (v *Visitor) Refresh() error {
	v.hub.workers.Report("finding a player", v.identifyInTime())
	return v.checkBans()
}

// identifyInTime is identify for the visitor's own goroutine. One whose passcode
// or token no longer holds becomes a guest.
func (v *Visitor) identifyInTime() error {
	if v.current().Proof == players.NoProof {
		return nil
	}
	_, err := worker.WithTimeout(func() (struct{}, error) { return struct{}{}, v.identify() })
	if err == nil && v.Guest() {
		v.endLogin()
	}
	return err
}

// endLogin makes the visitor a guest, who keeps any games since the login stopped holding.
func (v *Visitor) endLogin() {
	if v.Browser {
		v.Token = v.played.token
	}
	v.earlier = playedGames{}
	v.mu.Lock()
	v.identity, v.loginEnded = players.Identity{}, true
	v.mu.Unlock()
	v.changed()
}

// identify asks the database whose identity the visitor has. Any goroutine may call it.
func (v *Visitor) identify() error {
	id := v.current()
	player, err := v.hub.players.Use(id)
	if err == nil {
		v.confirm(id, player)
	}
	return err
}

// confirm notes whose identity it is, unless the visitor has taken another since.
func (v *Visitor) confirm(id players.Identity, player store.Player) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.identity.Secret != id.Secret || v.identity.Player == player {
		return
	}
	v.loginEnded = v.loginEnded || (player.ID == store.Nobody && id.Proof == players.ByKey)
	v.identity.Player = player
	v.changed()
}

// LoginEnded reports, once, that the visitor's login has expired or was revoked.
// They are a guest now, or their key has no player.
func (v *Visitor) LoginEnded() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	ended := v.loginEnded
	v.loginEnded = false
	return ended
}

// become gives the visitor another identity, with no games played under it.
func (v *Visitor) become(id players.Identity) {
	v.mu.Lock()
	v.identity, v.loginEnded = id, false
	v.mu.Unlock()
	v.played, v.earlier = v.noGames(), playedGames{}
	v.changed()
}

func (v *Visitor) becomeGuest() {
	if v.Browser {
		v.Token = players.NewGuestToken()
	}
	v.become(players.Identity{})
}

func (v *Visitor) current() players.Identity {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.identity
}

// checkBans spares admins, so that none can lock themselves out.
func (v *Visitor) checkBans() error {
	err := v.hub.bans.CheckAddress(v.Peer.Addr())
	if err == nil {
		err = v.hub.bans.CheckPlayer(v.current().Player.ID)
	}
	if err != nil && v.IsAdmin() {
		return nil
	}
	return err
}

// Name is the player's name. It is empty for a guest, and for a key whose
// player has not been made yet.
func (v *Visitor) Name() string { return v.current().Player.Name }

// Guest reports whether the visitor plays as nobody in particular.
func (v *Visitor) Guest() bool {
	id := v.current()
	return id.Proof != players.ByKey && id.Player.ID == store.Nobody
}

// KnownByKey reports whether the visitor plays as their SSH key's player.
func (v *Visitor) KnownByKey() bool { return v.current().Proof == players.ByKey }

// newKey reports whether the visitor plays under a key that has no player yet.
func (v *Visitor) newKey() bool { return v.KnownByKey() && v.Name() == "" }

// NameToBe is the name that a new key's player would get now.
func (v *Visitor) NameToBe() (string, error) {
	name, err := worker.WithTimeout(func() (store.Name, error) { return players.FreeName(v.hub.store.Reader, v.User) })
	return name.Text, err
}

// Player returns the visitor's player, making it if their key is new.
func (v *Visitor) Player() (store.Player, error) {
	id := v.current()
	switch {
	case id.Player.ID != store.Nobody:
		return id.Player, nil
	case id.Proof != players.ByKey:
		return id.Player, players.ErrGuest
	case !v.allow(access.NewPlayers):
		return id.Player, errTooManyPlayers
	}
	player, err := v.hub.players.ForKey(v.Key, v.User)
	if err == nil {
		v.confirm(id, player)
	}
	return player, err
}

// owner is whose games the visitor's are.
func (v *Visitor) owner() int64 {
	if id := v.current().Player.ID; id != store.Nobody {
		return id
	}
	return v.played.guest
}

func (v *Visitor) allow(resource access.Resource) bool {
	return v.hub.limiter.Allow(v.Peer.Addr(), resource)
}

// MayLog takes one event from the address's quota, if any is left.
func (v *Visitor) MayLog() bool { return v.allow(access.LogEvents) }

// SetActivity says what the visitor is doing, for anyone to see.
func (v *Visitor) SetActivity(activity string) {
	v.mu.Lock()
	v.activity, v.guesses, v.movedAt = activity, 0, v.hub.store.Now()
	v.mu.Unlock()
	v.changed()
}

// SetGuesses says how far the visitor's game has come, for the owners of their groups to see.
func (v *Visitor) SetGuesses(count int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if count != v.guesses {
		v.guesses, v.movedAt = count, v.hub.store.Now()
		v.changed()
	}
}

func (v *Visitor) changed() {
	if v.client != nil {
		v.hub.presence.Changed()
	}
}

// Session describes the visitor for the list of who is online.
func (v *Visitor) Session() cluster.Session {
	v.mu.Lock()
	defer v.mu.Unlock()
	return cluster.Session{
		ID: v.ID, Player: v.identity.Player.ID, Name: v.identity.Player.Name, Activity: v.activity,
		Transport: v.Transport, Peer: v.Peer.Addr().String(), Since: v.since, Guesses: v.guesses, MovedAt: v.movedAt,
	}
}
