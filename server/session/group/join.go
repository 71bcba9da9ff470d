package group

import (
	"errors"
	"strings"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/session/account"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

// Join settles who the player is, makes them a member, and has the lobby follow.
func Join(env *command.Env, code string) error {
	g, err := env.Visitor.Group(code)
	if err != nil {
		return err
	}
	env.Term.Printf("You are joining: %s\n", env.Term.Bold(g.Title))
	made, err := settleName(env, g)
	if err != nil {
		return err
	}
	isNew, err := g.Join()
	if err != nil {
		return err
	}
	env.Alone = false
	member, err := g.Membership()
	if err != nil {
		return err
	}
	if made || isNew {
		env.Term.Printf("\nYou are in the group now, as %s.\n%s\n", member.Name, view.OwnerSees(g.Group, member.InCare))
	}
	if g.Question == "" || member.Answer != nil {
		return nil
	}
	if err := askQuestion(env, g); !errors.Is(err, terminal.ErrCancelled) { // else it is put again next time
		return err
	}
	return nil
}

// settleName asks all but those who have logged in, since a lab may share one key.
// It reports whether it has made a player.
func settleName(env *command.Env, g hub.Group) (made bool, err error) {
	v := env.Visitor
	question := account.NameQuestion{
		Claim: func(name string) error {
			err := g.JoinAsNew(func() error { return account.Claim(env, name) })
			made = err == nil
			return err
		},
		Login:  func(name, passcode string) error { return account.Login(env, name, passcode) },
		IfLost: func(string) string { return "ask the group's owner" },
	}
	switch {
	case v.Guest():
		env.Term.Println("If you have been here before, give the same name again.")
	case !v.KnownByKey():
		return false, nil
	default:
		question.Current = v.Name()
		if question.Current == "" {
			question.Current, err = v.NameToBe()
		}
		if err != nil {
			return false, err
		}
		env.Term.Printf("Your SSH key says that you are %s.\n"+
			"If the key is yours alone, press Enter. If others share it, type your own name.\n", question.Current)
	}
	err = question.Ask(env)
	return made, err
}

func askQuestion(env *command.Env, g hub.Group) error {
	env.Term.Println(view.AnswerIsPrivate)
	for {
		answer, err := env.Term.Ask(console.Prompt{Text: strings.TrimRight(g.Question, ":? ") + "? "})
		if err != nil {
			return err
		}
		env.Term.ForgetLine(answer)
		if err = g.Answer(answer); refusal.CodeOf(err) != refusal.Invalid {
			return err
		}
		env.Notify(err)
	}
}

func answerAgain(env *command.Env, g hub.Group, _ cmdline.Args) error {
	if _, err := g.Membership(); err != nil {
		return err
	}
	if g.Question == "" {
		return command.Refusal("This group asks no question.")
	}
	return confirm(env, askQuestion(env, g), "Your answer is stored.")
}
