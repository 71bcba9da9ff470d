package hub

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/store"
)

const maxAnnouncement = 300

// An Admin is the powers of a visitor whose key is in the admins file.
type Admin struct{ hub *Hub }

// IsAdmin reports whether the visitor has proven an admin's key.
func (v *Visitor) IsAdmin() bool { return v.checkAdmin() == nil }

// NeedsTouch reports whether a FIDO key must be touched to log in, as an admin's must.
func (h *Hub) NeedsTouch(fingerprint string) bool { return h.admins.NeedsTouch(fingerprint) }

func (v *Visitor) checkAdmin() error { return v.hub.admins.Check(v.Key, v.Peer.Addr(), time.Now()) }

// Admin returns an admin's powers, and refuses anybody else.
func (v *Visitor) Admin() (Admin, error) {
	if err := v.checkAdmin(); err != nil {
		v.hub.metrics.Refused("not_admin")
		return Admin{}, err
	}
	return Admin{v.hub}, nil
}

// Sessions lists the sessions on all nodes, with their addresses.
func (a Admin) Sessions() ([]cluster.Session, error) { return a.hub.presence.Sessions() }

// Kick ends a player's sessions, or the one with that id. It is published even
// for a player who is not seen online, since other nodes' lists lag a little.
func (a Admin) Kick(target string) (online bool, err error) {
	sessions, err := a.Sessions()
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(sessions, func(s cluster.Session) bool { return s.ID == target }) {
		return true, a.publish(store.Broadcast{Kind: store.Kick, Text: target})
	}
	err = a.change(target, func(tx store.Tx, player store.Player) error {
		online = slices.ContainsFunc(sessions, func(s cluster.Session) bool { return s.Name == player.Name })
		return a.hub.node.Publish(tx, store.Broadcast{Kind: store.Kick, Player: player.ID})
	})
	return online, err
}

// Announce shows text to everybody who is online, once their game is over.
func (a Admin) Announce(text string) error {
	text = strings.TrimSpace(text)
	if text == "" || utf8.RuneCountInString(text) > maxAnnouncement {
		return refusal.New(refusal.Invalid, "An announcement has 1 to %d characters.", maxAnnouncement)
	}
	return a.publish(store.Broadcast{Kind: store.Announcement, Text: text})
}

// Ban shuts out a player or a network, for ever if the duration is zero.
func (a Admin) Ban(target string, duration time.Duration) error {
	return a.changeBan(target, func(tx store.Tx, ban store.Ban) error {
		if duration > 0 {
			ban.EndsAt = a.hub.store.Now().Add(duration).UnixMilli()
		}
		return tx.SetBan(ban)
	})
}

// Unban lifts a ban.
func (a Admin) Unban(target string) error {
	return a.changeBan(target, func(tx store.Tx, ban store.Ban) error {
		lifted, err := tx.DeleteBan(ban)
		if lifted || err != nil {
			return err
		}
		return refusal.New(refusal.NoSuchBan, "There is no such ban.")
	})
}

func (a Admin) changeBan(target string, change func(store.Tx, store.Ban) error) error {
	return a.hub.node.Write(func(tx store.Tx) error {
		ban, err := parseBan(tx.Reader, target)
		if err != nil {
			return err
		}
		if err := change(tx, ban); err != nil {
			return err
		}
		return a.hub.node.Publish(tx, store.Broadcast{Kind: store.BansChanged})
	})
}

// parseBan takes a target that reads as an address for one, even if a player
// has named themselves so.
func parseBan(r store.Reader, target string) (store.Ban, error) {
	if network, err := peer.ParseNetwork(target); err == nil {
		return store.Ban{Network: network.String()}, nil
	}
	player, err := players.Find(r, target)
	meantAsNetwork := strings.ContainsAny(target, "/:") || strings.Count(target, ".") == 3
	if errors.Is(err, players.ErrNoSuchPlayer) && meantAsNetwork {
		err = refusal.New(refusal.Invalid, "That is no network. One looks like 192.0.2.0/24 or 2001:db8::/64.")
	}
	return store.Ban{Player: player.ID}, err
}

// Bans lists the bans in force.
func (a Admin) Bans() ([]access.Ban, error) { return a.hub.bans.List() }

// Rename gives a player another name.
func (a Admin) Rename(old, name string) error {
	return a.change(old, func(tx store.Tx, player store.Player) error { return a.hub.players.Rename(tx, player.ID, name) })
}

// ResetPasscode makes a new passcode the only way in to a player.
// It returns the passcode along with store.ErrUnknownOutcome too.
func (a Admin) ResetPasscode(name string) (string, error) {
	return players.ChangePasscode(func(stored string) error {
		return a.change(name, func(tx store.Tx, player store.Player) error { return a.hub.players.ResetAccess(tx, player.ID, stored) })
	})
}

// Forget deletes a player.
func (a Admin) Forget(name string) error {
	return a.change(name, func(tx store.Tx, player store.Player) error { return a.hub.players.Merge(tx, player.ID, store.Nobody) })
}

// Games yields every stored game.
func (a Admin) Games() results.Games { return a.hub.totals.AllGames() }

func (a Admin) change(name string, change func(store.Tx, store.Player) error) error {
	return a.hub.node.Write(func(tx store.Tx) error {
		player, err := players.Find(tx.Reader, name)
		if err != nil {
			return err
		}
		return change(tx, player)
	})
}

func (a Admin) publish(broadcast store.Broadcast) error {
	return a.hub.node.Write(func(tx store.Tx) error { return a.hub.node.Publish(tx, broadcast) })
}
