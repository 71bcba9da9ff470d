package games

import (
	"errors"
	"time"

	"guess.example.org/guess/game"
	hubresults "guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/view"
)

// daily starts or resumes the day's puzzle, or sums it up if it has been played.
func daily(env *command.Env, _ cmdline.Args) error {
	g, err := env.Visitor.Play().Start(game.ModeDaily, "")
	if err != nil {
		return err
	}
	env.Term.Println(env.Term.Bold("The daily of " + g.Day.Format(time.DateOnly)))
	if g.Over { // no review, which would spoil it for the next at a shared key
		env.Term.Println("You have played it, and there is one attempt a day.")
		offerAnotherName(env, g)
		return shareDaily(env, g)
	}
	env.Term.Println("Everyone has this puzzle, with a number of their own. You get one attempt.")
	offerAnotherName(env, g)
	if g, err = playDaily(env, g); err != nil || env.Term.Ending() != nil {
		return err
	}
	if !g.Over {
		if !env.Alone || !env.Visitor.Guest() { // a guest's daily ends with the connection
			env.Term.Println("To go on, run daily again. Once you have guessed, a daily that you do not\nfinish counts as abandoned.")
		}
		return nil
	}
	env.Games++
	env.LastGame = new(g.Stored())
	env.Term.Println("")
	results.PrintReview(env.Term, view.ReviewOf(*env.LastGame))
	return shareDaily(env, g)
}

// offerAnotherName is for a player who may not be the one whose daily this is.
func offerAnotherName(env *command.Env, g hubresults.Game) {
	switch {
	case env.Visitor.Guest() && len(g.Guesses) == 0:
		env.Term.Println("You are a guest. If you have a name, quit and log in first, or this daily\nwill not count for it.")
	case env.Visitor.KnownByKey() && len(g.Guesses) > 0:
		env.Term.Printf("This is the daily of %s, whose SSH key you use. Not you?\n%s\n",
			env.Visitor.Name(), env.Advice("name YOURNAME, or login YOURNAME"))
	}
}

// playDaily shows a hint only once its guess is stored, so that no guess is free.
func playDaily(env *command.Env, g hubresults.Game) (_ hubresults.Game, err error) {
	env.Visitor.SetActivity(string(game.ModeDaily))
	defer env.Visitor.SetActivity("lobby")
	defer env.Term.EndLine()
	dialogue := game.NewTwisted(game.ModeDaily, g.Hunt)
	step := dialogue.Start()
	env.Term.Print("\n" + step.Text)
	for !g.Over {
		env.Visitor.SetGuesses(len(g.Guesses))
		step = answer(env, dialogue, step)
		if step.Hint == "" && step.Done {
			break
		}
		if guesses := dialogue.Hunt().Guesses; step.Hint != "" {
			turn := len(guesses)
			g, err = env.Visitor.Play().Move(g.ID, hubresults.Move{Turn: turn, Number: guesses[turn-1]})
		}
		if errors.Is(err, hubresults.ErrOutOfTurn) { // another connection has guessed
			env.Notify(err)
			return playDaily(env, g)
		}
		if err != nil {
			return g, err
		}
		env.Term.Print(step.Text)
	}
	return g, nil
}

func shareDaily(env *command.Env, g hubresults.Game) error {
	today, err := env.Visitor.Play().Daily()
	if err != nil {
		return err
	}
	line := view.ShareLine(g.Day.Format(time.DateOnly), view.ReviewOf(g.Stored()), today.Streak)
	env.Term.Printf("\nTo share (%s):\n%s\n\n", view.ShareLegend, env.Term.Accent(line))
	switch {
	case !today.Day.Equal(g.Day):
		env.Term.Println("A new day has begun. For its puzzle, run daily again.")
	case !env.Visitor.Guest():
		env.Term.Println(view.Streak(today.Streak) + results.Place(env, g.Mode))
	case !env.Alone:
		env.Term.Println("To get on today's board and start a streak, type: name YOURNAME")
	}
	return nil
}
