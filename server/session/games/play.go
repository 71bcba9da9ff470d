package games

import (
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

// play runs a dialogue to its end. Each result is stored before its text is shown.
func play(env *command.Env, mode game.Mode, dialogue game.Dialogue, practice bool) {
	env.Visitor.SetActivity(string(mode))
	defer env.Visitor.SetActivity("lobby")
	began, between, guesses := time.Now(), false, 0
	for step := dialogue.Start(); ; step = answer(env, dialogue, step) {
		if between {
			began = time.Now()
		}
		between = step.Result != nil
		if between {
			record(env, *step.Result, practice, time.Since(began))
			guesses = 0
		} else if step.Hint != "" {
			guesses++
		}
		env.Visitor.SetGuesses(guesses)
		if env.Term.Ending() == nil || !step.Done {
			env.Term.Print(step.Text)
		}
		if step.Done {
			env.Term.EndLine()
			return
		}
	}
}

// answer gives the dialogue the next word: left over from a line, or from a new one.
func answer(env *command.Env, dialogue game.Dialogue, asked game.Step) game.Step {
	env.Term.PromptFor(console.Prompt{Text: asked.Prompt.Text}, asked.Prompt.Numeric)
	line, err := asked.Rest, env.Term.Context().Err()
	if line == "" {
		line, err = env.Term.ReadLine(console.Wake{})
	}
	if err != nil || terminal.IsQuit(line) {
		return dialogue.Leave()
	}
	env.Term.Pace()
	step := dialogue.Answer(line)
	if step.Done && step.Result == nil && !asked.Prompt.Numeric {
		env.EndedSeries, _ = game.NextWord(line)
	}
	return step
}

func record(env *command.Env, result game.Result, practice bool, took time.Duration) {
	ending := env.Term.Ending()
	cut := ending != nil && ending.Imposed
	env.LastGame = new(scores.NewGame("", store.Nobody, result, cut, time.Now()))
	env.Games++
	env.GameIsNew = !practice
	if !practice {
		tellAside(env, env.Visitor.Record(result, cut))
	}
	env.Visitor.LogGame(*env.LastGame, practice, took)
}

// tellAside keeps a refusal out of a dialogue whose every byte is fixed: it goes
// to stderr, or else waits for the lobby.
func tellAside(env *command.Env, refusal error) {
	switch {
	case refusal == nil:
	case env.Term.HasStderr():
		env.Term.Error(refusal.Error())
	default:
		env.Term.Post(refusal.Error())
	}
}
