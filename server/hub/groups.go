package hub

import (
	"cmp"
	"errors"
	"strings"

	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

var (
	errNotOwner  = refusal.New(refusal.Forbidden, "Only the group's owner or an admin can do that.")
	errNotMember = refusal.New(refusal.Forbidden, "You are not a member of this group.")
)

// A Group is a class or a club as one visitor may use it. Each of its methods checks who is asking.
type Group struct {
	store.Group
	v *Visitor
}

// NewGroup makes a group that the visitor owns. The question may be empty.
func (v *Visitor) NewGroup(title, question string) (Group, error) {
	g := Group{store.Group{Title: strings.TrimSpace(title), Question: strings.TrimSpace(question)}, v}
	err := v.manage(func(tx store.Tx, owner store.Player) (err error) {
		g.Owner, g.OwnerName = owner.ID, owner.Name
		g.Group, err = groups.Create(tx, g.Group, v.hub.store.Now())
		if err == nil && !v.allow(access.NewRooms) {
			return refusal.New(refusal.Limit, "Your address has made too many groups and rooms this hour. Try again later.")
		}
		return err
	})
	if err == nil {
		g.log("new", "")
	}
	return g, err
}

// Group finds a group by its code as typed. It is slow to refuse a wrong one.
func (v *Visitor) Group(code string) (Group, error) {
	g := Group{v: v}
	err := v.hub.limiter.TryCode(v.ctx, &v.attempts, refusal.NoSuchGroup, func() (err error) {
		g.Group, err = groups.Find(v.hub.store.Reader, code)
		return err
	})
	return g, err
}

// An Involvement is a group or a room that a player owns or is in.
type Involvement struct {
	Kind  string `json:"kind"` // group or room
	Code  string `json:"code"`
	Title string `json:"title"`
	Owner bool   `json:"owner"`
	// Finished is set for a room that is over.
	Finished bool `json:"finished"`
}

// Involvements lists the visitor's groups, and then their latest rooms.
func (v *Visitor) Involvements() ([]Involvement, error) {
	const mostRooms = 10
	all, player := []Involvement{}, v.current().Player.ID
	if player == store.Nobody {
		return all, nil
	}
	ownGroups, err := v.hub.store.GroupsOf(player)
	if err != nil {
		return nil, err
	}
	for _, g := range ownGroups {
		all = append(all, Involvement{Kind: "group", Code: g.Code, Title: g.Title, Owner: g.Owner == player})
	}
	ownRooms, err := v.hub.store.RoomsOf(player, mostRooms)
	for _, r := range ownRooms {
		all = append(all, Involvement{"room", r.Code, r.Settings.Title, r.Host == player, r.Finished})
	}
	return all, err
}

// Vacancy says why the group would not take the visitor in, or returns nil, also if storage fails.
func (g Group) Vacancy() error {
	_, err := groups.CheckJoin(g.v.hub.store.Reader, g.Group, g.v.current().Player.ID)
	if refusal.CodeOf(err) == "" {
		return nil
	}
	return err
}

// Join makes the visitor a member, and reports whether they were none before.
func (g Group) Join() (isNew bool, err error) {
	v, db := g.v, g.v.hub.store
	if v.newKey() {
		if err := g.Vacancy(); err != nil {
			return false, err // before a player is made for nothing
		}
	}
	if _, err := v.Player(); err != nil {
		return false, err
	}
	err = db.Write(func(tx store.Tx) error {
		player, err := v.hub.players.Identify(tx.Reader, v.current())
		if err != nil {
			return err
		}
		if player.ID == store.Nobody {
			return players.ErrGuest
		}
		isNew, err = groups.Join(tx, g.Code, player.ID, false, db.Now())
		return err
	})
	return isNew, err
}

// JoinAsNew runs claim, which calls the visitor's Claim. The player that this makes
// is a member from the same write on, and in the group's care, or else is not made.
func (g Group) JoinAsNew(claim func() error) error {
	g.v.joining = g.Code
	defer func() { g.v.joining = "" }()
	return claim()
}

// Membership returns the visitor's own membership, or refuses one who has none.
func (g Group) Membership() (store.Member, error) {
	member, err := g.v.hub.store.Member(g.Code, g.v.current().Player.ID)
	if err == nil && (member.Player == store.Nobody || member.Removed) {
		return store.Member{}, errNotMember
	}
	return member, err
}

// Answer stores the visitor's answer to the group's question. An empty one never replaces another.
func (g Group) Answer(text string) error {
	text = strings.TrimSpace(text)
	member, err := g.Membership()
	switch {
	case err != nil:
		return err
	case g.Question == "":
		return refusal.New(refusal.Conflict, "This group asks no question.")
	case text == "" && member.Answer != nil:
		return nil
	case codes.PasscodeMatches(text, g.v.current().Player.Passcode):
		return refusal.New(refusal.Invalid, "That is your passcode, which is not for others to see.")
	}
	if err := groups.CheckText("answer", text); err != nil {
		return err
	}
	return g.v.hub.store.Write(func(tx store.Tx) error { return tx.SetAnswer(g.Code, member.Player, text) })
}

// Leave takes the visitor's row and answer away.
func (g Group) Leave() error {
	if _, err := g.Membership(); err != nil {
		return err
	}
	return g.v.manage(func(tx store.Tx, player store.Player) error {
		member, err := tx.Member(g.Code, player.ID)
		if err != nil || member.Removed { // or leaving would lift a removal
			return err
		}
		return tx.DeleteMember(g.Code, player.ID)
	})
}

// MayView refuses all but the owner and admins.
func (g Group) MayView() error {
	if g.v.current().Player.ID != g.Owner && !g.v.IsAdmin() {
		return errNotOwner
	}
	return nil
}

// Table returns the owner's table.
func (g Group) Table(period scores.Period) (groups.Table, error) {
	if err := g.MayView(); err != nil {
		return groups.Table{}, err
	}
	sessions, err := g.v.hub.presence.Sessions()
	if err != nil {
		return groups.Table{}, err
	}
	return groups.NewTable(g.v.hub.store, g.Group, period, sessions)
}

// Season returns the table over the group's finished rooms, for the owner and members.
func (g Group) Season() ([]groups.Standing, error) {
	if _, err := g.Membership(); err != nil && g.MayView() != nil {
		return nil, err
	}
	return groups.Season(g.v.hub.store, g.v.hub.rooms, g.Group)
}

// LastGame returns a member's last game, if they have played it since they joined.
func (g Group) LastGame(name string) (scores.Game, error) {
	if err := g.MayView(); err != nil {
		return scores.Game{}, err
	}
	db := g.v.hub.store
	member, err := groups.FindMember(db.Reader, g.Group, name)
	if err != nil || member.Removed {
		return scores.Game{}, cmp.Or[error](err, groups.ErrNoMember)
	}
	games, err := db.LatestGames(member.Player, 1)
	if err != nil {
		return scores.Game{}, err
	}
	if len(games) == 0 || games[0].Seq <= member.AfterSeq {
		return scores.Game{}, refusal.New(refusal.Conflict, "%s has ended no game since joining.", member.Name)
	}
	return games[0], nil
}

// ResetPasscode gives a member who is in the group's care a new passcode, which ends
// all logins by the old one. It returns the passcode along with store.ErrUnknownOutcome too.
func (g Group) ResetPasscode(name string) (string, error) {
	return players.ChangePasscode(func(stored string) error {
		return g.changeMember("passcode", name, func(tx store.Tx, member store.Member) error {
			if !member.InCare {
				return refusal.New(refusal.Forbidden, "%s is not in this group's care, so only an admin can reset their passcode.", member.Name)
			}
			return g.v.hub.players.SetPasscode(tx, member.Player, stored)
		})
	})
}

// Remove takes a member's row and answer away, and keeps them from joining again.
func (g Group) Remove(name string) error {
	return g.changeMember("remove", name, func(tx store.Tx, member store.Member) error { return tx.RemoveMember(g.Code, member.Player) })
}

// Readmit lets somebody who was removed join again.
func (g Group) Readmit(name string) error {
	return g.changeMember("readmit", name, func(tx store.Tx, member store.Member) error {
		if !member.Removed {
			return refusal.New(refusal.Conflict, "%s has not been removed.", member.Name)
		}
		return tx.DeleteMember(g.Code, member.Player)
	})
}

// Lock has the group take no new members.
func (g Group) Lock() error {
	return g.change("lock", "", func(tx store.Tx) error { return tx.LockGroup(g.Code, true) })
}

// Unlock has the group take new members again.
func (g Group) Unlock() error {
	return g.change("unlock", "", func(tx store.Tx) error { return tx.LockGroup(g.Code, false) })
}

// Delete ends the group, with its answers and its season. Its players and their games stay.
func (g Group) Delete() error {
	return g.change("delete", "", func(tx store.Tx) error { return tx.DeleteGroup(g.Code) })
}

// MayChange says why the visitor may not change the group, or returns nil.
func (g Group) MayChange() error { return g.mayChange(g.v.hub.store.Reader) }

func (g Group) mayChange(r store.Reader) (err error) {
	if g.Group, err = groups.Find(r, g.Code); err != nil || g.v.IsAdmin() {
		return err
	}
	if err := g.MayView(); err != nil {
		return err
	}
	_, err = g.v.hub.players.InCharge(r, g.v.current())
	return err
}

// change runs a write of the owner's, and logs it.
func (g Group) change(action, target string, write func(store.Tx) error) error {
	err := g.v.hub.node.Write(func(tx store.Tx) error {
		if err := g.mayChange(tx.Reader); err != nil {
			return err
		}
		return write(tx)
	})
	if err == nil || errors.Is(err, store.ErrUnknownOutcome) {
		g.log(action, target)
	}
	return err
}

func (g Group) changeMember(action, name string, write func(store.Tx, store.Member) error) error {
	return g.change(action, name, func(tx store.Tx) error {
		member, err := groups.FindMember(tx.Reader, g.Group, name)
		if err != nil {
			return err
		}
		return write(tx, member)
	})
}

func (g Group) log(action, target string) {
	g.v.hub.log.Info().Str("session", g.v.ID).Str("player", g.v.Name()).Stringer("peer", g.v.Peer).
		Str("group", g.Code).Str("action", action).Str("target", target).Msg("group command")
}
