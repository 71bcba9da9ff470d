package session

import (
	"cmp"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
)

// asAdmin makes a command that only admins may run, and that the log records
// at any level. No admin command takes a secret, so its line is safe there.
func asAdmin(run func(*session, hub.Admin, arguments) error) func(*session, arguments) error {
	return func(s *session, a arguments) error {
		admin, err := s.visitor.Admin()
		if err != nil {
			return err
		}
		_, _ = s.visitor.Player() // gives a new key a name for the log; without one, the key says who
		err = run(s, admin, a)
		s.event(s.Log.Log()).Str("level", "info").Str("key", s.client.Key).Str("command", a.line).Err(err).Msg("admin command")
		return err
	}
}

// done confirms a command that has nothing else to show.
func (s *session) done(err error, text string) error {
	if err == nil {
		s.con.Print(text + "\n")
	}
	return err
}

func (s *session) adminSessions(admin hub.Admin, _ arguments) error {
	sessions, err := admin.Sessions()
	t := newTable("lllllr", "session", "name", "over", "address", "playing", "for")
	for _, other := range sessions {
		t.add(other.ID, cmp.Or(other.Name, "guest"), other.Transport, other.Peer, other.Activity,
			max(time.Since(other.Since), 0).Round(time.Second).String())
	}
	return s.done(err, s.render(t)+whole(len(sessions))+" online")
}

func (s *session) adminKick(admin hub.Admin, a arguments) error {
	online, err := admin.Kick(a.text())
	if !online {
		return s.done(err, "That player is not online. To keep them out: admin ban NAME")
	}
	return s.done(err, "Kicked.")
}

func (s *session) adminBan(admin hub.Admin, a arguments) error {
	var duration time.Duration
	if a.has("for") {
		if duration = parseDuration(game.Fold(a.options["for"])); duration <= 0 {
			return badUsage("--for takes a duration, such as 30m, 12h or 7d.")
		}
	}
	return s.done(admin.Ban(a.text(), duration), "Banned.")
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

func (s *session) adminUnban(admin hub.Admin, a arguments) error {
	return s.done(admin.Unban(a.text()), "The ban is lifted.")
}

func (s *session) adminBans(admin hub.Admin, _ arguments) error {
	bans, err := admin.Bans()
	t := newTable("ll", "banned", "until")
	for _, ban := range bans {
		until := "no end"
		if !ban.Until.IsZero() {
			until = ban.Until.Format("2006-01-02 15:04 MST")
		}
		t.add(ban.Target, until)
	}
	return s.done(err, s.render(t)+count(len(bans), "ban"))
}

func (s *session) adminRename(admin hub.Admin, a arguments) error {
	return s.done(admin.Rename(a.words[0], strings.Join(a.words[1:], " ")), "Renamed.")
}

func (s *session) adminPasscode(admin hub.Admin, a arguments) error {
	passcode, err := admin.ResetPasscode(a.text())
	return s.done(err, "Passcode: "+passcode+"\nThe player's old passcode and SSH keys no longer work.")
}

func (s *session) adminForget(admin hub.Admin, a arguments) error {
	return s.done(admin.Forget(a.text()), "Forgotten.")
}

func (s *session) adminAnnounce(admin hub.Admin, a arguments) error {
	return s.done(admin.Announce(a.text()), "Announced.")
}

func (s *session) adminExport(admin hub.Admin, a arguments) error {
	return s.printGames(admin.Games(), a.has("csv"))
}
