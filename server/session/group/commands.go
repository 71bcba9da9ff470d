// Package group has the commands of a class or a club: the way in for its members,
// and its owner's table and controls.
package group

import (
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/view"
)

var (
	askOption    = cmdline.Option{Name: "ask", Value: "QUESTION", Several: true}
	periodOption = cmdline.Option{Name: "period", Value: "day|week|all"}

	aCode = cmdline.Word{Name: "CODE"}
	aName = []cmdline.Word{{Name: "NAME", Several: true}}
)

// Commands make, show and change groups.
var Commands = command.Table{
	{Name: "groups", Options: []cmdline.Option{cmdline.JSON}, Costly: true, Run: list, Summary: "your classes, clubs and rooms"},
	{Name: "group", Verb: "new", Words: []cmdline.Word{{Name: "TITLE", Several: true}}, Options: []cmdline.Option{askOption, cmdline.JSON},
		Run: create, Summary: "make a class or a club (--ask QUESTION)"},
	{Name: "group", Subject: aCode, Options: []cmdline.Option{periodOption, cmdline.JSON, cmdline.CSV}, Costly: true,
		Run: inGroup(showTable), Summary: "its members (--period day|week, --csv, --json)"},
	{Name: "group", Subject: aCode, Verb: "season", Options: []cmdline.Option{cmdline.JSON, cmdline.CSV}, Costly: true,
		Run: inGroup(showSeason), Summary: "points from its rooms (host --group CODE)"},
	{Name: "group", Subject: aCode, Verb: "review", Words: aName, Run: inGroup(review), Summary: "a member's last game"},
	{Name: "group", Subject: aCode, Verb: "passcode", Words: aName, Run: inGroup(resetPasscode), Summary: "replace a member's lost passcode"},
	{Name: "group", Subject: aCode, Verb: "remove", Words: aName, Run: inGroup(remove), Summary: "take a member out, and keep them out"},
	{Name: "group", Subject: aCode, Verb: "readmit", Words: aName, Run: inGroup(readmit), Summary: "let them join again"},
	{Name: "group", Subject: aCode, Verb: "lock", Run: change(hub.Group.Lock, "The group takes no new members."), Summary: "take no new members"},
	{Name: "group", Subject: aCode, Verb: "unlock", Run: change(hub.Group.Unlock, "The group takes new members."), Summary: "take new members again"},
	{Name: "group", Subject: aCode, Verb: "delete", Run: inGroup(deleteGroup), Summary: "delete the group, its answers and its season"},
	{Name: "group", Subject: aCode, Verb: "answer", Run: inGroup(answerAgain), Summary: "change your own answer"},
	{Name: "group", Subject: aCode, Verb: "leave", Run: change(hub.Group.Leave, "You have left the group."), Summary: "take your own row and answer away"},
}

func inGroup(run func(*command.Env, hub.Group, cmdline.Args) error) command.Handler {
	return func(env *command.Env, args cmdline.Args) error {
		g, err := env.Visitor.Group(args.Subject)
		if err != nil {
			return err
		}
		return run(env, g, args)
	}
}

func change(do func(hub.Group) error, done string) command.Handler {
	return inGroup(func(env *command.Env, g hub.Group, _ cmdline.Args) error { return confirm(env, do(g), done) })
}

// confirm says that a change is done, unless it has failed.
func confirm(env *command.Env, err error, done string) error {
	if err == nil {
		env.Term.Println(done)
	}
	return err
}

func create(env *command.Env, args cmdline.Args) error {
	g, err := env.Visitor.NewGroup(args.Text(), args.Value(askOption))
	if err != nil {
		return err
	}
	if args.Has(cmdline.JSON) {
		return view.WriteJSON(env.Term, map[string]string{"code": g.Code})
	}
	env.Term.Printf("Your group's code is %s, and its owner is %s.\n\nMembers join with the same line every time:\n%s\n",
		env.Term.Bold(g.Code), g.OwnerName, env.Invitation.JoinLines(g.Code, "/groups/"))
	env.Term.Printf("To see how they are doing, type: group %s\n", g.Code)
	if env.Visitor.KnownByKey() {
		env.Term.Printf("\nWhoever holds your SSH key is %s, and runs this group.\n"+
			"If others share the key, delete the group, and make it as a player of your own.\n%s\n"+
			"To log in on the group's page, get a passcode with the command: passcode\n", g.OwnerName, env.Advice("name YOURNAME"))
	}
	return nil
}

func resetPasscode(env *command.Env, g hub.Group, args cmdline.Args) error {
	passcode, err := g.ResetPasscode(args.Text())
	if passcode != "" {
		env.Term.Println(env.Term.Bold("New passcode for " + args.Text() + ": " + passcode))
	}
	return confirm(env, err, "It is shown only once. The old one no longer works.")
}

func remove(env *command.Env, g hub.Group, args cmdline.Args) error {
	return confirm(env, g.Remove(args.Text()), "Removed. To let them join again: group "+g.Code+" readmit "+args.Text())
}

func readmit(env *command.Env, g hub.Group, args cmdline.Args) error {
	return confirm(env, g.Readmit(args.Text()), "They may join again.")
}

func deleteGroup(env *command.Env, g hub.Group, _ cmdline.Args) error {
	if err := g.MayChange(); err != nil {
		return err
	}
	if err := env.Term.Confirm("Delete " + g.Title + ", with its answers and its season, for good?"); err != nil {
		return err
	}
	return confirm(env, g.Delete(), "The group is deleted. Its players keep their names and games.")
}
