package session

import (
	"fmt"
	"strconv"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/store"
)

// menu is the commands that have a number in the lobby.
var menu = []string{"classic", "guesser", "adventure", "nine", "sequences", "stats", "top"}

func (s *session) lobby() {
	s.greet()
	for {
		s.commentOnGame()
		s.prompt(console.Prompt{Text: "guess> ", Open: true}, false)
		line, err := s.readLine(console.Wake{})
		if s.pace(); err != nil || isQuit(line) || game.Fold(strings.TrimSpace(line)) == "exit" {
			break
		}
		if err := s.visitor.Refresh(); err != nil {
			s.con.End("banned", err.Error())
			return
		}
		s.report(s.execute(expandMenu(line)))
		if s.con.Exhausted() {
			break
		}
		s.con.Print("\n")
	}
	if s.ending() == nil {
		s.con.EndLine()
		s.con.Print("Goodbye!\n")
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

func (s *session) greet() {
	s.con.Print(s.bold("Welcome to Guess!") + "\n" + s.whoIsSeen() + "\n\n")
	for i, name := range menu {
		if c := lookUp(name); s.offers(c) {
			s.con.Print("  " + s.accent(strconv.Itoa(i+1)) + "  " + pad(name, 11) + c.summary + "\n")
		}
	}
	s.con.Print("\nPress Enter to play classic, or type a number, a command, help or quit.\n")
}

func (s *session) whoIsSeen() string {
	const notYou = "\nNot you? Type: name YOURNAME if you are new, or else: login YOURNAME"
	switch v := s.visitor; {
	case s.Local:
		return "This is practice on your own machine: nothing is stored."
	case v.Guest():
		return "You are playing as a guest. Been here before? Type: login YOURNAME"
	case !v.KnownByKey():
		return "You are " + v.Name() + ". Not you? Type: logout"
	case v.Name() != "":
		return "Your SSH key says that you are " + v.Name() + "." + notYou
	}
	name, err := s.visitor.NameToBe()
	if err != nil {
		return "Your games will be kept under your SSH key." + notYou
	}
	return "Your SSH key is new here. You will play as " + name + "." + notYou
}

// commentOnGame gives one line of review and place for a game just won, and
// offers a guest a name, once.
func (s *session) commentOnGame() {
	if !s.unspoken || s.last == nil {
		return
	}
	s.unspoken = false
	if g := s.last; g.Outcome == store.Won && hub.HasBoard(g.Mode) {
		s.con.Print(fmt.Sprintf("%s, waste %s (see review).%s\n", count(g.Turns, "guess"), millionths(g.Waste), s.place(g.Mode)))
	}
	if s.visitor.Guest() && !s.Local && !s.offered {
		s.offered = true
		s.con.Print("To keep your results under a name, type: name YOURNAME\n")
	}
}

func (s *session) place(mode game.Mode) string {
	if s.visitor.Guest() {
		return ""
	}
	switch board, err := s.visitor.Place(mode); {
	case err != nil:
		return ""
	case board.Own == nil:
		return fmt.Sprintf(" You get a place after %d games.", hub.RankedFrom)
	default:
		return fmt.Sprintf(" Your place: %d of %d.", board.Own.Rank, board.Ranked)
	}
}
