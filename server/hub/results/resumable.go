package results

import (
	"slices"
	"strconv"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
)

// The refusals of a move. Only with ErrNoSuchGame does no game come along.
var (
	ErrNoSuchGame = refusal.New(refusal.Conflict, "That game is no longer there.")
	ErrGameOver   = refusal.New(refusal.Conflict, "That game is over.")
	ErrOutOfTurn  = refusal.New(refusal.Conflict, "That game has gone on elsewhere, so that was not counted.")
)

var random game.Draw = game.Secrets(codes.Draw).Draw

// A Game is one that outlives a connection: a daily, or a game on the pages.
type Game struct {
	ID string
	// Result is the game so far. Its Secret must not be shown until it is Over.
	game.Result
	// Over is also set for a game that was charged as left.
	Over bool
	// Day is the date of a daily, at midnight in UTC.
	Day time.Time

	row scores.Resumable
}

func gameOf(row scores.Resumable) Game {
	return Game{ID: row.ID, Result: row.Result(), Over: row.Outcome != "", Day: date(row.Day), row: row}
}

func date(day int64) time.Time { return time.Unix(day*24*60*60, 0).UTC() }

// Stored describes a game that is over as history has it.
func (g Game) Stored() scores.Game {
	stored := scores.NewGame(g.ID, g.row.Owner, g.Result, false, time.UnixMilli(g.row.EndedAt))
	stored.Day = g.row.Day
	return stored
}

// Duration is the time from the game's start to its last move.
func (g Game) Duration() time.Duration {
	return time.Duration(g.row.EndedAt-g.row.BeganAt) * time.Millisecond
}

// A Daily is how an owner stands with the day's puzzle.
type Daily struct {
	// Day is the date, at midnight in UTC.
	Day time.Time
	// Game is nil until it has been started.
	Game *Game
	// Streak counts the days won in a row, up to today or yesterday.
	Streak int
}

// Resumables are the games whose every move is stored before it is answered.
type Resumables struct{ store *store.Store }

// NewResumables returns the resumable games of a store.
func NewResumables(db *store.Store) Resumables { return Resumables{db} }

func (r Resumables) today() int64 { return scores.Day.Slot(r.store.Now()) }

// Current returns an owner's latest game that is no daily, over or not, or nil.
func (r Resumables) Current(owner int64) (*Game, error) { return r.latest(owner, 0) }

func (r Resumables) latest(owner, day int64) (*Game, error) {
	row, err := r.store.LatestResumable(owner, day)
	if err != nil || row.ID == "" {
		return nil, err
	}
	return new(gameOf(row)), nil
}

// Find returns one of an owner's games.
func (r Resumables) Find(owner int64, id string) (Game, error) {
	row, err := r.store.Resumable(owner, id)
	if err != nil {
		return Game{}, err
	}
	if row.ID == "" {
		return Game{}, ErrNoSuchGame
	}
	return gameOf(row), nil
}

// Daily returns today's daily, or yesterday's while that is still being played.
func (r Resumables) Daily(owner int64) (daily Daily, err error) {
	today := r.today()
	daily.Day = date(today)
	daily.Streak, err = r.store.Streak(owner, today)
	if err != nil {
		return daily, err
	}
	yesterdays, err := r.store.LatestResumable(owner, today-1)
	if err != nil {
		return daily, err
	}
	if yesterdays.Outcome == "" && len(yesterdays.Guesses) > 0 {
		daily.Day, daily.Game = date(today-1), new(gameOf(yesterdays))
		return daily, nil
	}
	daily.Game, err = r.latest(owner, today)
	return daily, err
}

// StartDaily begins an owner's daily, unless they have begun it already.
func (r Resumables) StartDaily(owner int64, id string) (Game, error) {
	key, err := r.store.DailyKey()
	if err != nil {
		return Game{}, err
	}
	today := r.today()
	draw := game.KeyedDraw(strconv.FormatInt(key, 10), strconv.FormatInt(today, 10))
	row := r.newRow(owner, id, game.ModeDaily, game.DrawPuzzle(draw, game.DrawKind(draw, "")))
	row.Day = today
	err = r.store.Write(func(tx store.Tx) error {
		merged, err := tx.Merged(owner)
		if err != nil {
			return err
		}
		if merged { // or the player that it became would get a second try
			return refusal.New(refusal.Conflict, "You have taken a name. Give it again, or log in.")
		}
		begun, err := tx.LatestResumable(owner, today)
		if err != nil || begun.ID != "" {
			row = begun
			return err
		}
		return tx.AddResumable(row)
	})
	return gameOf(row), err
}

