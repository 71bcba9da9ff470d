package games

import (
	"slices"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/view"
)

// twist plays one practice game with a fresh twist, and reviews it.
func twist(env *command.Env, args cmdline.Args) error {
	if err := checkTwistKind(args); err != nil {
		return err
	}
	draw := env.Secrets.Draw
	kind := game.TwistKind(game.Fold(args.Text()))
	if kind == "" {
		kind = game.DrawKind(draw, "")
	}
	puzzle := game.DrawPuzzle(draw, kind)
	gamesBefore := env.Games
	play(env, game.ModeTwist, game.NewTwisted(game.ModeTwist, puzzle.NewHunt(puzzle.DrawSecret(draw))), true)
	if env.Games > gamesBefore && env.Term.Ending() == nil {
		env.Term.Print("\n")
		results.PrintReview(env.Term, view.ReviewOf(*env.LastGame))
	}
	return nil
}

func checkTwistKind(args cmdline.Args) error {
	if kind := game.Fold(args.Text()); kind != "" && !slices.Contains(game.TwistKinds, game.TwistKind(kind)) {
		return cmdline.Errorf("The twists are toll, lives and odds.")
	}
	return nil
}
