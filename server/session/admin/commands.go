// Package admin has the commands that run the server.
package admin

import (
	"strings"

	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
)

var (
	forOption = cmdline.Option{Name: "for", Value: "DURATION"}
	aName     = []cmdline.Word{{Name: "NAME", Several: true}}
	aTarget   = []cmdline.Word{{Name: "NAME|CIDR", Several: true}}
)

// Commands are for admins only.
var Commands = command.Table{
	{Name: "admin", Verb: "sessions", Run: asAdmin(listSessions), Summary: "who is connected, and from where"},
	{Name: "admin", Verb: "kick", Words: []cmdline.Word{{Name: "NAME|SESSION", Several: true}}, Run: asAdmin(kick), Summary: "disconnect a player or a session"},
	{Name: "admin", Verb: "ban", Words: aTarget, Options: []cmdline.Option{forOption}, Run: asAdmin(ban), Summary: "shut out a player or a network"},
	{Name: "admin", Verb: "unban", Words: aTarget, Run: asAdmin(unban), Summary: "lift a ban"},
	{Name: "admin", Verb: "bans", Run: asAdmin(listBans), Summary: "list the bans"},
	{Name: "admin", Verb: "rename", Words: []cmdline.Word{{Name: "OLD"}, {Name: "NEW", Several: true}}, Run: asAdmin(rename), Summary: "change a player's name"},
	{Name: "admin", Verb: "passcode", Words: aName, Run: asAdmin(resetPasscode), Summary: "a new passcode; drops the player's keys"},
	{Name: "admin", Verb: "forget", Words: aName, Run: asAdmin(forget), Summary: "delete a player"},
	{Name: "admin", Verb: "announce", Words: []cmdline.Word{{Name: "TEXT", Verbatim: true}}, Run: asAdmin(announce), Summary: "tell everyone who is online"},
	{Name: "admin", Verb: "export", Options: []cmdline.Option{cmdline.CSV, cmdline.JSON}, Run: asAdmin(export), Summary: "every stored game"},
}

// asAdmin makes a command that only admins may run, and that the log records
// at any level.
func asAdmin(run func(*command.Env, hub.Admin, cmdline.Args) error) command.Handler {
	return func(env *command.Env, args cmdline.Args) error {
		admin, err := env.Visitor.Admin()
		if err != nil {
			return err
		}
		_, _ = env.Visitor.Player() // gives a new key a name for the log; without one, the key says who
		err = run(env, admin, args)
		env.Event(env.Log.Log()).Str("level", "info").Str("key", env.Visitor.Key).Str("command", withoutSecrets(args.Line)).Err(err).Msg("admin command")
		return err
	}
}

// withoutSecrets is for the log. No admin command takes a passcode, but somebody
// may think that admin passcode does.
func withoutSecrets(line string) string {
	words := strings.Fields(line)
	for i, word := range words {
		if codes.LooksSecret(word) {
			words[i] = "(hidden)"
		}
	}
	return strings.Join(words, " ")
}
