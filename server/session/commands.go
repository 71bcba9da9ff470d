package session

import (
	"errors"
	"fmt"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
)

// A command is a row of the one table that the lobby, SSH and help share.
type command struct {
	// name is one word, or two for the room and admin commands.
	name string
	// usage is also the grammar of the arguments: see parseArguments.
	usage   string
	summary string
	run     func(*session, arguments) error
	// local commands need no server.
	local bool
}

type topic struct {
	title    string
	commands []command
}

// topics is set in init only because help refers back to it.
var topics []topic

func init() {
	topics = []topic{
		{"Games", []command{
			{"classic", "[--max N] [--secrets A,B,C]", fmt.Sprintf("guess my number, from 1 to %d", game.ClassicMax), (*session).classic, true},
			{"guesser", "", "think of a number, and I guess it", (*session).guesser, true},
			{"adventure", "", "I guess again, and you pick how high it goes", (*session).adventure, true},
			{"nine", "[--secrets A]", "a quick one, from 1 to 9", (*session).nine, true},
			{"sequences", "", "three number series", (*session).sequences, true},
		}},
		{"Results", []command{
			{"stats", "[NAME...] [--global] [--json]", "your totals, a player's or everyone's", (*session).stats, true},
			{"top", "[classic|nine] [--by skill|guesses|games] [--period day|week|all] [--limit N] [--json] [--csv]", "the best players", (*session).top, false},
			{"review", "[--json]", "your last game, guess by guess", (*session).review, true},
			{"history", "[--json] [--csv]", "your games", (*session).history, true},
			{"who", "", "who is online", (*session).who, false},
		}},
		{"You", []command{
			{"whoami", "[--json]", "who you are playing as", (*session).whoami, false},
			{"name", "NAME...", "keep your results under a name", (*session).name, false},
			{"login", "NAME...", "play as a name, with its passcode", (*session).login, false},
			{"logout", "", "play as a guest", (*session).logout, false},
			{"rename", "NAME...", "change your name", (*session).rename, false},
			{"passcode", "", "get a new passcode", (*session).passcode, false},
			{"link", "[CODE...]", "add another SSH key to your name", (*session).link, false},
			{"keys", "", "list your SSH keys", (*session).keys, false},
			{"unlink", "KEY", "remove one of them", (*session).unlink, false},
			{"forget", "", "delete your player", (*session).forget, false},
		}},
		{"Tournaments", []command{
			{"host", "[--title T...] [--rounds N] [--seconds N] [--break N] [--scoring skill|guesses] [--json]", "make a room", (*session).host, false},
			{"join", "[CODE] [SEATCODE...]", "take your seat in a room", (*session).join, false},
			{"watch", "[CODE]", "follow a room live", (*session).watch, false},
		}},
		{roomTopic, []command{
			{"room standings", "[--json]", "the standings", (*session).standings, false},
			{"room export", "[--csv] [--json]", "the finished tournament", (*session).export, false},
			{"room start", "", "begin round 1", control(tournament.Start), false},
			{"room pause", "", "stop the clock", control(tournament.Pause), false},
			{"room resume", "", "start it again", control(tournament.Resume), false},
			{"room next", "", "end this round or break now", control(tournament.Next), false},
			{"room extend", "SECONDS", "add time to this round or break", control(tournament.Extend), false},
			{"room void", "ROUND", "make a round count for nothing", control(tournament.Void), false},
			{"room kick", "NAME...", "remove a player for good", control(tournament.Kick), false},
			{"room lock", "", "take no new players", control(tournament.Lock), false},
			{"room unlock", "", "take new players again", control(tournament.Unlock), false},
			{"room reseat", "NAME...", "get a one-time code for a player's seat", control(tournament.Reseat), false},
			{"room end", "", "finish the tournament now", control(tournament.End), false},
		}},
		{adminTopic, []command{
			{"admin sessions", "", "who is connected, and from where", asAdmin((*session).adminSessions), false},
			{"admin kick", "NAME|SESSION...", "disconnect a player or a session", asAdmin((*session).adminKick), false},
			{"admin ban", "NAME|CIDR... [--for DURATION]", "shut out a player or a network", asAdmin((*session).adminBan), false},
			{"admin unban", "NAME|CIDR...", "lift a ban", asAdmin((*session).adminUnban), false},
			{"admin bans", "", "list the bans", asAdmin((*session).adminBans), false},
			{"admin rename", "OLD NEW...", "change a player's name", asAdmin((*session).adminRename), false},
			{"admin passcode", "NAME...", "a new passcode; drops the player's keys", asAdmin((*session).adminPasscode), false},
			{"admin forget", "NAME...", "delete a player", asAdmin((*session).adminForget), false},
			{"admin announce", freeText, "tell everyone who is online", asAdmin((*session).adminAnnounce), false},
			{"admin export", "[--csv] [--json]", "every stored game", asAdmin((*session).adminExport), false},
		}},
		{"And", []command{
			{"help", "[COMMAND...]", "this list, or one command's options", (*session).help, true},
			{"quit", "", "leave a game, or the lobby (Ctrl-C does too)", func(*session, arguments) error { return nil }, true},
		}},
	}
}

