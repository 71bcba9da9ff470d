package phone

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

var (
	menuPage = page.Parse(files, "menu.html")
	gamePage = page.Parse(files, "game.html", "hunt.html")
)

func gamePath(g *results.Game) string { return "/play?game=" + g.ID }

// showGameOrMenu shows the game that is asked for, or else the one under way, or else the menu.
func showGameOrMenu(r *page.Request) error {
	games := r.Visitor.Play()
	if id := r.FormValue("game"); id != "" {
		g, err := games.Find(id)
		if err == nil {
			return showGame(r, g)
		}
		if !errors.Is(err, results.ErrNoSuchGame) {
			return err
		}
	}
	open, err := games.Current()
	if err != nil {
		return err
	}
	if open != nil && (open.Over || len(open.Guesses) == 0) {
		open = nil
	}
	if open != nil && r.URL.RawQuery == "" && r.Refused == "" {
		return r.Redirect(gamePath(open))
	}
	daily, err := games.Daily()
	if err != nil {
		return err
	}
	return page.Show(r, menuPage, struct {
		Open  *results.Game
		Daily string
	}{open, dailyState(daily)})
}

func dailyState(daily results.Daily) string {
	state := "One puzzle a day, and one try."
	if daily.Game != nil && daily.Game.Over {
		state = "Done for today. See your result."
	} else if daily.Game != nil && len(daily.Game.Guesses) > 0 {
		state = "Go on where you left off."
	}
	if daily.Streak > 0 {
		state += " " + view.Streak(daily.Streak)
	}
	return state
}

func startGame(r *page.Request) error {
	g, err := r.Visitor.Play().Start(game.Mode(r.PostFormValue("mode")), game.TwistKind(r.PostFormValue("twist")))
	if err != nil {
		return err
	}
	return r.Redirect(gamePath(&g))
}

func makeMove(r *page.Request) error {
	var move results.Move
	fields := map[string]*int{"turn": &move.Turn}
	if hint, answered := game.ParseHint(r.PostFormValue("hint")); answered {
		move.Hint = hint
	} else {
		fields["guess"] = &move.Number
	}
	if err := numbers(r, fields); err != nil {
		return err
	}
	g, err := r.Visitor.Play().Move(r.FormValue("game"), move)
	if err != nil {
		return err
	}
	return r.Done(func(r *page.Request) error { return showGame(r, g) })
}

type gameView struct {
	ID, Title, Tally string
	Mode             game.Mode
	// Playing is set until the game is over. Question is the computer's guess, where it guesses.
	Playing  *huntView
	Question int
	Ending   *ending
}

// An ending is a game that is over.
type ending struct {
	game.Result
	Conclusion []string
	Review     *review
	// Standing is where the game leaves the player, and Share a daily's line for others.
	Standing, Share, Legend string
	Guest                   bool
}

func showGame(r *page.Request, g results.Game) error {
	return throttledIfLong(r, g.Hunt, func(r *page.Request) error { return page.Show(r, gamePage, newGameView(r, g)) })
}

func newGameView(r *page.Request, g results.Game) gameView {
	v := gameView{ID: g.ID, Mode: g.Mode, Title: strings.ToUpper(string(g.Mode[:1])) + string(g.Mode[1:]), Tally: view.Count(len(g.Guesses), "guess")}
	if g.Cost > len(g.Guesses) {
		v.Tally += ", cost " + view.Whole(g.Cost)
	}
	if g.Over {
		v.Ending = newEnding(r, g)
	} else {
		v.Playing = newHuntView(g.Hunt)
	}
	if search := game.Search(g.Result); !g.Over && g.Mode.Info().ComputerGuesses {
		v.Question = search.Next()
	}
	return v
}

// newEnding does without the streak and the place if they cannot be read, since the game stands.
func newEnding(r *page.Request, g results.Game) *ending {
	info, review := g.Mode.Info(), view.ReviewOf(g.Stored())
	e := &ending{Result: g.Result, Conclusion: review.Conclusion(), Guest: r.Visitor.Guest() && info.HasTotals}
	if info.HasWaste {
		e.Review = newReview(g.Hunt)
	}
	if info.HasBoard && !e.Guest {
		if board, _ := r.Visitor.Place(g.Mode); board.Own != nil {
			e.Standing = fmt.Sprintf("You are %s of %d on the board.", ordinal(board.Own.Rank), board.Ranked)
		}
	}
	if g.Mode == game.ModeDaily {
		daily, _ := r.Visitor.Play().Daily()
		e.Share, e.Legend = view.ShareLine(g.Day.Format(time.DateOnly), review, daily.Streak)+"\n"+r.BaseURL()+"/play", view.ShareLegend
		e.Standing += " " + view.Streak(daily.Streak)
	}
	return e
}

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return view.Whole(n) + suffix
}
