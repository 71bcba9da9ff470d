package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"guess.example.org/guess/game"
)

// Nobody owns the games of a forgotten player. Players' ids are above it, and
// those of guests' visits below.
const Nobody int64 = 0

// Outcome is how a game ended.
type Outcome string

// Left and Cut both count as abandoned. Only Left is charged.
const (
	Won  Outcome = "won"
	Left Outcome = "left" // by its player
	Cut  Outcome = "cut"  // by the server
)

// A Game is a stored game.
type Game struct {
	// Seq is its place among all games. The store sets it, and OwnerName.
	Seq int64
	// ID makes storing it twice harmless.
	ID        string
	Owner     int64
	OwnerName string
	Mode      game.Mode
	Outcome   Outcome
	Span      game.Span
	Secret    int
	Guesses   Guesses
	// Turns and Waste (in millionths) include the charge for leaving.
	Turns   int
	Waste   int64
	EndedAt int64
}

// NewGame describes a result for storing. Cut says that the server ended it.
func NewGame(id string, owner int64, result game.Result, cut bool, now time.Time) Game {
	turns, waste := result.Charge()
	outcome := Left
	switch {
	case result.Found:
		outcome = Won
	case cut:
		outcome, turns, waste = Cut, len(result.Guesses), result.Waste
	}
	return Game{
		ID: id, Owner: owner, Mode: result.Mode, Outcome: outcome,
		Span: result.Span, Secret: result.Secret, Guesses: result.Guesses,
		Turns: turns, Waste: waste.Millionths(), EndedAt: now.UnixMilli(),
	}
}

// Result plays the game again from its guesses.
func (g Game) Result() game.Result {
	result := game.Result{Mode: g.Mode, Hunt: game.NewHunt(g.Span, g.Secret)}
	for _, guess := range g.Guesses {
		result.Guess(guess)
	}
	return result
}

// Guesses are stored as numbers with spaces between.
type Guesses []int

func (g Guesses) String() string {
	text := make([]byte, 0, 32)
	for i, guess := range g {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(guess), 10)
	}
	return string(text)
}

// Scan implements sql.Scanner.
func (g *Guesses) Scan(stored any) error {
	text, ok := stored.(string)
	if !ok {
		return fmt.Errorf("guesses are stored as %T", stored)
	}
	*g = make(Guesses, 0, 8)
	for word := range strings.FieldsSeq(text) {
		guess, err := strconv.Atoi(word)
		if err != nil {
			return err
		}
		*g = append(*g, guess)
	}
	return nil
}

// AddGames stores games, passing over those that are stored already.
func (tx Tx) AddGames(games []Game) error {
	var seq int64
	if err := tx.row(step(`SELECT COALESCE(MAX(seq), 0) FROM games`), &seq); err != nil {
		return err
	}
	args := make([]any, 0, 14*len(games))
	for _, g := range games {
		seq++
		args = append(args, seq, g.ID, g.Owner, g.Owner, string(g.Mode), string(g.Outcome),
			int64(g.Span.Low), int64(g.Span.High), int64(g.Secret), g.Guesses.String(),
			int64(g.Turns), g.Waste, Day.Slot(time.UnixMilli(g.EndedAt)), g.EndedAt)
	}
	return tx.insert(`INSERT INTO games`, `(?, ?, `+heirOf+`, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, `ON CONFLICT (id) DO NOTHING`, args)
}

// games reads up to the game with which they have mostGuesses between them.
func (r Reader) games(mostGuesses int, rest string, args ...any) (games []Game, err error) {
	var g Game
	err = r.while(step(`SELECT seq, games.id, owner, COALESCE(name, ''), mode, outcome, low, high, secret, guesses, turns, waste, ended_at
		FROM games LEFT JOIN players ON players.id = owner `+rest, args...),
		func() bool {
			games, mostGuesses = append(games, g), mostGuesses-len(g.Guesses)
			return mostGuesses > 0
		},
		&g.Seq, &g.ID, &g.Owner, &g.OwnerName, &g.Mode, &g.Outcome, &g.Span.Low, &g.Span.High, &g.Secret, &g.Guesses, &g.Turns, &g.Waste, &g.EndedAt)
	return games, err
}

// Games are read in pages, so that a slow reader holds no connection and little memory.
const (
	page        = ` ORDER BY seq LIMIT 500`
	pageGuesses = 20_000
)

// GamesAfter returns the next page of all games.
func (r Reader) GamesAfter(seq int64) ([]Game, error) {
	return r.games(pageGuesses, `WHERE seq > ?`+page, seq)
}

// GamesOfAfter returns the next page of an owner's games.
func (r Reader) GamesOfAfter(owner, seq int64) ([]Game, error) {
	return r.games(pageGuesses, `WHERE owner = ? AND seq > ?`+page, owner, seq)
}

// LatestGames returns an owner's last games, newest first.
func (r Reader) LatestGames(owner int64, count int) ([]Game, error) {
	return r.games(count*game.MaxGuesses, `WHERE owner = ? ORDER BY seq DESC LIMIT ?`, owner, count)
}
