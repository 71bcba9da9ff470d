package games_test

import (
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/results"
	. "guess.example.org/guess/server/servertest"
)

func TestWhatIsRecorded(t *testing.T) {
	t.Parallel()
	node := Start(t)
	ada := NewLogin(t, "ada")
	for command, input := range map[string]string{
		"classic --secrets 5": "5", "classic --max 1": "1", "nine --secrets 5": "5", "adventure": "9 c", "nine": "-1", // none of these
		"classic": "-5 0", "classic --max 100": "-5\n\x03", "guesser": "Ada\nh c",
	} {
		node.Run(t, ada, command, input)
	}
	dropped := node.SSHLobby(t, ada)
	dropped.Send("nine\n0")
	dropped.Expect("larger")
	Contains(t, node.Output(t, Login{}, "who"), "ada    nine")
	dropped.Close()

	var modes map[game.Mode]results.ModeStats
	Eventually(t, "the dropped game is stored", func() bool {
		modes = Decode[results.Stats](t, node.Output(t, ada, "stats --json")).Modes
		return modes[game.ModeNine].Abandoned == 1
	})
	classic, guesser := modes[game.ModeClassic], modes[game.ModeGuesser]
	if classic.Games != 0 || classic.Abandoned != 2 || *classic.WastePerGame != 2.5 || guesser.Guesses != 2 || modes[game.ModeNine].Games != 0 {
		t.Errorf("got %+v", modes)
	}
	Contains(t, node.Output(t, ada, "history --csv"), ",'-5 0\n") // which a spreadsheet would compute
}
