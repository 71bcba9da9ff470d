package session

import (
	"fmt"
	"slices"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/store"
)

const errNoGames hub.Refusal = "You have not played a game yet."

// A gameRecord is a game in JSON and CSV. Waste includes any charge for leaving.
type gameRecord struct {
	ID      string    `json:"id,omitempty"`
	Time    time.Time `json:"time"`
	Name    *string   `json:"name"`
	Mode    game.Mode `json:"mode"`
	Outcome string    `json:"outcome"`
	Charged bool      `json:"charged"`
	game.Span
	Secret  *int    `json:"secret"`
	Guesses int     `json:"guesses"`
	Waste   float64 `json:"waste"`
	Numbers []int   `json:"numbers"`
}

func recordOf(g store.Game) gameRecord {
	record := gameRecord{
		ID: g.ID, Time: time.UnixMilli(g.EndedAt).UTC(), Mode: g.Mode, Outcome: outcome(g), Charged: g.Outcome == store.Left,
		Span: g.Span, Guesses: len(g.Guesses), Waste: float64(g.Waste) / 1e6, Numbers: g.Guesses,
	}
	if g.OwnerName != "" {
		record.Name = &g.OwnerName
	}
	// Where the computer guesses, it learns the number only by finding it.
	if g.Outcome == store.Won || (g.Mode != game.ModeGuesser && g.Mode != game.ModeAdventure) {
		record.Secret = &g.Secret
	}
	return record
}

func (s *session) history(a arguments) error {
	const latest = 20
	if a.has("json") || a.has("csv") {
		return s.printGames(s.visitor.History(), a.has("csv"))
	}
	games, err := s.visitor.LatestGames(latest + 1)
	if err != nil {
		return err
	}
	if len(games) == 0 {
		s.con.Print(string(errNoGames) + "\n")
		return nil
	}
	t := newTable("lllrr", "when", "mode", "outcome", "guesses", "waste")
	for _, g := range slices.Backward(games[:min(len(games), latest)]) {
		t.add(time.UnixMilli(g.EndedAt).Format("2006-01-02 15:04"), string(g.Mode), outcome(g), whole(len(g.Guesses)), millionths(g.Waste))
	}
	s.con.Print(s.render(t))
	if len(games) > latest {
		s.con.Print(fmt.Sprintf("These are your last %d games. For all of them, type: history --csv\n", latest))
	}
	return nil
}

// printGames streams games as a JSON array or as CSV, in flat memory.
func (s *session) printGames(games hub.Games, asCSV bool) error {
	if asCSV {
		return s.printGamesCSV(games)
	}
	separator := "["
	for g, err := range games {
		if err != nil {
			return err
		}
		s.con.Print(separator)
		if err := printJSON(s.con, recordOf(g)); err != nil {
			return err
		}
		separator = ","
	}
	if separator == "[" {
		s.con.Print("[")
	}
	s.con.Print("]\n")
	return nil
}

func (s *session) printGamesCSV(games hub.Games) error {
	sheet := newSheet(s.con, "id", "time", "name", "mode", "outcome", "charged", "low", "high", "secret", "guesses", "waste", "numbers")
	for g, err := range games {
		if err != nil {
			return err
		}
		r := recordOf(g)
		err := sheet.add(r.ID, r.Time.Format(time.RFC3339), g.OwnerName, string(r.Mode), r.Outcome, fmt.Sprint(r.Charged),
			whole(r.Low), whole(r.High), either(r.Secret, whole, ""), whole(r.Guesses), exact(r.Waste), g.Guesses.String())
		if err != nil {
			return err
		}
	}
	return sheet.close()
}

type reviewedMove struct {
	Guess int       `json:"guess"`
	Hint  game.Hint `json:"hint"`
	Left  game.Span `json:"left"`
	Waste float64   `json:"waste"`
	Free  game.Span `json:"free"`
}

func (s *session) review(a arguments) error {
	last, err := s.lastGame()
	if err != nil {
		return err
	}
	review := struct {
		gameRecord
		Moves []reviewedMove `json:"moves"`
	}{gameRecord: recordOf(last)}
	result := last.Result()
	for _, move := range result.Moves() {
		review.Moves = append(review.Moves, reviewedMove{move.Guess, move.Hint, move.Left, move.Waste.Guesses(), move.Left.Free()})
	}
	if a.has("json") {
		return printJSON(s.con, review)
	}
	t := newTable("rllrl", "guess", "hint", "what was left", "waste", "would have been free")
	for _, move := range review.Moves {
		t.add(whole(move.Guess), string(move.Hint), spanText(move.Left), twoPlaces(move.Waste), spanText(move.Free))
	}
	s.con.Print(s.bold(fmt.Sprintf("Your last game: %s, %s after %s", last.Mode, review.Outcome, count(review.Guesses, "guess"))) + "\n\n" + s.render(t))
	s.con.Print("\nWaste: " + twoPlaces(review.Waste))
	if review.Charged {
		s.con.Print(", with 1 for leaving")
	}
	s.con.Print(".\nPerfect play wastes 0, and averages " + twoPlaces(last.Span.Par().Guesses()) + " guesses.\n")
	return nil
}

func (s *session) lastGame() (store.Game, error) {
	if s.last != nil {
		last := *s.last
		last.OwnerName = s.visitor.Name()
		return last, nil
	}
	games, err := s.visitor.LatestGames(1)
	if err != nil {
		return store.Game{}, err
	}
	if len(games) == 0 {
		return store.Game{}, errNoGames
	}
	return games[0], nil
}

func spanText(span game.Span) string {
	if span.Size() == 1 {
		return whole(span.Low)
	}
	return whole(span.Low) + " to " + whole(span.High)
}