// Start begins a game of classic, of the guesser, or with a twist of the given
// kind or of any. The owner's unfinished game, if it is no daily, is charged.
func (r Resumables) Start(owner int64, id string, mode game.Mode, kind game.TwistKind) (Game, error) {
	var puzzle game.Puzzle
	switch {
	case mode == game.ModeClassic:
		puzzle.Span = game.Span{Low: 1, High: game.ClassicMax}
	case mode == game.ModeGuesser:
		puzzle.Span = game.Span{Low: 1, High: game.GuesserMax}
	case mode == game.ModeTwist && kind == "":
		puzzle = game.DrawPuzzle(random, game.DrawKind(random, ""))
	case mode == game.ModeTwist && slices.Contains(game.TwistKinds, kind):
		puzzle = game.DrawPuzzle(random, kind)
	default:
		return Game{}, refusal.New(refusal.Invalid, "There is no such game.")
	}
	row := r.newRow(owner, id, mode, puzzle)
	err := r.store.Write(func(tx store.Tx) error {
		before, err := tx.LatestResumable(owner, 0)
		if err == nil && before.ID != "" && before.Outcome == "" {
			err = charge(tx, before)
		}
		if err == nil {
			err = tx.DeleteFinished(owner)
		}
		if err != nil {
			return err
		}
		return tx.AddResumable(row)
	})
	return gameOf(row), err
}

func (r Resumables) newRow(owner int64, id string, mode game.Mode, puzzle game.Puzzle) scores.Resumable {
	now := r.store.Now().UnixMilli()
	secret := puzzle.DrawSecret(random)
	return scores.Resumable{
		Game:    scores.Game{ID: id, Owner: owner, Mode: mode, Span: puzzle.Span, Twist: puzzle.Twist, Secret: secret, EndedAt: now},
		BeganAt: now,
	}
}

// A Move is a player's part of the turn-th guess: the number, or where the computer guesses, the hint.
type Move struct {
	Turn   int
	Number int
	Hint   game.Hint
}

// Move makes a move, and returns the game as it stands then, also along with a
// refusal. A move that was made already is not counted again, and is no error.
func (r Resumables) Move(owner int64, id string, move Move) (g Game, counted bool, err error) {
	for !counted {
		g, err = r.Find(owner, id)
		switch {
		case err != nil || g.has(move):
			return g, false, err
		case g.Over:
			return g, false, ErrGameOver
		case move.Turn != len(g.Guesses)+1:
			return g, false, ErrOutOfTurn
		}
		next, err := g.after(move, r.store.Now())
		if err != nil {
			return g, false, err
		}
		err = r.store.Write(func(tx store.Tx) (err error) {
			counted, err = update(tx, g.row, next)
			return err
		})
		if err != nil {
			return g, false, err
		}
		g = next
	}
	return g, true, nil
}

func (g Game) has(move Move) bool {
	if move.Turn < 1 || move.Turn > len(g.Guesses) {
		return false
	}
	guess := g.Guesses[move.Turn-1]
	if g.Mode.Info().ComputerGuesses {
		return g.Hint(guess) == move.Hint
	}
	return guess == move.Number
}

func (g Game) after(move Move, now time.Time) (Game, error) {
	g.Guesses = slices.Clone(g.Guesses)
	computer := g.Mode.Info().ComputerGuesses
	switch {
	case computer != (move.Hint != ""):
		return g, refusal.New(refusal.Invalid, "That is no move in this game.")
	case computer:
		search := game.Search(g.Result)
		search.Answer(move.Hint)
		if search.Contradicted {
			return g, refusal.Error{Code: refusal.Invalid, Text: search.Contradiction(move.Hint)}
		}
		g.Result = game.Result(search)
	default:
		g.Guess(move.Number)
	}
	g.Over, g.row.EndedAt = g.Hunt.Over(), now.UnixMilli()
	return g, nil
}

// update stores a game's next state, and adds it to the owner's games if that ends it.
func update(tx store.Tx, was scores.Resumable, next Game) (bool, error) {
	stored := next.Stored()
	if !next.Over {
		stored.Outcome = ""
	}
	updated, err := tx.UpdateResumable(was, stored)
	if !updated || !next.Over || !next.Mode.Info().HasTotals {
		return updated, err
	}
	return true, tx.AddGames([]scores.Game{stored})
}

// charge ends a game as left. One without a guess was no game yet.
func charge(tx store.Tx, row scores.Resumable) error {
	if len(row.Guesses) == 0 || !row.Mode.Info().HasTotals {
		return tx.DeleteResumable(row)
	}
	left := gameOf(row)
	left.Over = true
	_, err := update(tx, row, left)
	return err
}

// Expire charges the games that have been idle for a time. A daily lasts its day out.
func (r Resumables) Expire(idle time.Duration) error {
	for {
		rows, err := r.store.IdleResumables(r.store.Now().Add(-idle), r.today())
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := r.store.Write(func(tx store.Tx) error { return charge(tx, row) }); err != nil {
				return err
			}
		}
		if len(rows) < store.Piece {
			return nil
		}
	}
}
