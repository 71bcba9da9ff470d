package hub

import (
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
)

// maxMoved bounds the games that can follow a visitor from a shared key.
const maxMoved = 1000

// playedGames are the games that a visitor has played under one identity.
type playedGames struct {
	// guest is the owner of the games that they play as a guest, which follows from token.
	guest int64
	token players.Token
	// keyPlayer and ids are set for games that went to an SSH key's player.
	keyPlayer int64
	ids       []string
	// daily is the id of a daily that they began.
	daily string
}

// noteGame remembers a game that may yet follow the visitor from a shared key.
func (v *Visitor) noteGame(game string) {
	id := v.current()
	if id.Proof == players.ByKey && id.Player.Passcode == "" && len(v.played.ids) <= maxMoved {
		v.played.ids = append(v.played.ids, game)
	}
}

// noGames begins a record. A browser's games as a guest belong to its token.
func (v *Visitor) noGames() playedGames {
	token := v.Token
	if !token.Guest() {
		token = players.NewGuestToken()
	}
	return playedGames{guest: token.Owner(), token: token}
}

// A Claim is a new player.
type Claim struct {
	// Passcode is also set along with store.ErrUnknownOutcome, since the player may exist.
	Passcode string
	// Games counts those that came along from playing as a guest.
	Games int
}

// Claim makes a new player, with the games that the visitor has played as a guest,
// and plays as it from now on. A browser that missed the reply may claim the name again.
func (v *Visitor) Claim(typed string) (claim Claim, err error) {
	h := v.hub
	name, err := players.ParseName(typed)
	if err != nil {
		return claim, err
	}
	holder, err := h.store.PlayerNamed(name)
	switch {
	case err != nil:
		return claim, err
	case holder.ID != store.Nobody:
		return v.reclaim(holder) // and costs no quota
	case !v.allow(access.NewPlayers):
		return claim, errTooManyPlayers
	}
	before, ofKey := v.played, v.current()
	claim.Games, err = h.totals.Count(before.guest)
	if err != nil {
		return claim, err
	}
	claim.Passcode, err = players.ChangePasscode(func(stored string) error {
		return v.signIn(func(tx store.Tx) (store.Player, error) { return v.create(tx, name, stored) })
	})
	if err != nil {
		return claim, err
	}
	if ofKey.Proof == players.ByKey {
		v.afterKey(ofKey, before)
	}
	return claim, nil
}

func (v *Visitor) create(tx store.Tx, name store.Name, passcode string) (store.Player, error) {
	h := v.hub
	promised, err := v.promised(tx.Reader, name)
	if err != nil {
		return store.Player{}, err
	}
	player, err := h.players.Create(tx, name, passcode)
	if err == nil && promised {
		err = tx.AddKey(player.ID, v.Key, h.store.Now())
	}
	if err == nil && v.Guest() {
		err = tx.Merge(v.played.guest, player.ID)
	}
	if err == nil && v.joining != "" {
		_, err = groups.Join(tx, v.joining, player.ID, true, h.store.Now())
	}
	if err == nil && v.Browser {
		err = h.players.AllowRetry(tx, v.shownToken, player.ID)
	}
	return player, err
}

// promised reports whether a name is the one that the visitor's new key was told it
// would get. The key must then get that player, or it would be numbered next time.
func (v *Visitor) promised(r store.Reader, name store.Name) (bool, error) {
	if !v.KnownByKey() {
		return false, nil
	}
	own, err := r.PlayerWithKey(v.Key)
	if err != nil || own.ID != store.Nobody {
		return false, err
	}
	free, err := players.FreeName(r, v.User)
	return free.Key == name.Key, err
}

// afterKey follows a claim by a visitor who was playing under their SSH key.
func (v *Visitor) afterKey(ofKey players.Identity, before playedGames) {
	player, err := v.hub.store.PlayerWithKey(v.Key)
	switch {
	case err != nil:
		v.hub.workers.Report("finding a player", err)
	case player.ID == v.current().Player.ID:
		ofKey.Player = player
		v.become(ofKey)
	case player.Passcode == "" && len(before.ids) <= maxMoved: // without a passcode, the key may be a whole lab's
		v.earlier = playedGames{keyPlayer: player.ID, ids: before.ids, daily: before.daily}
	}
}

