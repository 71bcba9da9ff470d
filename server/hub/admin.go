package hub

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/store"
)

const maxAnnouncement = 300

// An Admin is the powers of a visitor whose key is in the admins file.
type Admin struct{ hub *Hub }

// IsAdmin reports whether the visitor has proven an admin's key.
func (v *Visitor) IsAdmin() bool { return v.checkAdmin() == nil }

func (v *Visitor) checkAdmin() error {
	if v.Key == "" {
		return errNotAdmin
	}
	return v.hub.admins.check(v.Key, v.Peer.Addr(), time.Now())
}

// Admin returns an admin's powers, and refuses anybody else.
func (v *Visitor) Admin() (Admin, error) {
	if err := v.checkAdmin(); err != nil {
		v.hub.metrics.Refused("not_admin")
		return Admin{}, err
	}
	return Admin{v.hub}, nil
}

// Sessions lists the sessions on all nodes, with their addresses.
func (a Admin) Sessions() ([]Session, error) { return a.hub.sessions() }

// Kick ends a player's sessions, or the one with that id. The word goes out even
// for a player who is not seen online, since other nodes' lists lag a little.
func (a Admin) Kick(target string) (online bool, err error) {
	sessions, err := a.Sessions()
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(sessions, func(s Session) bool { return s.ID == target }) {
		return true, a.tell(store.News{Kind: store.Kick, Text: target})
	}
	err = a.change(target, func(tx store.Tx, player store.Player) error {
		online = slices.ContainsFunc(sessions, func(s Session) bool { return s.Name == player.Name })
		return a.hub.tell(tx, store.News{Kind: store.Kick, Player: player.ID})
	})
	return online, err
}

// Announce shows text to everybody who is online, once their game is over.
func (a Admin) Announce(text string) error {
	if text = strings.TrimSpace(text); text == "" || utf8.RuneCountInString(text) > maxAnnouncement {
		return refuse("An announcement has 1 to %d characters.", maxAnnouncement)
	}
	return a.tell(store.News{Kind: store.Announcement, Text: text})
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
		if lifted, err := tx.DeleteBan(ban); lifted || err != nil {
			return err
		}
		return Refusal("There is no such ban. To see them: admin bans")
	})
}

// changeBan takes a target that reads as an address for one, even if a player
// has named themselves so.
func (a Admin) changeBan(target string, change func(store.Tx, store.Ban) error) error {
	return a.hub.write(func(tx store.Tx) error {
		var ban store.Ban
		if network, err := peer.ParseNetwork(target); err == nil {
			ban.Network = network.String()
		} else if player, err := findPlayer(tx.Reader, target); err == nil {
			ban.Player = player.ID
		} else if errors.Is(err, ErrNoSuchPlayer) && (strings.ContainsAny(target, "/:") || strings.Count(target, ".") == 3) {
			return Refusal("That is no network. One looks like 192.0.2.0/24 or 2001:db8::/64.")
		} else {
			return err
		}
		if err := change(tx, ban); err != nil {
			return err
		}
		return a.hub.tell(tx, store.News{Kind: store.BansChanged})
	})
}

// A Ban is a ban in force. Until is zero for one without end.
type Ban struct {
	Target string
	Until  time.Time
}

// Bans lists the bans in force.
func (a Admin) Bans() ([]Ban, error) {
	var bans []Ban
	for _, b := range *a.hub.bans.Load() {
		player, err := a.hub.store.Player(b.Player)
		if err != nil {
			return nil, err
		}
		listed := Ban{Target: b.Network + player.Name}
		if b.EndsAt != 0 {
			listed.Until = time.UnixMilli(b.EndsAt)
		}
		if listed.Target != "" && b.inForce(a.hub.store.Now()) {
			bans = append(bans, listed)
		}
	}
	return bans, nil
}

// Rename gives a player another name.
func (a Admin) Rename(old, name string) error {
	return a.change(old, func(tx store.Tx, player store.Player) error { return a.hub.rename(tx, player, name) })
}

// ResetPasscode makes a new passcode the only way in to a player.
func (a Admin) ResetPasscode(name string) (string, error) {
	passcode, stored := newPasscode()
	return passcode, a.change(name, func(tx store.Tx, player store.Player) error {
		keys, err := tx.Keys(player.ID)
		for _, key := range keys {
			err = errors.Join(err, tx.DeleteKey(key.Fingerprint))
		}
		return errors.Join(err, tx.SetPasscode(player.ID, stored))
	})
}

// Forget deletes a player.
func (a Admin) Forget(name string) error {
	return a.change(name, func(tx store.Tx, player store.Player) error { return a.hub.merge(tx, player.ID, store.Nobody) })
}

// Games yields every stored game.
func (a Admin) Games() Games { return pages(a.hub.store.GamesAfter) }

func (a Admin) change(name string, change func(store.Tx, store.Player) error) error {
	return a.hub.write(func(tx store.Tx) error {
		player, err := findPlayer(tx.Reader, name)
		if err != nil {
			return err
		}
		return change(tx, player)
	})
}

func (a Admin) tell(news store.News) error {
	return a.hub.write(func(tx store.Tx) error { return a.hub.tell(tx, news) })
}
