package scores

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/query"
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
	Twist     *game.Twist
	Secret    int
	Guesses   Guesses
	// Contradicted is set if the computer guessed, and the answers left no number.
	Contradicted bool
	// Turns and Waste (in millionths) include the charge for leaving.
	Turns   int
	Waste   int64
	EndedAt int64
	// Day is set for a daily, which counts for the day on which it began. The store does not read it back.
	Day int64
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
		Span: result.Span, Twist: result.Twist, Secret: result.Secret, Guesses: result.Guesses, Contradicted: result.Contradicted,
		Turns: turns, Waste: waste.Millionths(), EndedAt: now.UnixMilli(),
	}
}

// Result plays the game again from its guesses.
func (g Game) Result() game.Result {
	hunt := game.Puzzle{Span: g.Span, Twist: g.Twist}.NewHunt(g.Secret, g.Guesses...)
	return game.Result{Mode: g.Mode, Hunt: hunt, Contradicted: g.Contradicted}
}

// A twistColumn holds a twist as JSON, or is empty.
type twistColumn struct{ twist **game.Twist }

// Value implements driver.Valuer.
func (c twistColumn) Value() (driver.Value, error) {
	if *c.twist == nil {
		return "", nil
	}
	text, err := json.Marshal(*c.twist)
	return string(text), err
}

// Scan implements sql.Scanner.
func (c twistColumn) Scan(stored any) error {
	*c.twist = nil
	if text, _ := stored.(string); text != "" {
		return json.Unmarshal([]byte(text), c.twist)
	}
	return nil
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
func (w Writer) AddGames(games []Game) error {
	var seq int64
	if err := w.db.Row(query.New(`SELECT COALESCE(MAX(seq), 0) FROM games`), &seq); err != nil {
		return err
	}
	args := make([]any, 0, 16*len(games))
	for _, g := range games {
		seq++
		args = append(args, seq, g.ID, g.Owner, g.Owner, string(g.Mode), string(g.Outcome),
			int64(g.Span.Low), int64(g.Span.High), int64(g.Secret), g.Guesses.String(),
			int64(g.Turns), g.Waste, cmp.Or(g.Day, Day.Slot(time.UnixMilli(g.EndedAt))), g.EndedAt, twistColumn{&g.Twist}, query.Bit(g.Contradicted))
	}
	return w.db.Insert(`INSERT INTO games`, `(?, ?, `+CurrentID+`, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, `ON CONFLICT (id) DO NOTHING`, args)
}

// games reads up to the game with which they have mostGuesses between them.
func (r Reader) games(mostGuesses int, rest string, args ...any) (games []Game, err error) {
	var g Game
	err = r.db.While(query.New(`SELECT seq, games.id, COALESCE(target, owner), COALESCE(name, ''), mode, outcome, low, high, secret, guesses, turns, waste, ended_at, twist, contradicted
		FROM games LEFT JOIN pending_merges ON source = owner LEFT JOIN players ON players.id = COALESCE(target, owner) `+rest, args...),
		func() bool {
			games, mostGuesses = append(games, g), mostGuesses-len(g.Guesses)
			return mostGuesses > 0
		},
		&g.Seq, &g.ID, &g.Owner, &g.OwnerName, &g.Mode, &g.Outcome, &g.Span.Low, &g.Span.High, &g.Secret, &g.Guesses, &g.Turns, &g.Waste, &g.EndedAt,
		twistColumn{&g.Twist}, &g.Contradicted)
	return games, err
}

// Games are read in pages, so that a slow reader holds no connection and little memory.
const (
	pageGames   = 500
	pageGuesses = 20_000
)

// GamesAfter returns the next page of all games.
func (r Reader) GamesAfter(seq int64) ([]Game, error) {
	return r.games(pageGuesses, `WHERE seq > ? ORDER BY seq LIMIT `+strconv.Itoa(pageGames), seq)
}

// GamesOfAfter returns the next page of an owner's games.
func (r Reader) GamesOfAfter(owner, seq int64) ([]Game, error) {
	return r.gamesOf(owner, seq, `ASC`, pageGames, pageGuesses)
}

// LatestGames returns an owner's last games, newest first.
func (r Reader) LatestGames(owner int64, count int) ([]Game, error) {
	return r.gamesOf(owner, 0, `DESC`, count, count*game.MaxGuesses)
}

// gamesOf takes the first games under each of the owner's ids, so that no more
// than those have to be sorted.
func (r Reader) gamesOf(owner, after int64, direction string, count, mostGuesses int) ([]Game, error) {
	ids, err := r.ownerIDs(owner)
	if err != nil {
		return nil, err
	}
	var parts []string
	var args []any
	for _, id := range ids {
		part := seqsOf(id, after, math.MaxInt64, direction, count)
		parts, args = append(parts, `SELECT seq FROM (`+part.Text+`) AS part`), append(args, part.Args...)
	}
	return r.games(mostGuesses, `WHERE seq IN (`+strings.Join(parts, ` UNION ALL `)+`) ORDER BY seq `+direction+` LIMIT `+strconv.Itoa(count), args...)
}

// seqsOf selects the first games that are stored under an owner between two seqs.
// Comparing pairs keeps PostgreSQL to the owners' index, even if one has most games.
func seqsOf(owner, after, before int64, direction string, count int) query.Statement {
	return query.New(fmt.Sprintf(`SELECT seq FROM games WHERE (owner, seq) > (?, ?) AND (owner, seq) < (?, ?) ORDER BY owner %s, seq %[1]s LIMIT %d`, direction, count),
		owner, after, owner, before)
}
