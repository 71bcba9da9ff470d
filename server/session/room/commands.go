// Package room has a tournament's screens: making a room, taking a seat in it,
// watching it, and the host's controls.
package room

import (
	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/view"
)

var (
	titleOption   = cmdline.Option{Name: "title", Value: "T", Several: true}
	roundsOption  = cmdline.Option{Name: "rounds", Value: "N"}
	secondsOption = cmdline.Option{Name: "seconds", Value: "N"}
	breakOption   = cmdline.Option{Name: "break", Value: "N"}
	scoringOption = cmdline.Option{Name: "scoring", Value: "skill|guesses"}
	twistsOption  = cmdline.Option{Name: "twists", Value: "mixed|off"}
	groupOption   = cmdline.Option{Name: "group", Value: "CODE"}

	aCode = cmdline.Word{Name: "CODE", Optional: true}
	aName = []cmdline.Word{{Name: "NAME", Several: true}}
)

// Commands lead into a room.
var Commands = command.Table{
	{Name: "host", Options: []cmdline.Option{titleOption, roundsOption, secondsOption, breakOption, scoringOption, twistsOption, groupOption, cmdline.JSON},
		Run: host, Summary: "make a room"},
	{Name: "join", Words: []cmdline.Word{aCode, {Name: "SEATCODE", Optional: true, Several: true}}, Run: join, Summary: "join a room or a group"},
	{Name: "watch", Words: []cmdline.Word{aCode}, Run: watch, Summary: "follow a room live"},
}

// subcommands follow the word room and its code. Inside a room the verb will do.
var subcommands = underRoom(cmdline.Table[func(*call) error]{
	{Verb: "standings", Options: []cmdline.Option{cmdline.JSON}, Costly: true, Run: standings, Summary: "the standings"},
	{Verb: "export", Options: []cmdline.Option{cmdline.CSV, cmdline.JSON}, Costly: true, Run: export, Summary: "the finished tournament"},
	{Verb: "start", Run: control(tournament.Start), Summary: "begin round 1"},
	{Verb: "pause", Run: control(tournament.Pause), Summary: "stop the clock"},
	{Verb: "resume", Run: control(tournament.Resume), Summary: "start it again"},
	{Verb: "next", Run: control(tournament.Next), Summary: "end this round or break now"},
	{Verb: "extend", Words: []cmdline.Word{{Name: "SECONDS"}}, Run: control(tournament.Extend), Summary: "add time to this round or break"},
	{Verb: "void", Words: []cmdline.Word{{Name: "ROUND"}}, Run: control(tournament.Void), Summary: "make a round count for nothing"},
	{Verb: "kick", Words: aName, Run: control(tournament.Kick), Summary: "remove a player for good"},
	{Verb: "lock", Run: control(tournament.Lock), Summary: "take no new players"},
	{Verb: "unlock", Run: control(tournament.Unlock), Summary: "take new players again"},
	{Verb: "reseat", Words: aName, Run: control(tournament.Reseat), Summary: "get a one-time code for a player's seat"},
	{Verb: "end", Run: control(tournament.End), Summary: "finish the tournament now"},
})

func underRoom[F any](table cmdline.Table[F]) cmdline.Table[F] {
	for i := range table {
		table[i].Name, table[i].Subject = "room", aCode
	}
	return table
}

// Subcommands are the commands that begin with the word room, for the lobby.
func Subcommands() (table command.Table) {
	for _, c := range subcommands {
		run := func(env *command.Env, args cmdline.Args) error { return c.Run(&call{env: env, args: args}) }
		table = append(table, cmdline.Command[command.Handler]{
			Name: c.Name, Subject: c.Subject, Verb: c.Verb, Words: c.Words, Options: c.Options, Summary: c.Summary, Costly: c.Costly, Run: run,
		})
	}
	return table
}

// Help lists the subcommands.
func Help() string {
	return command.List(subcommands, 32) + "\nWithout a CODE, the room is your last one. Inside a room, type just the word.\n"
}

const playerHelp = `  NUMBER      guess, while a round is open for you
  standings   the table so far
  help waste  how a round is scored
  quit        leave the room; a player keeps their seat
`

// helpInside lists the host's commands only to those who may use them.
func helpInside(room *hub.Room, words string) string {
	topic, _ := game.NextWord(words)
	switch {
	case game.Fold(topic) == "waste":
		return view.WasteHelp
	case room.MayControl() == nil:
		return Help()
	default:
		return playerHelp
	}
}

// A call is one run of a subcommand.
type call struct {
	env  *command.Env
	args cmdline.Args
	// inside is the code of the room that is on the screen, if any.
	inside string
	reply  reply
}

// A reply is what a subcommand has left for the player to read.
type reply int

const (
	textReply   reply = iota
	noReply           // the room itself shows that the command worked
	oneTimeCode       // which cannot be shown again
)

func isRoomCommand(word string) bool {
	word = game.Fold(word)
	return word == "help" || word == "room" || subcommands.Lookup("room "+word) != nil
}

// runInside runs a line that was typed inside a room, and shows any refusal.
func runInside(env *command.Env, room *hub.Room, line string) reply {
	word, rest := game.NextWord(line)
	word = game.Fold(word)
	if word == "help" {
		env.Term.Print(helpInside(room, rest))
		return textReply
	}
	if word != "room" {
		line = "room " + line
	}
	c, args, err := subcommands.Parse(line)
	run := call{env: env, args: args, inside: room.Code}
	env.LastRoom = room.Code
	switch {
	case err != nil:
		env.Notify(err)
	case args.Help:
		env.Term.Print(command.Describe(c))
	default:
		env.Notify(c.Run(&run))
	}
	return run.reply
}
