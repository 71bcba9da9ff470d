// Package groups is classes and clubs: their limits, who may be a member, the
// owner's table and the season. Who may see or change a group is the hub's business.
package groups

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

const (
	// maxGroups bounds the groups that one player owns or is in.
	maxGroups  = 100
	maxMembers = 2000
	maxRooms   = 1000
	// maxText is the most characters in a title, a question or an answer.
	maxText = 100
)

// The refusals that the hub gives too.
var (
	ErrNoSuchGroup = refusal.New(refusal.NoSuchGroup, "There is no group with that code. Check it and try again.")
	ErrNoMember    = refusal.New(refusal.NoSuchPlayer, "This group has no member of that name.")
)

// Find looks up a code as typed.
func Find(r store.Reader, typed string) (store.Group, error) {
	g, err := r.Group(codes.Group.Parse(typed))
	if err == nil && g.Code == "" {
		err = ErrNoSuchGroup
	}
	return g, err
}

// FindMember looks up a name as typed. It also finds those who were removed.
func FindMember(r store.Reader, g store.Group, typed string) (store.Member, error) {
	player, err := r.PlayerNamed(store.Name{Key: players.NameKey(typed)})
	if err != nil {
		return store.Member{}, err
	}
	member, err := r.Member(g.Code, player.ID)
	if err == nil && member.Player == store.Nobody {
		err = ErrNoMember
	}
	return member, err
}

// CheckText refuses a title, question or answer that cannot be stored.
func CheckText(what, text string) error {
	switch {
	case strings.ContainsRune(text, utf8.RuneError):
		return refusal.New(refusal.Invalid, "That %s did not arrive as UTF-8. Set your terminal to UTF-8, or use A to Z.", what)
	case utf8.RuneCountInString(text) > maxText:
		return refusal.New(refusal.Invalid, "That %s is too long: it may have %d characters.", what, maxText)
	}
	return nil
}

// Create stores a new group, and returns it with its code.
func Create(tx store.Tx, g store.Group, now time.Time) (_ store.Group, err error) {
	if g.Title == "" {
		return g, refusal.New(refusal.Invalid, "A group needs a title.")
	}
	err = cmp.Or(CheckText("title", g.Title), CheckText("question", g.Question), checkCount(tx.Reader, g.Owner))
	for added := false; !added && err == nil; {
		g.Code = codes.Group.New()
		added, err = tx.AddGroup(g, now)
	}
	return g, err
}

func checkCount(r store.Reader, player int64) error {
	all, err := r.GroupsOf(player)
	if len(all) >= maxGroups {
		return refusal.New(refusal.Limit, "You have %d groups, the most allowed. Leave or delete one first.", len(all))
	}
	return err
}

// CheckJoin says why a player, or store.Nobody, cannot join. It reports whether they would be new.
func CheckJoin(r store.Reader, g store.Group, player int64) (isNew bool, err error) {
	member, err := r.Member(g.Code, player)
	switch {
	case err != nil:
		return false, err
	case member.Removed:
		return false, refusal.New(refusal.Forbidden, "The group's owner has removed you from it.")
	case member.Player != store.Nobody:
		return false, nil
	case g.Locked && player != g.Owner:
		return false, refusal.New(refusal.Forbidden, "The group is locked to all but its members.")
	}
	count, err := r.CountMembers(g.Code)
	if err != nil {
		return false, err
	}
	if count >= maxMembers {
		return false, refusal.New(refusal.Conflict, "The group is full, with %d members.", count)
	}
	return true, checkCount(r, player)
}

// Join makes a player a member, and reports whether they were none before. Made
// says that this transaction has made the player, by the group's own code.
func Join(tx store.Tx, code string, player int64, made bool, now time.Time) (isNew bool, err error) {
	g, err := Find(tx.Reader, code)
	if err != nil {
		return false, err
	}
	isNew, err = CheckJoin(tx.Reader, g, player)
	switch {
	case err != nil:
		return false, err
	case isNew:
		return true, tx.AddMember(code, player, made, now)
	}
	return false, tx.TouchMember(code, player, now)
}

// AddRoom has a new room count for a group's season.
func AddRoom(tx store.Tx, g store.Group, room string) error {
	count, err := tx.CountGroupRooms(g.Code)
	if err != nil {
		return err
	}
	if count >= maxRooms {
		return refusal.New(refusal.Limit, "This group has had %d rooms, the most allowed. Make a new group.", count)
	}
	return tx.AddGroupRoom(g.Code, room)
}
