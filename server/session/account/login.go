package account

import (
	"errors"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/session/terminal"
)

const (
	loginEnds  = "This login ends with the command. To stay logged in, connect with no command.\n"
	logoutEnds = "That ends with the command. To play as a guest, connect as the user guest.\n"
)

func login(env *command.Env, args cmdline.Args) error {
	name, err := env.Hub.Find(args.Text())
	if errors.Is(err, players.ErrNoSuchPlayer) && len(args.Words) > 1 {
		return command.Refusal("Give just a player's name, as in: login ada. The passcode comes next.")
	}
	if err != nil {
		return err
	}
	passcode, err := env.Term.Ask(console.Prompt{Text: "Passcode for " + name + ": ", Secret: true})
	if err != nil || passcode == "" {
		return terminal.ErrCancelled
	}
	return sayIfAlone(env, TryLogin(env, name, passcode), loginEnds)
}

// TryLogin is Login for the lobby, which after a miss expects the passcode again.
func TryLogin(env *command.Env, name, passcode string) error {
	err := Login(env, name, passcode)
	if err != nil {
		env.MissedLogin = name
	}
	return err
}

// Login plays as a player from now on, if the passcode is theirs.
func Login(env *command.Env, name, passcode string) error {
	if err := env.Visitor.Login(name, passcode); err != nil {
		return err
	}
	env.LastGame, env.LastRoom = nil, ""
	env.Term.Printf("Welcome back, %s.\n%s", env.Visitor.Name(), results.Standing(env))
	warnOfTelnet(env)
	offerEarlierGames(env)
	return nil
}

// TellIfLoginEnded says so if the session is no longer the player that it was.
func TellIfLoginEnded(env *command.Env) {
	if !env.Visitor.LoginEnded() {
		return
	}
	env.LastGame, env.LastRoom = nil, ""
	text := "Your login has expired or was revoked, so you are a guest now."
	if env.Visitor.KnownByKey() {
		text = "Your SSH key no longer belongs to your player, so it plays as a new one."
	}
	env.Term.Print(text + "\nTo log in again, type: login YOURNAME\n")
}

func logout(env *command.Env, _ cmdline.Args) error {
	env.LastGame, env.LastRoom = nil, ""
	env.Visitor.Logout()
	env.Term.Print("You are now a guest.\n")
	return sayIfAlone(env, nil, logoutEnds)
}

// sayIfAlone follows a change of player. Given to SSH as its command, that is
// over as soon as it is made.
func sayIfAlone(env *command.Env, err error, text string) error {
	if err == nil && env.Alone {
		env.Term.Print(text)
	}
	return err
}

func warnOfTelnet(env *command.Env) {
	if env.Visitor.Transport == "telnet" {
		env.Term.Print("Telnet is not encrypted, so do not rely on a passcode staying secret.\n")
	}
}
