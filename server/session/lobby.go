package session

import (
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/session/account"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store/scores"
	"guess.example.org/guess/server/view"
)

// featured is what the first screen offers.
var featured = []string{"classic", "guesser", "daily", "join", "stats", "top"}

// shortcuts are the commands that a number from 1 stands for.
var shortcuts = []string{"classic", "guesser", "adventure", "nine", "sequences", "stats", "top"}

func lobby(env *command.Env) {
	greet(env)
	for {
		if env.Visitor.Guest() { // perhaps since a moment in the last game
			_ = env.Visitor.Refresh() // the next command meets any ban
		}
		account.TellIfLoginEnded(env)
		commentOnGame(env)
		commentOnLastWord(env)
		// After a miss people type their passcode again, and scripts go on with
		// their next command. One hidden line serves both.
		missed := env.MissedLogin
		env.MissedLogin = ""
		if missed != "" {
			env.Term.Print("Type the passcode again, or any command. This one line is hidden.\n")
		}
		env.Term.Prompt(console.Prompt{Text: "guess> ", Open: true, Secret: missed != ""})
		line, err := env.Term.ReadLine(console.Wake{})
		env.Term.Pace()
		if err != nil || terminal.IsQuit(line) || game.Fold(strings.TrimSpace(line)) == "exit" {
			break
		}
		if err := env.Visitor.Refresh(); err != nil {
			env.Term.End("banned", err.Error())
			return
		}
		account.TellIfLoginEnded(env)
		if slices.ContainsFunc(strings.Fields(line), codes.LooksSecret) {
			env.Term.ForgetLine(line)
		}
		line = expandShortcut(line)
		if missed != "" && !isCommand(line) {
			env.Report(account.TryLogin(env, missed, line))
		} else {
			env.Report(execute(env, line))
		}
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

// expandShortcut spells out a number, and takes Enter alone for the first.
func expandShortcut(line string) string {
	word, rest := game.NextWord(line)
	if word == "" {
		return shortcuts[0]
	}
	if n, ok := game.ParseNumber(word); ok && 1 <= n && n <= len(shortcuts) {
		return shortcuts[n-1] + " " + rest
	}
	return line
}

func greet(env *command.Env) {
	env.Term.Printf("%s\n%s\n%s\n", env.Term.Bold("Welcome to Guess!"), whoIsSeen(env), results.Standing(env))
	for _, name := range featured {
		if c := commands.Lookup(name); c.Offline || !env.Local {
			env.Term.Print("  " + env.Term.Accent(terminal.Pad(name, 10)) + c.Summary + "\n")
		}
	}
	env.Term.Print("\nPress Enter to play classic, or type one of these, help or quit.\n")
}

func whoIsSeen(env *command.Env) string {
	const notYou = "\nNot you? Type: name YOURNAME if you are new, or else: login YOURNAME"
	v := env.Visitor
	switch {
	case env.Local:
		return "This is practice on your own machine: nothing is stored."
	case v.Guest():
		return "You are playing as a guest. New here? Type: name YOURNAME\nBeen here before? Type: login YOURNAME"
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

// commentOnGame gives one line on the game just won or left, and offers a guest
// a name, once.
func commentOnGame(env *command.Env) {
	g := env.LastGame
	if !env.GameIsNew || g == nil {
		return
	}
	env.GameIsNew = false
	info, guesses := g.Mode.Info(), view.Count(len(g.Guesses), "guess")
	switch {
	case g.Outcome == scores.Won && info.HasBoard:
		env.Term.Printf("%s, waste %s (see review).%s\n", guesses, view.Millionths(g.Waste), results.Place(env, g.Mode))
	case g.Outcome == scores.Left && info.HasWaste:
		env.Term.Printf("You left after %s. That counts as waste %s, with %s for leaving.\n",
			guesses, view.Millionths(g.Waste), view.TwoPlaces(g.Result().Penalty().Guesses()))
	case g.Outcome == scores.Left:
		env.Term.Print("That game counts as abandoned (see review).\n")
	}
	if env.Visitor.Guest() && !env.Local && !env.OfferedName {
		env.OfferedName = true
		env.Term.Print("To keep your results under a name, type: name YOURNAME\n")
	}
}

// commentOnLastWord says so if a command was typed at "play again?", where any
// word only answers the question.
func commentOnLastWord(env *command.Env) {
	if word := game.Fold(env.EndedSeries); commands.Knows(word) {
		env.Term.Printf("Your %q only ended the game, and was not run. To run it, type it again.\n", word)
	}
	env.EndedSeries = ""
}
