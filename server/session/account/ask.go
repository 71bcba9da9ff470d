package account

import (
	"cmp"
	"errors"
	"slices"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
)

// A NameQuestion settles who somebody is on their way into a room or a group.
type NameQuestion struct {
	// Current, if set, is the name that Enter keeps, as does the end of input.
	Current string
	// Claim takes a new name, and Login a known one with its passcode.
	Claim func(name string) error
	Login func(name, passcode string) error
	// IfLost says whom to ask about a name's lost passcode. It is empty if nobody can help.
	IfLost func(name string) string
}

// Ask asks until the session plays under a name.
func (q NameQuestion) Ask(env *command.Env) error {
	prompt := console.Prompt{Text: "Your name? "}
	if q.Current != "" {
		prompt.Text += "[" + q.Current + "] "
	}
	for {
		name, err := env.Term.Ask(prompt)
		if word, rest := game.NextWord(name); rest != "" && (game.Fold(word) == "login" || game.Fold(word) == "name") {
			name = rest // as the lobby has taught them
		}
		if err != nil && (q.Current == "" || !env.Term.Exhausted() || env.Term.Ending() != nil) {
			return err
		}
		if game.Fold(name) == "yes" || game.Fold(name) == "y" {
			name = cmp.Or(q.Current, name)
		}
		if q.Current != "" && (name == "" || players.NameKey(name) == players.NameKey(q.Current)) {
			return nil
		}
		known, err := env.Hub.Find(name)
		if err == nil {
			err = q.prove(env, known)
		} else if errors.Is(err, players.ErrNoSuchPlayer) {
			err = q.claim(name)
		}
		if err == nil || errors.Is(err, terminal.ErrCancelled) || env.Term.Ending() != nil {
			return err
		}
		env.Notify(err)
	}
}

// claim makes no player of a word that was meant as a reply.
func (q NameQuestion) claim(name string) error {
	if slices.Contains([]string{"help", "login", "name", "yes", "no", "y", "n"}, game.Fold(name)) {
		return command.Refusal("Type the name that you want to play under, or quit to leave.")
	}
	return q.Claim(name)
}

// prove asks again after a wrong passcode, since that is what people type next.
func (q NameQuestion) prove(env *command.Env, name string) error {
	env.Term.Println("That name is taken. If it is not yours, press Enter to pick another.")
	for {
		passcode, err := env.Term.Ask(console.Prompt{Text: "Passcode for " + name + ": ", Secret: true})
		if err != nil {
			return err
		}
		if passcode == "" {
			text := "Pick another name."
			if advice := q.IfLost(name); advice != "" {
				text += " If you have lost your passcode, " + advice + "."
			}
			return command.Refusal(text)
		}
		if err := q.Login(name, passcode); !errors.Is(err, players.ErrWrongPasscode) {
			return err
		}
		env.Term.Notice(players.ErrWrongPasscode.Text + " Try again, or press Enter to pick another name.")
	}
}
