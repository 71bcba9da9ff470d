package scores

import (
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/store/query"
)

// GroupResumables lists the members' resumable games that have had a move since a
// time, which is at most a day ago. It leaves out finished dailies.
func (r Reader) GroupResumables(group string, since time.Time) ([]Resumable, error) {
	day := Day.Slot(since)
	return r.resumables(`WHERE owner IN (SELECT player FROM members WHERE group_code = ?) AND day IN (0, ?, ?, ?)
		AND moved_at >= ? AND (day = 0 OR outcome = '')`, group, day-1, day, day+1, since.UnixMilli())
}

// Recount belongs in every write that gives a player stored games, or takes some.
// That is rare, so from then on their games since joining a group are simply read.
func Recount(player int64) query.Statement {
	return query.New(`UPDATE members SET recount = 1 WHERE player = ?`, player)
}

// tallyMembers adds a stretch of games to member_totals. CROSS JOIN, here and
// below, keeps SQLite to the tables' order.
func tallyMembers(after, last int64) query.Statement {
	return query.New(`INSERT INTO member_totals SELECT group_code, player, mode, `+summedTotals+` FROM game_totals CROSS JOIN members
		WHERE player = owner AND seq > ? AND seq <= ? AND seq > after_seq AND removed = 0 AND recount = 0 GROUP BY group_code, player, mode
		ON CONFLICT (group_code, player, mode) DO UPDATE SET `+addedTotals("member_totals"), after, last)
}

const summedTotals = `SUM(games), SUM(guesses), MAX(max_guesses), SUM(abandoned), SUM(scored_games), SUM(scored_guesses), SUM(waste)`

// MemberTotals sums up the games of each member since they joined, or since the
// start of the period that holds now if that is later. It is never stale.
func (r Reader) MemberTotals(group string, period Period, now time.Time) (map[int64]map[game.Mode]Totals, error) {
	const (
		columns   = `SELECT player, mode, ` + totalsColumns
		tallied   = ` WHERE group_code = ? AND recount = 0 AND `
		sinceThen = ` AND seq > after_seq AND day >= ?`
	)
	slot := period.Slot(now)
	q := query.New(columns+` FROM members JOIN member_totals USING (group_code, player)`+tallied+`joined_day >= ?
		UNION ALL `+columns+` FROM members JOIN totals ON owner = player AND cut = ? AND slot = ?`+tallied+`joined_day < ?
		UNION ALL `+columns+` FROM game_totals CROSS JOIN members`+tallied+`player = owner
			AND seq > `+lastTallied+` AND seq <= (SELECT MAX(seq) FROM games)`+sinceThen+`
		UNION ALL `+columns+` FROM (
			SELECT player, player AS id, after_seq FROM members WHERE group_code = ? AND recount = 1 UNION ALL
			SELECT player, source, after_seq FROM pending_merges JOIN members ON player = target WHERE group_code = ? AND recount = 1
		) AS recounted CROSS JOIN game_totals WHERE owner = recounted.id`+sinceThen,
		group, slot, period, slot, group, slot, group, slot, group, group, slot)
	all := map[int64]map[game.Mode]Totals{}
	var player int64
	var mode game.Mode
	var t Totals
	return all, r.db.Each(q, func() {
		if all[player] == nil {
			all[player] = map[game.Mode]Totals{}
		}
		all[player][mode] = all[player][mode].Plus(t)
	}, t.fields(&player, &mode)...)
}
