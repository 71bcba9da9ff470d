package account

import (
	"cmp"
	"errors"
	"fmt"

	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/view"
)

func whoami(env *command.Env, args cmdline.Args) error {
	player, err := env.Visitor.Player()
	if err != nil && !errors.Is(err, players.ErrGuest) {
		return err
	}
	who := struct {
		Name  *string `json:"name"`
		Guest bool    `json:"guest"`
		Admin bool    `json:"admin"`
	}{Guest: err != nil, Admin: env.Visitor.IsAdmin()}
	text := "You are a guest"
	if !who.Guest {
		who.Name, text = &player.Name, "You are "+player.Name
	}
	if args.Has(cmdline.JSON) {
		return view.WriteJSON(env.Term, who)
	}
	if who.Admin {
		text += ", and an admin"
	}
	env.Term.Print(text + ".\n")
	return nil
}

func takeName(env *command.Env, args cmdline.Args) error {
	if _, err := players.ParseName(args.Text()); err != nil {
		return err
	}
	if !env.Visitor.Guest() {
		env.Term.Print("  1  new     make a new player (choose this if others share this key or login)\n" +
			"  2  rename  rename " + cmp.Or(env.Visitor.Name(), "your key's player") + ", keeping the results\n")
		isNew, err := env.Term.Choose("new", "rename")
		if err != nil && (!env.Term.Exhausted() || env.Term.Ending() != nil) { // no answer at all means the default
			return err
		}
		if err == nil && !isNew {
			return rename(env, args)
		}
	}
	err := Claim(env, args.Text())
	if errors.Is(err, players.ErrNameTaken) {
		if holder, err := env.Hub.Find(args.Text()); err == nil && holder == env.Visitor.Name() {
			return command.Refusal("You are " + holder + " already. A new player needs another name.")
		}
		return command.Refusal("That name is taken. If it is yours, type: login " + args.Text())
	}
	if err == nil {
		sayIfLoginEnds(env)
	}
	return err
}

// Claim makes a new player, plays as it from now on, and shows its passcode.
func Claim(env *command.Env, name string) error {
	claim, err := env.Visitor.Claim(name)
	if err != nil && claim.Passcode != "" {
		env.Term.Print(env.Term.Bold("Passcode: "+claim.Passcode) + "\nWrite it down, since the name may be yours. To find out, type: login " + name + "\n")
	}
	if err != nil {
		return err
	}
	env.LastGame = nil
	env.Event(env.Log.Info()).Msg("new player")
	env.Term.Print("You are now " + env.Visitor.Name() + ".\n")
	if claim.Games > 0 {
		env.Term.Print(view.Count(claim.Games, "game") + " came along.\n")
	}
	showPasscode(env, claim.Passcode)
	offerEarlierGames(env)
	return nil
}

func showPasscode(env *command.Env, passcode string) {
	env.Term.Print(env.Term.Bold("Passcode: "+passcode) + "\nWrite it down: it is shown only once.\nTo come back, type: login " + env.Visitor.Name() + "\n")
	warnOfTelnet(env)
}

func rename(env *command.Env, args cmdline.Args) error {
	if err := env.Visitor.Account().Rename(args.Text()); err != nil {
		return err
	}
	env.Term.Print("You are now " + env.Visitor.Name() + ".\n")
	return nil
}

func newPasscode(env *command.Env, _ cmdline.Args) error {
	passcode, err := env.Visitor.Account().NewPasscode()
	switch {
	case err == nil:
		showPasscode(env, passcode)
	case passcode != "":
		env.Term.Print(env.Term.Bold("Passcode: "+passcode) + "\nWrite it down, and keep the old one too: one of the two is now yours.\n")
	}
	return err
}

func forget(env *command.Env, _ cmdline.Args) error {
	player, err := env.Visitor.Account().InCharge()
	if err != nil {
		return err
	}
	games, err := env.Hub.CountGames(player.ID)
	if err != nil {
		return err
	}
	if err := env.Term.Confirm(fmt.Sprintf("Delete %s and %s for good?", player.Name, view.Count(games, "game"))); err != nil {
		return err
	}
	if err := env.Visitor.Account().Forget(); err != nil {
		return err
	}
	env.LastGame, env.LastRoom = nil, ""
	env.Term.Print(player.Name + " is forgotten. You are now a guest.\n")
	return nil
}
