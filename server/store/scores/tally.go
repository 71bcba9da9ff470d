package scores

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"guess.example.org/guess/server/store/query"
)

// lastTallied is the seq of the last game that the totals include.
const lastTallied = `(SELECT value FROM counters WHERE name = 'tallied')`

// TallyRange returns the Seq of the last game that the totals include, and of the last of all.
func (r Reader) TallyRange() (tallied, last int64, err error) {
	err = r.db.Row(query.New(`SELECT `+lastTallied+`, COALESCE(MAX(seq), 0) FROM games`), &tallied, &last)
	return tallied, last, err
}

// TallyPiece adds the next games to the totals, and returns how far it came on the
// way to the game at goal.
func (w Writer) TallyPiece(goal int64) (reached int64, err error) {
	tallied, last, err := w.read.TallyRange()
	if err != nil || tallied >= min(goal, last) {
		return goal, err
	}
	// Reading a game costs far less than changing a row of totals.
	reached = min(last, tallied+4*query.Piece)
	gained := sums{}
	err = w.eachGame(query.New(`seq > ? AND seq <= ? ORDER BY seq`, tallied, reached), func(g gameTotals) bool {
		gained.add(totalsKey{Everyone, bucketCut, g.mode, g.bucket}, g.Totals)
		gained.credit(g.owner, g)
		if len(gained) >= query.Piece {
			reached = g.seq
		}
		return g.seq < reached
	})
	if err != nil {
		return 0, err
	}
	if err := w.addSums(gained); err != nil {
		return 0, err
	}
	return reached, w.db.Script(tallyMembers(tallied, reached), query.New(`UPDATE counters SET value = ? WHERE name = 'tallied'`, reached))
}

// TouchTotals has the nodes' boards read a player's rows again.
func (w Writer) TouchTotals(player int64) error {
	version, err := w.db.Increment("version")
	if err != nil {
		return err
	}
	return w.db.Script(query.New(`UPDATE totals SET version = ? WHERE owner = ?`, version, player))
}

// gameTotals are what one game adds to totals.
type gameTotals struct {
	// owner is whose totals count it. That is no player as long as a guest owns the row.
	owner            int64
	seq, day, bucket int64
	tallied          bool
	mode             string
	Totals
}

// eachGame visits the rows of game_totals that meet a condition, until visit returns false.
func (w Writer) eachGame(where query.Statement, visit func(gameTotals) bool) error {
	var g gameTotals
	return w.db.While(query.New(`SELECT CASE WHEN owner > 0 THEN `+currentOwner+` ELSE 0 END, seq, seq <= `+lastTallied+`, day, bucket, mode, `+totalsColumns+`
		FROM game_totals WHERE `+where.Text, where.Args...),
		func() bool { return visit(g) }, g.fields(&g.owner, &g.seq, &g.tallied, &g.day, &g.bucket, &g.mode)...)
}

// keys names a player's rows of totals that count the game.
func (g gameTotals) keys(player int64) [4]totalsKey {
	in := func(p Period) totalsKey { return totalsKey{player, string(p), g.mode, p.slotOfDay(g.day)} }
	return [...]totalsKey{{player, bucketCut, g.mode, g.bucket}, in(AllTime), in(Week), in(Day)}
}

const bucketCut = "bucket"

type totalsKey struct {
	owner     int64
	cut, mode string
	slot      int64
}

// sums are what is to be added to rows of totals.
type sums map[totalsKey]Totals

func (s sums) add(key totalsKey, t Totals) { s[key] = s[key].Plus(t) }

// credit counts a game for an owner. Only players have totals.
func (s sums) credit(owner int64, g gameTotals) {
	if owner <= Nobody {
		return
	}
	for _, key := range g.keys(owner) {
		s.add(key, g.Totals)
	}
}

func (w Writer) addSums(s sums) error {
	if len(s) == 0 {
		return nil
	}
	version, err := w.db.Increment("version")
	if err != nil {
		return err
	}
	args := make([]any, 0, 12*len(s))
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b totalsKey) int { return cmp.Compare(a.owner, b.owner) }) {
		t := s[key]
		args = append(args, key.owner, key.cut, key.mode, key.slot,
			t.Games, t.Guesses, t.MaxGuesses, t.Abandoned, t.ScoredGames, t.ScoredGuesses, t.Waste, version)
	}
	return w.db.Insert(`INSERT INTO totals`, `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, `ON CONFLICT (owner, cut, mode, slot) DO UPDATE SET
		version = excluded.version, `+addedTotals("totals"), args)
}

// addedTotals is the part of an upsert that adds the new totals to a table's row.
func addedTotals(table string) string {
	return strings.ReplaceAll(`
		games = old.games + excluded.games,
		guesses = old.guesses + excluded.guesses,
		max_guesses = CASE WHEN old.max_guesses > excluded.max_guesses THEN old.max_guesses ELSE excluded.max_guesses END,
		abandoned = old.abandoned + excluded.abandoned,
		scored_games = old.scored_games + excluded.scored_games,
		scored_guesses = old.scored_guesses + excluded.scored_guesses,
		waste = old.waste + excluded.waste`, "old", table)
}