// reclaim gives a browser the player that it made a moment ago, with a new passcode.
func (v *Visitor) reclaim(holder store.Player) (claim Claim, err error) {
	h := v.hub
	if !v.Browser {
		return claim, players.ErrNameTaken
	}
	claim.Passcode, err = players.ChangePasscode(func(stored string) error {
		return v.signIn(func(tx store.Tx) (store.Player, error) {
			player, err := h.players.Retrying(tx.Reader, v.shownToken)
			if err != nil {
				return player, err
			}
			if player.ID != holder.ID {
				return player, players.ErrNameTaken
			}
			player.Passcode = stored
			if err := h.players.SetPasscode(tx, player.ID, stored); err != nil {
				return player, err
			}
			return player, h.players.AllowRetry(tx, v.shownToken, player.ID)
		})
	})
	if err == nil {
		claim.Games, _ = h.totals.Count(holder.ID) // the claim stands without it
	}
	return claim, err
}

// Login plays as the named player from now on, whatever the visitor's key.
func (v *Visitor) Login(typed, passcode string) error {
	h := v.hub
	before, wasGuest := v.played, v.Guest()
	err := h.limiter.TryCode(v.ctx, &v.attempts, refusal.WrongCode, func() error {
		player, err := players.Find(h.store.Reader, typed)
		if err != nil {
			return err
		}
		if !codes.PasscodeMatches(passcode, player.Passcode) {
			return players.ErrWrongPasscode
		}
		if err := h.bans.CheckPlayer(player.ID); err != nil {
			return err
		}
		if !v.Browser { // only a browser has anything to store
			v.become(players.PasscodeIdentity(player))
			return nil
		}
		return v.signIn(func(store.Tx) (store.Player, error) { return player, nil })
	})
	if err == nil && wasGuest {
		v.earlier = playedGames{guest: before.guest}
	}
	return err
}

// signIn plays as the player that choose returns, on the strength of its passcode.
// A browser gets a new token.
func (v *Visitor) signIn(choose func(store.Tx) (store.Player, error)) error {
	var player store.Player
	token := players.NewLoginToken()
	err := v.hub.node.Write(func(tx store.Tx) (err error) {
		player, err = choose(tx)
		if err != nil || !v.Browser {
			return err
		}
		return v.hub.players.LogInBrowser(tx, v.Token, token, player.ID)
	})
	switch {
	case err != nil:
		return err
	case v.Browser:
		v.Token = token
		v.become(players.Identity{Proof: players.ByToken, Secret: token.Hash(), Player: player})
	default:
		v.become(players.PasscodeIdentity(player))
	}
	return nil
}

// Logout plays as a guest from now on. A browser's token stops working, and its
// other sessions end. If storage fails, the browser still gives the token up.
func (v *Visitor) Logout() {
	h, id := v.hub, v.current()
	v.becomeGuest()
	if id.Proof != players.ByToken {
		return
	}
	h.workers.Report("logging out", h.node.Write(func(tx store.Tx) error {
		if err := tx.DeleteTicket(id.Secret); err != nil {
			return err
		}
		return h.node.Publish(tx, store.Broadcast{Kind: store.LoggedOut, Text: id.Secret})
	}))
}

// EarlierGames counts the games that BringGames would bring: those played as a
// guest before the last Login, but for dailies, or under a shared key before the last Claim.
func (v *Visitor) EarlierGames() (int, error) {
	if v.earlier.guest == 0 {
		return len(v.earlier.ids), nil
	}
	return v.hub.totals.Count(v.earlier.guest, game.ModeDaily)
}

// BringGames gives the visitor's player all of their EarlierGames or none, and counts them.
func (v *Visitor) BringGames() (int, error) {
	player, earlier := v.current().Player.ID, v.earlier
	count, err := v.EarlierGames()
	if err != nil {
		return 0, err
	}
	if player == store.Nobody || (earlier.guest == 0 && count == 0) {
		return 0, nil
	}
	err = v.hub.store.Write(func(tx store.Tx) error { return earlier.moveTo(tx, player) })
	if err != nil {
		return 0, err
	}
	v.earlier, v.savedAt = playedGames{}, time.Now()
	return count, nil
}

func (p playedGames) moveTo(tx store.Tx, player int64) error {
	if p.guest != 0 {
		// Otherwise anybody could try the daily as a guest, and log in after a good game.
		if err := tx.DropDailies(p.guest); err != nil {
			return err
		}
		return tx.Merge(p.guest, player)
	}
	moved, err := tx.MoveGames(p.ids, p.keyPlayer, player)
	if err != nil {
		return err
	}
	if moved < len(p.ids) {
		return refusal.New(refusal.Unavailable, "Some of those games are not saved yet, so none has moved. Try again soon.")
	}
	return tx.MoveDaily(p.daily, p.keyPlayer, player)
}
