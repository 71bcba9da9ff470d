package tournament

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"guess.example.org/guess/game"
)

// computeDigest covers all that the standings follow from. The room sees it at the end,
// so nobody can later pass off another export that is consistent in itself.
// Names stay out of it, since they may change.
func (s *State) computeDigest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "room %s %s %d\n", s.Seed, s.Settings.Scoring, len(s.Seats))
	if !s.Settings.firstRules() {
		fmt.Fprintf(hash, "twists %s\n", s.Settings.Twists)
	}
	for _, a := range s.Actions {
		fmt.Fprintf(hash, "%s %d %d %d %t\n", a.Kind, s.seatNumber(a.By), s.seatNumber(a.Player), a.Number, a.CutShort)
	}
	var line []byte
	for i, round := range s.Rounds {
		fmt.Fprintf(hash, "round %d %d\n", i+1, round.Length.Milliseconds())
		if !s.Settings.firstRules() {
			t := cmp.Or(round.Twist, &game.Twist{Kind: "none"})
			fmt.Fprintf(hash, "puzzle %d %d %s %d %d %d %d %d\n", round.Span.Low, round.Span.High, t.Kind, t.Lives, t.Toll, t.Low, t.High, t.Times)
		}
		for _, seat := range s.Seats {
			play := seat.Play(i + 1)
			for turn := range play.Turns() {
				guess := play.guesses[turn]
				line = append(strconv.AppendInt(line[:0], int64(seat.Number), 10), ' ')
				line = append(strconv.AppendInt(line, int64(guess.number), 10), ' ')
				line = append(strconv.AppendInt(line, int64(guess.millis), 10), '\n')
				hash.Write(line)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// DigestOfNames covers the names as they stand in the export. Format 1 has none.
func (e Export) DigestOfNames() string {
	if e.Format == 1 {
		return ""
	}
	hash := sha256.New()
	add := func(name string) { fmt.Fprintf(hash, "%d %s\n", len(name), name) }
	add(e.Host)
	for _, player := range e.Players {
		add(player.Name)
	}
	for _, action := range e.Actions {
		add(action.By)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
