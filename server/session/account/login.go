package account

import (
	"errors"
	"fmt"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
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
	return TryLogin(env, name, passcode)
}

// TryLogin is Login for the lobby, which after a miss expects the passcode again.
func TryLogin(env *command.Env, name, passcode string) error {
	if err := Login(env, name, passcode); err != nil {
		env.MissedLogin = name
		return err
	}
	sayIfLoginEnds(env)
	return nil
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
	if env.Alone {
		env.Term.Println("That ends with the command. To play as a guest, connect as the user guest.")
	}
	return nil
}

func sayIfLoginEnds(env *command.Env) {
	if env.Alone && !env.Visitor.KnownByKey() {
		env.Term.Println("This login ends with the command. To stay logged in, connect with no command.")
	}
}

func warnOfTelnet(env *command.Env) {
	if env.Visitor.Transport == "telnet" {
		env.Term.Print("Telnet is not encrypted, so do not rely on a passcode staying secret.\n")
	}
}

// offerEarlierGames follows a change of player. It offers a command rather than
// ask, since a script would answer a question with its next line.
func offerEarlierGames(env *command.Env) {
	if count, err := env.Visitor.EarlierGames(); err == nil && count > 0 {
		env.Term.Print(fmt.Sprintf("This connection played %s before that, which stayed behind.\n", view.Count(count, "game")) +
			"If that was you, type this at the lobby's prompt: bring\n")
	}
}

func bring(env *command.Env, _ cmdline.Args) error {
	count, err := env.Visitor.BringGames()
	if err != nil {
		return err
	}
	if count == 0 {
		return command.Refusal("There are no games to bring. Only this connection's games can come along: those\n" +
			"played as a guest, or after name those played on a shared SSH key. Games that\n" +
			"were played on a key before login stay with that key's player.")
	}
	env.Term.Printf("%s came along to %s.\n", view.Count(count, "game"), env.Visitor.Name())
	return nil
}
