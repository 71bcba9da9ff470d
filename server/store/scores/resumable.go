package scores

import (
	"time"

	"guess.example.org/guess/server/store/query"
)

// A Resumable is a game whose guesses are stored as they are made. Its Outcome is
// empty until it ends, its EndedAt is the time of its last move, and its Turns and
// Waste are not kept.
type Resumable struct {
	Game
	BeganAt int64
}

func (r Reader) resumables(rest string, args ...any) ([]Resumable, error) {
	return query.Collect(r.db, query.New(`SELECT id, owner, day, mode, low, high, twist, secret, guesses, outcome, began_at, moved_at FROM resumable_games `+rest, args...),
		func(g *Resumable) []any {
			return []any{&g.ID, &g.Owner, &g.Day, &g.Mode, &g.Span.Low, &g.Span.High, twistColumn{&g.Twist}, &g.Secret, &g.Guesses, &g.Outcome, &g.BeganAt, &g.EndedAt}
		})
}

// resumable returns one whose ID is empty if there is none.
func (r Reader) resumable(rest string, args ...any) (Resumable, error) {
	found, err := r.resumables(rest+` LIMIT 1`, args...)
	if len(found) == 0 {
		return Resumable{}, err
	}
	return found[0], err
}

// Resumable finds one of an owner's games.
func (r Reader) Resumable(owner int64, id string) (Resumable, error) {
	return r.resumable(`WHERE id = ? AND owner = ?`, id, owner)
}

// LatestResumable finds an owner's daily of a day, or with day 0 their latest other game.
func (r Reader) LatestResumable(owner, day int64) (Resumable, error) {
	return r.resumable(`WHERE owner = ? AND day = ? ORDER BY began_at DESC`, owner, day)
}

// IdleResumables lists unfinished games whose last move was before a time, but for today's dailies.
func (r Reader) IdleResumables(before time.Time, today int64) ([]Resumable, error) {
	return r.resumables(`WHERE outcome = '' AND began_at <= ? AND moved_at <= ? AND day < ? LIMIT ?`, before.UnixMilli(), before.UnixMilli(), today, query.Piece)
}

// Streak counts the days in a row on which an owner has won the daily, up to today or yesterday.
func (r Reader) Streak(owner, today int64) (streak int, err error) {
	var day int64
	next := today
	err = r.db.While(query.New(`SELECT day FROM resumable_games WHERE owner = ? AND day > 0 AND outcome = 'won' ORDER BY day DESC`, owner), func() bool {
		if day != next && (streak > 0 || day != today-1) {
			return false
		}
		streak, next = streak+1, day-1
		return true
	}, &day)
	return streak, err
}

// AddResumable stores a game that has no guess yet.
func (w Writer) AddResumable(g Resumable) error {
	return w.db.Script(query.New(`INSERT INTO resumable_games VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '', ?, ?)`,
		g.ID, g.Owner, g.Day, string(g.Mode), int64(g.Span.Low), int64(g.Span.High), twistColumn{&g.Twist}, int64(g.Secret), g.BeganAt, g.BeganAt))
}

// DeleteFinished deletes an owner's resumable games that have ended, but for dailies.
func (w Writer) DeleteFinished(owner int64) error {
	return w.db.Script(query.New(`DELETE FROM resumable_games WHERE owner = ? AND day = 0 AND outcome <> ''`, owner))
}

// UpdateResumable stores a game's next state. It reports false if the game is no longer as it was.
func (w Writer) UpdateResumable(was Resumable, next Game) (bool, error) {
	return w.db.Change(query.New(`UPDATE resumable_games SET secret = ?, guesses = ?, outcome = ?, moved_at = ?
		WHERE id = ? AND owner = ? AND guesses = ? AND outcome = ''`,
		int64(next.Secret), next.Guesses.String(), string(next.Outcome), next.EndedAt, was.ID, was.Owner, was.Guesses.String()))
}

// DeleteResumable deletes a game, unless it has had a move since it was read.
func (w Writer) DeleteResumable(g Resumable) error {
	return w.db.Script(query.New(`DELETE FROM resumable_games WHERE id = ? AND guesses = ?`, g.ID, g.Guesses.String()))
}

// DropDailies ties an owner's dailies to nobody.
func (w Writer) DropDailies(owner int64) error {
	dailies, err := w.read.resumables(`WHERE owner = ? AND day > 0`, owner)
	for _, daily := range dailies {
		if err := w.dropDaily(daily); err != nil {
			return err
		}
	}
	return err
}

func (w Writer) dropDaily(daily Resumable) error {
	if _, err := w.MoveGames([]string{daily.ID}, daily.Owner, Nobody); err != nil {
		return err
	}
	return w.db.Script(query.New(`DELETE FROM resumable_games WHERE id = ?`, daily.ID))
}

// MoveDaily gives a daily to another player, who loses any that they have for its day.
func (w Writer) MoveDaily(id string, from, to int64) error {
	daily, err := w.read.Resumable(from, id)
	if err != nil || daily.ID == "" {
		return err
	}
	later, err := w.read.LatestResumable(to, daily.Day)
	if err == nil && later.ID != "" {
		err = w.dropDaily(later)
	}
	if err != nil {
		return err
	}
	return w.db.Script(query.New(`UPDATE resumable_games SET owner = ? WHERE id = ?`, to, id))
}

// mergeResumables is part of MergeScores. Of two dailies for one day, the earlier
// counts, unless it has no guess.
func (w Writer) mergeResumables(source, target int64) error {
	if target == Nobody {
		return w.db.Script(query.New(`DELETE FROM resumable_games WHERE owner = ?`, source))
	}
	later, err := w.read.resumables(`AS this WHERE owner IN (?, ?) AND day > 0 AND EXISTS (SELECT 1 FROM resumable_games AS other
		WHERE other.owner IN (?, ?) AND other.day = this.day AND
		(other.guesses = '', other.began_at, other.id) < (this.guesses = '', this.began_at, this.id))`, source, target, source, target)
	if err != nil {
		return err
	}
	for _, daily := range later {
		if err := w.dropDaily(daily); err != nil {
			return err
		}
	}
	return w.db.Script(query.New(`UPDATE resumable_games SET owner = ? WHERE owner = ?`, target, source))
}
