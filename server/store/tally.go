package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// lastTallied is the seq of the last game that the totals include.
const lastTallied = `(SELECT value FROM counters WHERE name = 'tallied')`

func (r Reader) tallyRange() (tallied, last int64, err error) {
	err = r.row(query(`SELECT `+lastTallied+`, COALESCE(MAX(seq), 0) FROM games`), &tallied, &last)
	return tallied, last, err
}

// Tally adds the games stored so far to the totals. Doing that in bulk leaves a
// game's own commit with one row to write.
func (s *Store) Tally(ctx context.Context) error {
	tallied, last, err := s.tallyRange()
	for err == nil && tallied < last {
		err = s.Write(func(tx Tx) (err error) {
			tallied, err = tx.tallyPiece(last)
			return err
		})
		err = cmp.Or(err, ctx.Err())
	}
	return err
}

// tallyPiece returns how far it came on the way to the game at goal.
func (tx Tx) tallyPiece(goal int64) (reached int64, err error) {
	tallied, last, err := tx.tallyRange()
	if err != nil || tallied >= min(goal, last) {
		return goal, err
	}
	// Reading a game costs far less than changing a row of totals.
	reached = min(last, tallied+4*Piece)
	gained := sums{}
	err = tx.eachGame(query(`seq > ? AND seq <= ? ORDER BY seq`, tallied, reached), func(g gameTotals) bool {
		gained.add(totalsKey{Everyone, bucketCut, g.mode, g.bucket}, g.Totals)
		gained.credit(g.owner, g)
		if len(gained) >= Piece {
			reached = g.seq
		}
		return g.seq < reached
	})
	if err != nil {
		return 0, err
	}
	if err := tx.addSums(gained); err != nil {
		return 0, err
	}
	return reached, tx.script(tallyMembers(tallied, reached), query(`UPDATE counters SET value = ? WHERE name = 'tallied'`, reached))
}

// touchTotals has the nodes' boards read a player's rows again.
func (tx Tx) touchTotals(player int64) error {
	version, err := tx.increment("version")
	if err != nil {
		return err
	}
	return tx.script(query(`UPDATE totals SET version = ? WHERE owner = ?`, version, player))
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
func (tx Tx) eachGame(where statement, visit func(gameTotals) bool) error {
	var g gameTotals
	return tx.while(query(`SELECT CASE WHEN owner > 0 THEN `+currentOwner+` ELSE 0 END, seq, seq <= `+lastTallied+`, day, bucket, mode, `+totalsColumns+`
		FROM game_totals WHERE `+where.text, where.args...),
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

func (tx Tx) addSums(s sums) error {
	if len(s) == 0 {
		return nil
	}
	version, err := tx.increment("version")
	if err != nil {
		return err
	}
	args := make([]any, 0, 12*len(s))
	for _, key := range slices.SortedFunc(maps.Keys(s), func(a, b totalsKey) int { return cmp.Compare(a.owner, b.owner) }) {
		t := s[key]
		args = append(args, key.owner, key.cut, key.mode, key.slot,
			t.Games, t.Guesses, t.MaxGuesses, t.Abandoned, t.ScoredGames, t.ScoredGuesses, t.Waste, version)
	}
	return tx.insert(`INSERT INTO totals`, `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, `ON CONFLICT (owner, cut, mode, slot) DO UPDATE SET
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
