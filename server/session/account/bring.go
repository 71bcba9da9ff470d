package account

import (
	"fmt"

	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/view"
)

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
		return command.Refusal("There are no games to bring. Only those that this connection played before\nlogin or name can come along.")
	}
	env.Term.Print(fmt.Sprintf("%s came along to %s.\n", view.Count(count, "game"), env.Visitor.Name()))
	return nil
}
