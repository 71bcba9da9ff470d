package admin

import (
	"cmp"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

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

func unban(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	return done(env, admin.Unban(args.Text()), "The ban is lifted.")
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

func forget(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	return done(env, admin.Forget(args.Text()), "Forgotten.")
}

func announce(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	return done(env, admin.Announce(args.Text()), "Announced.")
}

func export(env *command.Env, admin hub.Admin, args cmdline.Args) error {
	if args.Has(cmdline.CSV) {
		return view.WriteGamesCSV(env.Term, admin.Games())
	}
	return view.WriteGamesJSON(env.Term, admin.Games())
}
