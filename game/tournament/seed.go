package tournament

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"guess.example.org/guess/game"
)

// A Seed is the random text that every puzzle and secret of a room derives from.
type Seed string

// Hash is shown before the start, and binds the server to the seed.
func (s Seed) Hash() string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// Puzzle is the range and twist of a round. Only the first round has the classic
// range, so that no list of guesses can be learnt.
func (s Seed) Puzzle(round int, twists Twists) game.Puzzle {
	switch {
	case round == 1:
		return game.Puzzle{Span: game.Span{Low: 1, High: game.ClassicMax}}
	case twists != Mixed:
		return game.Puzzle{Span: game.DrawRange(s.draw(round), game.ClassicMax)}
	}
	var kind game.TwistKind
	for r := 2; r <= round; r++ {
		kind = game.DrawKind(s.draw(r), kind)
	}
	return game.DrawPuzzle(s.draw(round), kind)
}

// Secret is the number that a seat looks for in a round, which has the given puzzle.
func (s Seed) Secret(puzzle game.Puzzle, round, seat int) int {
	return puzzle.DrawSecret(game.KeyedDraw(string(s), fmt.Sprintf("%d %d", round, seat)))
}

func (s Seed) draw(round int) game.Draw { return game.KeyedDraw(string(s), strconv.Itoa(round)) }
