package session

import (
	"errors"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/session/account"
	"guess.example.org/guess/server/session/admin"
	"guess.example.org/guess/server/session/checker"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/games"
	"guess.example.org/guess/server/session/group"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/session/room"
)

// A topic is the commands that help lists under one heading.
type topic struct {
	title    string
	commands command.Table
	// featured is how many of them get a line each in the short help, which must
	// fit on one screen. The rest are only named.
	featured int
}

// topics are listed by help.
var topics = []topic{
	{"Games", games.Commands, 4},
	{"Results", results.Commands, 3},
	{"You", account.Commands, 2},
	{"Rooms", room.Commands, 3},
	{"Groups", group.Commands, 1},
	{"Labs", checker.Commands, 1},
}

var lobbyCommands = command.Table{
	// Help lists this table, so it cannot be named in it: execute calls it.
	{Name: "help", Words: []cmdline.Word{{Name: "COMMAND", Optional: true, Several: true}}, Offline: true,
		Summary: "list the commands, or one command's options"},
	{Name: "quit", Offline: true, Run: func(*command.Env, cmdline.Args) error { return nil },
		Summary: "leave a game, or the lobby (Ctrl-C does too)"},
}

// commands is the one table that the lobby, SSH and help share.
var commands = func() command.Table {
	all := slices.Concat(lobbyCommands, room.Subcommands(), admin.Commands)
	for _, t := range topics {
		all = append(all, t.commands...)
	}
	return all
}()

var helpAliases = []string{"--help", "-h", "?"}

// isCommand reports whether a line begins with the name of a command.
func isCommand(line string) bool {
	word, _ := game.NextWord(line)
	return commands.Knows(game.Fold(word)) || slices.Contains(helpAliases, game.Fold(word))
}

// parse finds a line's command and reads its arguments.
func parse(line string) (*cmdline.Command[command.Handler], cmdline.Args, error) {
	word, rest := game.NextWord(line)
	name := game.Fold(word)
	switch {
	case slices.Contains(helpAliases, name):
		line = "help " + rest
	case commands.Knows(name):
	case codes.LooksSecret(word):
		return nil, cmdline.Args{}, cmdline.Errorf("That looks like a passcode. Type login YOURNAME first, and it is asked for.")
	case codes.Room.Parse(name) != "":
		return nil, cmdline.Args{}, cmdline.Errorf("To join a room, type: join %s", codes.Room.Parse(name))
	case codes.Group.Parse(name) != "":
		return nil, cmdline.Args{}, cmdline.Errorf("To join a group, type: join %s", codes.Group.Parse(name))
	case commands.Lookup("room "+name) != nil || commands.Lookup("admin "+name) != nil:
		return nil, cmdline.Args{}, cmdline.Errorf("That comes after room or admin. See: help room, help admin")
	}
	c, args, err := commands.Parse(line)
	if err == nil && !args.Help && c.Check != nil {
		err = c.Check(args)
	}
	return c, args, err
}

// CheckCommand says what is wrong with the form of a command line, or with a
// game's options, or returns nil.
func CheckCommand(line string) error {
	if _, _, err := parse(console.Plain(line)); err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return errors.New(reason)
	}
	return nil
}

func execute(env *command.Env, line string) error {
	c, args, err := parse(line)
	switch {
	case err != nil:
		return err
	case args.Help:
		return help(env, c.FullName())
	case c.Name == "help":
		return help(env, game.Fold(args.Text()))
	case env.Local && !c.Offline:
		return command.Refusal("That needs a server. To run one: guess serve")
	}
	if c.Costly {
		env.Term.Job = env.Throttle.Begin(env.Term.Context(), env.Visitor.Peer.Addr())
		defer func() {
			env.Term.Job.End()
			env.Term.Job = nil
		}()
	}
	return c.Run(env, args)
}
