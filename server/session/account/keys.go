package account

import (
	"fmt"
	"time"

	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/view"
)

func linkKey(env *command.Env, args cmdline.Args) error {
	if args.Text() != "" {
		return useLink(env, args.Text())
	}
	code, err := env.Visitor.Account().OfferLink()
	if err == nil {
		env.Term.Printf("Connect with your other SSH key within %.0f minutes, and type: link %s\n", players.LinkTime.Minutes(), code)
	}
	return err
}

func useLink(env *command.Env, code string) error {
	link, err := env.Visitor.Account().PlanLink(code)
	if err != nil {
		return err
	}
	if link.From.ID != store.Nobody {
		games, err := env.Hub.CountGames(link.From.ID)
		if err != nil {
			return err
		}
		env.Term.Printf("This key belongs to %s, who has %s.\nThose games and keys will go to %s, and the name will be free again.\n",
			link.From.Name, view.Count(games, "game"), link.To.Name)
		if err := env.Term.Confirm("Merge them?"); err != nil {
			return err
		}
	}
	if err := env.Visitor.Account().Link(link); err != nil {
		return err
	}
	env.Term.Print("This key now belongs to " + link.To.Name + ".\n")
	return nil
}

func listKeys(env *command.Env, _ cmdline.Args) error {
	keys, err := env.Visitor.Account().Keys()
	if err != nil {
		return err
	}
	if len(keys) == 0 {
		env.Term.Print("You have no SSH keys. To add one, type: link\n")
	}
	for i, key := range keys {
		line := fmt.Sprintf("%2d  %s  %s", i+1, key.Fingerprint, time.UnixMilli(key.AddedAt).Format(time.DateOnly))
		if key.Fingerprint == env.Visitor.Key {
			line += "  (this one)"
		}
		env.Term.Print(line + "\n")
	}
	return nil
}

func unlink(env *command.Env, args cmdline.Args) error {
	if err := env.Visitor.Account().Unlink(args.Text()); err != nil {
		return err
	}
	env.Term.Print("That key is unlinked.\n")
	return nil
}
