// Package scoreboard turns a tournament's state into the tables and results that
// screens show. They hold names, and no secret of a round that is still open.
package scoreboard

import (
	"maps"
	"slices"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
)

// Names gives the name under which a player is shown.
type Names func(tournament.PlayerID) string

// A Table is the standings after some rounds. Readers share it, and must not change it.
type Table struct {
	// Rows are best first. Before round 1 that is the order of arrival.
	Rows []Row
	// Round is the last of the rounds, and Counted is how many are not void.
	Round, Counted int
	// Void is set if the last of the rounds counts for nothing.
	Void bool

	// These describe the last of the rounds, once it is over.
	Puzzle   game.Puzzle
	Winners  []Row
	Openings []Opening   // in rising order
	Free     []game.Span // the openings that waste nothing

	// Open is set in a table from Live while a round is open, and Waiting names
	// those whom that round waits for.
	Open    bool
	Waiting []string
	// Luckiest needed Luck guesses fewer than their choices deserved. It is empty
	// before the end, and if nobody was lucky.
	Luckiest string
	Luck     float64

	rowOfSeat map[int]int
}

// A Row is one player's standing.
type Row struct {
	tournament.ExportedStanding
	// Move is the places gained in the table's last round, RoundScore the score
	// in it, and Found whether the secret was.
	Move       int     `json:"-"`
	RoundScore float64 `json:"-"`
	Found      bool    `json:"-"`
	// Dropped is the round that is left out of the score, or 0.
	Dropped      int     `json:"-"`
	DroppedScore float64 `json:"-"`
	// These describe the open round, in a table from Live. A player who is neither
	// done nor awaited is away.
	Guesses int  `json:"-"`
	Done    bool `json:"-"`
	Awaited bool `json:"-"`
}

// An Opening is a first guess, and how many players made it.
type Opening struct {
	Guess, Count int
	Free         bool
}

// After returns the standings on rounds 1 to upTo. A round under way counts as it
// stands: at the worst score until it is finished.
func After(s *tournament.State, upTo int, name Names) *Table {
	standings := s.Standings(upTo)
	t := &Table{Round: upTo, Rows: make([]Row, len(standings)), rowOfSeat: make(map[int]int, len(standings))}
	for i, standing := range standings {
		play := standing.Seat.Play(upTo)
		t.Rows[i] = Row{
			ExportedStanding: standing.Export(name(standing.Seat.Player)),
			RoundScore:       s.Score(play).Guesses(), Found: play.Found(), Dropped: standing.Dropped,
		}
		if standing.Dropped > 0 {
			t.Rows[i].DroppedScore = s.Score(standing.Seat.Play(standing.Dropped)).Guesses()
		}
		t.rowOfSeat[standing.Seat.Number] = i
	}
	for _, round := range s.Rounds[:upTo] {
		t.Void = round.Void
		if !round.Void {
			t.Counted++
		}
	}
	if upTo > 1 {
		for _, before := range s.Standings(upTo - 1) {
			i := t.rowOfSeat[before.Seat.Number]
			t.Rows[i].Move = before.Rank - standings[i].Rank
		}
	}
	if upTo > 0 && upTo <= s.Closed() {
		t.describeRound(s)
	}
	if luckiest, ok := tournament.Luckiest(standings); ok && s.Phase == tournament.Finished {
		t.Luckiest, t.Luck = name(luckiest.Seat.Player), luckiest.Luck.Guesses()
	}
	return t
}

func (t *Table) describeRound(s *tournament.State) {
	t.Puzzle = s.Rounds[t.Round-1].Puzzle
	t.Free = t.Puzzle.FreeOpenings()
	counts := map[int]int{}
	for _, seat := range s.Seats {
		if play := seat.Play(t.Round); play != nil && !seat.Kicked {
			counts[play.Opening()]++
		}
	}
	for _, guess := range slices.Sorted(maps.Keys(counts)) {
		free := slices.ContainsFunc(t.Free, func(span game.Span) bool { return span.Holds(guess) })
		t.Openings = append(t.Openings, Opening{guess, counts[guess], free})
	}
	if !t.Void {
		for _, seat := range s.Winners(t.Round) {
			t.Winners = append(t.Winners, *t.Row(seat.Number))
		}
	}
}

// Live adds the progress of the open round, if any, to the table of the rounds
// before it. Counting that round would send all who are still guessing to the bottom.
func Live(s *tournament.State, closed *Table) *Table {
	if s.Phase != tournament.Playing {
		return closed
	}
	t := *closed
	t.Open, t.Rows = true, slices.Clone(closed.Rows)
	for i := range t.Rows {
		row := &t.Rows[i]
		seat := s.Seats[row.Seat-1]
		play := seat.Play(s.Round())
		row.Guesses, row.Done, row.Awaited = play.Turns(), play.Done(), s.WaitsFor(seat)
		if row.Awaited {
			t.Waiting = append(t.Waiting, row.Name)
		}
	}
	return &t
}

// Row returns the row of a seat, or nil if it has none.
func (t *Table) Row(seat int) *Row {
	if i, ok := t.rowOfSeat[seat]; ok {
		return &t.Rows[i]
	}
	return nil
}

// Podium is the first three rows, short of any that is unranked, made no guess,
// or ties with a row for which there is no step.
func (t *Table) Podium() []Row {
	const steps = 3
	for i, row := range t.Rows {
		tiedOut := len(t.Rows) > steps && row.Rank != nil && t.Rows[steps].Rank != nil && *t.Rows[steps].Rank == *row.Rank
		if i == steps || row.Rank == nil || row.MillisPerGuess == nil || tiedOut {
			return t.Rows[:i]
		}
	}
	return t.Rows
}

// A RoundResult is how a player's round went, for that player's eyes only.
type RoundResult struct {
	Hunt  game.Hunt
	Score float64
	// Costliest is the guess that wasted most, or nil if none wasted anything.
	Costliest *game.Move
}

// Result describes a seat's play in a round that has begun.
func Result(s *tournament.State, seat *tournament.Seat, round int) RoundResult {
	result := RoundResult{Hunt: s.Hunt(seat, round), Score: s.Score(seat.Play(round)).Guesses()}
	var most game.Waste
	for _, move := range result.Hunt.Moves() {
		if move.Waste > most {
			result.Costliest, most = &move, move.Waste
		}
	}
	return result
}
