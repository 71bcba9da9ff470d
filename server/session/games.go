package session

import (
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/store"
)

func (s *session) classic(a arguments) error {
	highest, secrets, err := gameOptions(a, game.ClassicMax, s.Secrets)
	if err != nil {
		return err
	}
	s.play(game.ModeClassic, game.NewClassic(highest, secrets), a.has("secrets") || highest != game.ClassicMax)
	return nil
}

func (s *session) nine(a arguments) error {
	_, secrets, err := gameOptions(a, game.NineMax, s.Secrets)
	if err != nil {
		return err
	}
	s.play(game.ModeNine, game.NewNine(secrets), a.has("secrets"))
	return nil
}

func (s *session) guesser(arguments) error {
	s.play(game.ModeGuesser, &game.Guesser{}, false)
	return nil
}

func (s *session) adventure(arguments) error {
	s.play(game.ModeAdventure, &game.Adventure{}, true)
	return nil
}

func (s *session) sequences(arguments) error {
	s.con.Print(game.Sequences())
	return nil
}

// gameOptions returns a game's maximum and secrets: the usual ones, or those given.
func gameOptions(a arguments, highest int, usual game.Secrets) (int, game.Secrets, error) {
	if err := a.number("max", &highest); err != nil || highest < 1 {
		return 0, nil, badUsage("--max takes a whole number from 1 to 2,147,483,647.")
	}
	if !a.has("secrets") {
		return highest, usual, nil
	}
	invalid := badUsage("--secrets takes whole numbers from 1 to %d, with commas between.", highest)
	var secrets []int
	for word := range strings.FieldsSeq(strings.ReplaceAll(game.Fold(a.options["secrets"]), ",", " ")) {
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

// play runs a dialogue to its end. Each result is stored before its text is shown.
func (s *session) play(mode game.Mode, dialogue game.Dialogue, practice bool) {
	s.visitor.SetActivity(string(mode))
	defer s.visitor.SetActivity("lobby")
	began, between := time.Now(), false
	for step := dialogue.Start(); ; step = s.answer(dialogue, step) {
		if between {
			began = time.Now()
		}
		if between = step.Result != nil; between {
			s.record(*step.Result, practice, time.Since(began))
		}
		if s.ending() == nil || !step.Done {
			s.con.Print(step.Text)
		}
		if step.Done {
			s.con.EndLine()
			return
		}
	}
}

// answer gives the dialogue the next word: left over from a line, or from a new one.
func (s *session) answer(dialogue game.Dialogue, asked game.Step) game.Step {
	s.prompt(console.Prompt{Text: asked.Prompt.Text}, asked.Prompt.Numeric)
	line, err := asked.Rest, s.con.Context().Err()
	if line == "" {
		line, err = s.readLine(console.Wake{})
	}
	if err != nil || isQuit(line) {
		return dialogue.Leave()
	}
	s.pace()
	return dialogue.Answer(line)
}

func (s *session) record(result game.Result, practice bool, took time.Duration) {
	ending := s.ending()
	cut := ending != nil && ending.Imposed
	s.last = new(store.NewGame("", store.Nobody, result, cut, time.Now()))
	s.games++
	s.unspoken = !practice
	if !practice {
		s.tellAside(s.visitor.Record(result, cut))
	}
	s.Metrics.Games.WithLabelValues(string(result.Mode), outcome(*s.last)).Inc()
	s.routine().Str("mode", string(result.Mode)).Str("outcome", outcome(*s.last)).Bool("practice", practice).
		Int("guesses", len(result.Guesses)).Dur("duration", took).Msg("game")
}

// tellAside keeps a refusal out of a dialogue whose every byte is fixed: it goes
// to stderr, or else waits for the lobby.
func (s *session) tellAside(refusal error) {
	switch {
	case refusal == nil:
	case s.con.HasStderr():
		s.con.Error(refusal.Error())
	default:
		s.con.Post(refusal.Error())
	}
}

func outcome(g store.Game) string {
	if g.Outcome == store.Won {
		return "won"
	}
	return "abandoned"
}
