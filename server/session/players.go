package session

import (
	"errors"
	"fmt"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/store"
)

func (s *session) whoami(a arguments) error {
	player, err := s.visitor.Player()
	if err != nil && !errors.Is(err, hub.ErrGuest) {
		return err
	}
	who := struct {
		Name  *string `json:"name"`
		Guest bool    `json:"guest"`
		Admin bool    `json:"admin"`
	}{Guest: err != nil, Admin: s.visitor.IsAdmin()}
	text := "You are a guest"
	if !who.Guest {
		who.Name, text = &player.Name, "You are "+player.Name
	}
	if a.has("json") {
		return printJSON(s.con, who)
	}
	if who.Admin {
		text += ", and an admin"
	}
	s.con.Print(text + ".\n")
	return nil
}

func (s *session) name(a arguments) error {
	if err := hub.CheckName(a.text()); err != nil {
		return err
	}
	if !s.visitor.Guest() {
		current := "your key's player"
		if s.visitor.Name() != "" {
			current = s.visitor.Name()
		}
		s.con.Print("  1  new     make a new player (choose this if others share this key or login)\n" +
			"  2  rename  rename " + current + ", keeping the results\n")
		isNew, err := s.choose("new", "rename")
		if err != nil && (!s.con.Exhausted() || s.ending() != nil) { // no answer at all means the default
			return err
		}
		if err == nil && !isNew {
			return s.rename(a)
		}
	}
	err := s.claim(a.text())
	if errors.Is(err, hub.ErrNameTaken) {
		if holder, err := s.Hub.Find(a.text()); err == nil && holder == s.visitor.Name() {
			return hub.Refusal("You are " + holder + " already. A new player needs another name.")
		}
		return hub.Refusal("That name is taken. If it is yours, type: login " + a.text())
	}
	return s.sayIfAlone(err, loginEnds)
}

const (
	loginEnds  = "This login ends with the command. To stay logged in, connect with no command.\n"
	logoutEnds = "That ends with the command. To play as a guest, connect as the user guest.\n"
)

// sayIfAlone follows a change of player. Given to SSH as its command, that is
// over as soon as it is made.
func (s *session) sayIfAlone(err error, text string) error {
	if err == nil && s.client.Command != "" {
		s.con.Print(text)
	}
	return err
}

func (s *session) claim(name string) error {
	passcode, err := s.visitor.Claim(name)
	if err != nil {
		return err
	}
	s.last = nil
	s.event(s.Log.Info()).Msg("new player")
	s.con.Print("You are now " + s.visitor.Name() + ".\n")
	s.showPasscode(passcode)
	return nil
}

func (s *session) showPasscode(passcode string) {
	s.con.Print(s.bold("Passcode: "+passcode) + "\nWrite it down: it is shown only once.\nTo come back, type: login " + s.visitor.Name() + "\n")
	s.warnOfTelnet()
}

func (s *session) warnOfTelnet() {
	if s.client.Transport == "telnet" {
		s.con.Print("Telnet is not encrypted, so do not rely on a passcode staying secret.\n")
	}
}

func (s *session) login(a arguments) error {
	name, err := s.Hub.Find(a.text())
	if errors.Is(err, hub.ErrNoSuchPlayer) && len(a.words) > 1 {
		return hub.Refusal("Give just a player's name, as in: login ada. The passcode comes next.")
	}
	if err != nil {
		return err
	}
	passcode, err := s.ask(console.Prompt{Text: "Passcode for " + name + ": ", Secret: true})
	if err != nil || passcode == "" {
		return errCancelled
	}
	return s.sayIfAlone(s.loginWith(name, passcode), loginEnds)
}

func (s *session) loginWith(name, passcode string) error {
	playedAsGuest := s.visitor.Guest() && s.offered
	if err := s.visitor.Login(name, passcode); err != nil {
		return err
	}
	if playedAsGuest { // or anyone could log in only after a good game
		s.con.Print("Games from now on are yours. Those that you played as a guest are not.\n")
	}
	s.last, s.lastRoom = nil, ""
	s.con.Print("Welcome back, " + s.visitor.Name() + ".\n")
	s.warnOfTelnet()
	return nil
}

func (s *session) logout(arguments) error {
	s.last, s.lastRoom = nil, ""
	if err := s.visitor.Logout(); err != nil {
		return err
	}
	s.con.Print("You are now a guest.\n")
	return s.sayIfAlone(nil, logoutEnds)
}

func (s *session) rename(a arguments) error {
	if err := s.visitor.Rename(a.text()); err != nil {
		return err
	}
	s.con.Print("You are now " + s.visitor.Name() + ".\n")
	return nil
}

func (s *session) passcode(arguments) error {
	passcode, err := s.visitor.NewPasscode()
	if err == nil {
		s.showPasscode(passcode)
	}
	return err
}

func (s *session) link(a arguments) error {
	if a.text() != "" {
		return s.useLink(a.text())
	}
	code, err := s.visitor.OfferLink()
	if err == nil {
		s.con.Print(fmt.Sprintf("Connect with your other SSH key within %.0f minutes, and type: link %s\n", hub.LinkTime.Minutes(), code))
	}
	return err
}

func (s *session) useLink(code string) error {
	link, err := s.visitor.PlanLink(code)
	if err != nil {
		return err
	}
	if link.From.ID != store.Nobody {
		games, err := s.Hub.CountGames(link.From.ID)
		if err != nil {
			return err
		}
		s.con.Print(fmt.Sprintf("This key belongs to %s, who has %s.\nThose games and keys will go to %s, and the name will be free again.\n",
			link.From.Name, count(games, "game"), link.To.Name))
		if err := s.confirm("Merge them?"); err != nil {
			return err
		}
	}
	if err := s.visitor.Link(link); err != nil {
		return err
	}
	s.con.Print("This key now belongs to " + link.To.Name + ".\n")
	return nil
}

func (s *session) keys(arguments) error {
	keys, err := s.visitor.Keys()
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		s.con.Print("You have no SSH keys. To add one, type: link\n")
	}
	for i, key := range keys {
		line := fmt.Sprintf("%2d  %s  %s", i+1, key.Fingerprint, time.UnixMilli(key.AddedAt).Format(time.DateOnly))
		if key.Fingerprint == s.client.Key {
			line += "  (this one)"
		}
		s.con.Print(line + "\n")
	}
	return nil
}

func (s *session) unlink(a arguments) error {
	number, _ := game.ParseNumber(a.text())
	if err := s.visitor.Unlink(number, a.text()); err != nil {
		return err
	}
	s.con.Print("That key is unlinked.\n")
	return nil
}

func (s *session) forget(arguments) error {
	player, err := s.visitor.InCharge()
	if err != nil {
		return err
	}
	games, err := s.Hub.CountGames(player.ID)
	if err != nil {
		return err
	}
	if err := s.confirm(fmt.Sprintf("Delete %s and %s for good?", player.Name, count(games, "game"))); err != nil {
		return err
	}
	if err := s.visitor.Forget(); err != nil {
		return err
	}
	s.last, s.lastRoom = nil, ""
	s.con.Print(player.Name + " is forgotten. You are now a guest.\n")
	return nil
}
