// Package games has the commands that play a game alone.
package games

import (
	"fmt"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/view"
)

var (
	maxOption     = cmdline.Option{Name: "max", Value: "N"}
	secretsOption = cmdline.Option{Name: "secrets", Value: "A,B,C", Several: true}
)

// Commands are the games.
var Commands = command.Table{
	{Name: "classic", Options: []cmdline.Option{maxOption, secretsOption}, Offline: true, Check: checkOptions(game.ClassicMax),
		Run: classic, Summary: fmt.Sprintf("guess my number, from 1 to %d", game.ClassicMax)},
	{Name: "daily", Run: daily, Summary: "today's puzzle: one attempt, and a streak"},
	{Name: "twist", Words: []cmdline.Word{{Name: "toll|lives|odds", Optional: true}}, Offline: true, Check: checkTwistKind,
		Run: twist, Summary: "practice with one rule changed"},
	{Name: "guesser", Offline: true, Run: guesser, Summary: "think of a number, and I guess it"},
	{Name: "adventure", Offline: true, Run: adventure, Summary: "I guess again, and you pick how high it goes"},
	{Name: "nine", Options: []cmdline.Option{{Name: secretsOption.Name, Value: "A"}}, Offline: true, Check: checkOptions(game.NineMax),
		Run: nine, Summary: "a quick one, from 1 to 9"},
	{Name: "sequences", Offline: true, Run: sequences, Summary: "three number series"},
}

func classic(env *command.Env, args cmdline.Args) error {
	highest, secrets, err := gameOptions(args, game.ClassicMax, env.Secrets)
	if err == nil {
		play(env, game.ModeClassic, game.NewClassic(highest, secrets), args.Has(secretsOption) || highest != game.ClassicMax)
	}
	return err
}

func nine(env *command.Env, args cmdline.Args) error {
	_, secrets, err := gameOptions(args, game.NineMax, env.Secrets)
	if err == nil {
		play(env, game.ModeNine, game.NewNine(secrets), args.Has(secretsOption))
	}
	return err
}

func guesser(env *command.Env, _ cmdline.Args) error {
	play(env, game.ModeGuesser, &game.Guesser{}, false)
	return nil
}

func adventure(env *command.Env, _ cmdline.Args) error {
	play(env, game.ModeAdventure, &game.Adventure{}, true)
	return nil
}

func sequences(env *command.Env, _ cmdline.Args) error {
	env.Term.Print(game.Sequences())
	return nil
}

func checkOptions(highest int) func(cmdline.Args) error {
	return func(args cmdline.Args) error {
		_, _, err := gameOptions(args, highest, nil)
		return err
	}
}

// gameOptions returns a game's maximum and secrets: the usual ones, or those given.
func gameOptions(args cmdline.Args, highest int, usual game.Secrets) (int, game.Secrets, error) {
	if err := args.Number(maxOption, &highest); err != nil || highest < 1 {
		return 0, nil, cmdline.Errorf("--max takes a whole number from 1 to 2,147,483,647.")
	}
	if !args.Has(secretsOption) {
		return highest, usual, nil
	}
	invalid := cmdline.Errorf("--secrets takes whole numbers from 1 to %d, with commas between.", highest)
	var secrets []int
	for word := range strings.FieldsSeq(strings.ReplaceAll(game.Fold(args.Value(secretsOption)), ",", " ")) {
		secret, ok := game.ParseNumber(word)
		if !ok || secret < 1 || secret > highest {
			return 0, nil, invalid
		}
		secrets = append(secrets, secret)
	}
	if secrets == nil {
		return 0, nil, invalid
	}
	return highest, game.Replay(secrets), nil
}

// twist plays one practice game with a fresh twist, and reviews it.
func twist(env *command.Env, args cmdline.Args) error {
	draw := env.Secrets.Draw
	kind := game.TwistKind(game.Fold(args.Text()))
	if kind == "" {
		kind = game.DrawKind(draw, "")
	}
	puzzle := game.DrawPuzzle(draw, kind)
	gamesBefore := env.Games
	play(env, game.ModeTwist, game.NewTwisted(game.ModeTwist, puzzle.NewHunt(puzzle.DrawSecret(draw))), true)
	if env.Games > gamesBefore && env.Term.Ending() == nil {
		env.Term.Println("")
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