func lookUp(name string) *command {
	for _, t := range topics {
		for i := range t.commands {
			if t.commands[i].name == name {
				return &t.commands[i]
			}
		}
	}
	return nil
}

// A usageError says that a command line is malformed.
type usageError string

func (e usageError) Error() string { return string(e) }

func badUsage(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// parseCommand finds a line's command and reads its arguments.
func parseCommand(line string) (*command, arguments, error) {
	word, rest := game.NextWord(line)
	name, code := game.Fold(word), ""
	if name == "room" || name == "admin" {
		word, rest = game.NextWord(rest)
		if name == "room" && lookUp("room "+game.Fold(word)) == nil {
			code = word
			word, rest = game.NextWord(rest)
		}
		if lookUp(name+" "+game.Fold(word)) == nil {
			return nil, arguments{}, badUsage("That is no %s command. For the list, type: help %[1]s", name)
		}
		name += " " + game.Fold(word)
	}
	c := lookUp(name)
	switch {
	case name == "--help" || name == "-h" || name == "?":
		return parseCommand("help " + rest)
	case c == nil && hub.RoomCode(name) != "":
		return nil, arguments{}, badUsage("To join a room, type: join %s", hub.RoomCode(name))
	case c == nil && (lookUp("room "+name) != nil || lookUp("admin "+name) != nil):
		return nil, arguments{}, badUsage("That comes after room or admin. See: help room, help admin")
	case c == nil:
		return nil, arguments{}, badUsage("Unknown command %q. For the list, type: help", console.Clip(word, 30))
	case game.Fold(rest) == "--help":
		return parseCommand("help " + name)
	}
	args, err := parseArguments(c.usage, rest)
	if err != nil {
		return nil, args, badUsage("%s\n%s", err, c.synopsis("Usage: "))
	}
	args.line, args.room = line, code
	return c, args, nil
}

// CheckCommand says what is wrong with the form of a command line, or with a
// game's options, or returns nil.
func CheckCommand(line string) error {
	c, args, err := parseCommand(console.Plain(line))
	switch {
	case err != nil:
	case c.name == "classic":
		_, _, err = gameOptions(args, game.ClassicMax, nil)
	case c.name == "nine":
		_, _, err = gameOptions(args, game.NineMax, nil)
	}
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(reason)
	}
	return nil
}

func (s *session) execute(line string) error {
	c, args, err := parseCommand(line)
	if err != nil {
		return err
	}
	if !s.offers(c) {
		return hub.Refusal("That needs a server. To run one: guess serve")
	}
	return c.run(s, args)
}

func (s *session) offers(c *command) bool { return c.local || !s.Local }
