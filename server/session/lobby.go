package session

import (
	"fmt"
	"strconv"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/view"
)

// menu is the commands that have a number in the lobby.
var menu = []string{"classic", "guesser", "adventure", "nine", "sequences", "stats", "top"}

func lobby(env *command.Env) {
	greet(env)
	for {
		commentOnGame(env)
		env.Term.Prompt(console.Prompt{Text: "guess> ", Open: true})
		line, err := env.Term.ReadLine(console.Wake{})
		env.Term.Pace()
		if err != nil || terminal.IsQuit(line) || game.Fold(strings.TrimSpace(line)) == "exit" {
			break
		}
		if err := env.Visitor.Refresh(); err != nil {
			env.Term.End("banned", err.Error())
			return
		}
		env.Report(execute(env, expandMenu(line)))
		if env.Term.Exhausted() {
			break
		}
		env.Term.Print("\n")
	}
	if env.Term.Ending() == nil {
		env.Term.EndLine()
		env.Term.Print("Goodbye!\n")
	}
}

// expandMenu spells out a menu number, and takes Enter alone for the first.
func expandMenu(line string) string {
	word, rest := game.NextWord(line)
	if word == "" {
		return menu[0]
	}
	if n, ok := game.ParseNumber(word); ok && 1 <= n && n <= len(menu) {
		return menu[n-1] + " " + rest
	}
	return line
}

func greet(env *command.Env) {
	env.Term.Print(env.Term.Bold("Welcome to Guess!") + "\n" + whoIsSeen(env) + "\n\n")
	for i, name := range menu {
		if c := commands.Lookup(name); c.Offline || !env.Local {
			env.Term.Print("  " + env.Term.Accent(strconv.Itoa(i+1)) + "  " + terminal.Pad(name, 11) + c.Summary + "\n")
		}
	}
	env.Term.Print("\nPress Enter to play classic, or type a number, a command, help or quit.\n")
}

func whoIsSeen(env *command.Env) string {
	const notYou = "\nNot you? Type: name YOURNAME if you are new, or else: login YOURNAME"
	v := env.Visitor
	switch {
	case env.Local:
		return "This is practice on your own machine: nothing is stored."
	case v.Guest():
		return "You are playing as a guest. Been here before? Type: login YOURNAME"
	case !v.KnownByKey():
		return "You are " + v.Name() + ". Not you? Type: logout"
	case v.Name() != "":
		return "Your SSH key says that you are " + v.Name() + "." + notYou
	}
	name, err := env.Visitor.NameToBe()
	if err != nil {
		return "Your games will be kept under your SSH key." + notYou
	}
	return "Your SSH key is new here. You will play as " + name + "." + notYou
}

// commentOnGame gives one line of review and place for a game just won, and
// offers a guest a name, once.
func commentOnGame(env *command.Env) {
	if !env.GameIsNew || env.LastGame == nil {
		return
	}
	env.GameIsNew = false
	if g := env.LastGame; g.Outcome == store.Won && hub.HasBoard(g.Mode) {
		env.Term.Print(fmt.Sprintf("%s, waste %s (see review).%s\n", view.Count(g.Turns, "guess"), view.Millionths(g.Waste), place(env, g.Mode)))
	}
	if env.Visitor.Guest() && !env.Local && !env.OfferedName {
		env.OfferedName = true
		env.Term.Print("To keep your results under a name, type: name YOURNAME\n")
	}
}

func place(env *command.Env, mode game.Mode) string {
	if env.Visitor.Guest() {
		return ""
	}
	board, err := env.Visitor.Place(mode)
	switch {
	case err != nil:
		return ""
	case board.Own == nil:
		return fmt.Sprintf(" You get a place after %d games.", hub.RankedFrom)
	default:
		return fmt.Sprintf(" Your place: %d of %d.", board.Own.Rank, board.Ranked)
	}
}
