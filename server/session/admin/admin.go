// Package admin has the commands that run the server.
package admin

import (
	"cmp"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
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
	{Name: "admin", Verb: "unban", Words: aTarget, Run: confirmed(hub.Admin.Unban, "The ban is lifted."), Summary: "lift a ban"},
	{Name: "admin", Verb: "bans", Run: asAdmin(listBans), Summary: "list the bans"},
	{Name: "admin", Verb: "rename", Words: []cmdline.Word{{Name: "OLD"}, {Name: "NEW", Several: true}}, Run: asAdmin(rename), Summary: "change a player's name"},
	{Name: "admin", Verb: "passcode", Words: aName, Run: asAdmin(resetPasscode), Summary: "a new passcode; drops the player's keys"},
	{Name: "admin", Verb: "forget", Words: aName, Run: confirmed(hub.Admin.Forget, "Forgotten."), Summary: "delete a player"},
	{Name: "admin", Verb: "announce", Words: []cmdline.Word{{Name: "TEXT", Verbatim: true}}, Run: confirmed(hub.Admin.Announce, "Announced."), Summary: "tell everyone who is online"},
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

// confirmed makes an admin command that has nothing to show but that it worked.
func confirmed(change func(hub.Admin, string) error, text string) command.Handler {
	return asAdmin(func(env *command.Env, admin hub.Admin, args cmdline.Args) error {
		return done(env, change(admin, args.Text()), text)
	})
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

// done confirms a command that has nothing else to show.
func done(env *command.Env, err error, text string) error {
	if err == nil {
		env.Term.Print(text + "\n")
	}
	return err
}

func listSessions(env *command.Env, admin hub.Admin, _ cmdline.Args) error {
	sessions, err := admin.Sessions()
	t := terminal.NewTable("lllllr", "session", "name", "over", "address", "playing", "for")
	for _, other := range sessions {
		t.Add(other.ID, cmp.Or(other.Name, "guest"), other.Transport, other.Peer, other.Activity,
			max(time.Since(other.Since), 0).Round(time.Second).String())
	}
	return done(env, err, env.Term.Render(t)+view.Whole(len(sessions))+" online")
}

func kick(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	online, err := admin.Kick(args.Text())
	if !online {
		return done(env, err, "That player is not online. To keep them out: admin ban NAME")
	}
	return done(env, err, "Kicked.")
}

func ban(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	var duration time.Duration
	if args.Has(forOption) {
		duration = parseDuration(game.Fold(args.Value(forOption)))
		if duration <= 0 {
			return cmdline.Errorf("--for takes a duration, such as 30m, 12h or 7d.")
		}
	}
	return done(env, admin.Ban(args.Text(), duration), "Banned.")
}

// parseDuration knows days too. It returns 0 for what is no duration.
func parseDuration(text string) time.Duration {
	const century = 36_500
	number, inDays := strings.CutSuffix(text, "d")
	if days, ok := game.ParseNumber(number); ok && inDays {
		return time.Duration(min(max(days, 0), century)) * 24 * time.Hour
	}
	duration, _ := time.ParseDuration(text)
	return duration
}

func listBans(env *command.Env, admin hub.Admin, _ cmdline.Args) error {
	bans, err := admin.Bans()
	t := terminal.NewTable("ll", "banned", "until")
	for _, ban := range bans {
		until := "no end"
		if !ban.Until.IsZero() {
			until = ban.Until.Format("2006-01-02 15:04 MST")
		}
		t.Add(ban.Target, until)
	}
	return done(env, err, env.Term.Render(t)+view.Count(len(bans), "ban"))
}

func rename(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	return done(env, admin.Rename(args.Words[0], strings.Join(args.Words[1:], " ")), "Renamed.")
}

func resetPasscode(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	passcode, err := admin.ResetPasscode(args.Text())
	if err != nil && passcode != "" {
		env.Term.Print("Passcode: " + passcode + "\nIt may have replaced the old one. To be sure, run this again.\n")
	}
	return done(env, err, "Passcode: "+passcode+"\nThe player's old passcode and SSH keys no longer work.")
}

func export(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	if args.Has(cmdline.CSV) {
		return view.WriteGamesCSV(env.Term, admin.Games())
	}
	return view.WriteGamesJSON(env.Term, admin.Games())
}
