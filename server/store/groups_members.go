package store

import (
	"time"

	"guess.example.org/guess/game"
)

// A Member is a player in a group. Its Player is Nobody if a look-up found none.
type Member struct {
	Player int64
	Name   string
	// Removed is set for a former member who may not come back.
	Removed bool
	// Answer is private, and nil until they have been asked.
	Answer *string
	// InCare is set while the group's owner may reset their passcode.
	InCare bool
	// AfterSeq is the Seq of the last game, anybody's, before they joined.
	AfterSeq int64
	// CameAt is when they last joined, and PlayedAt when their last game ended, or 0.
	CameAt, PlayedAt int64
}

func (r Reader) members(where string, args ...any) ([]Member, error) {
	return collect(r, query(`SELECT player, name, removed, answer, in_care, after_seq, came_at,
			COALESCE((SELECT ended_at FROM games WHERE (owner, seq) > (player, after_seq) AND owner <= player ORDER BY owner DESC, seq DESC LIMIT 1), 0)
		FROM members JOIN players ON id = player WHERE `+where, args...), func(m *Member) []any {
		return []any{&m.Player, &m.Name, &m.Removed, &m.Answer, &m.InCare, &m.AfterSeq, &m.CameAt, &m.PlayedAt}
	})
}

// Member finds a member of a group, or one who was removed.
func (r Reader) Member(group string, player int64) (Member, error) {
	return first(r.members(`group_code = ? AND player = ?`, group, player))
}

// Members lists a group's members by name.
func (r Reader) Members(group string) ([]Member, error) {
	return r.members(`group_code = ? AND removed = 0 ORDER BY name_key`, group)
}

// CountMembers is how many members a group has.
func (r Reader) CountMembers(group string) (count int, err error) {
	err = r.row(query(`SELECT COUNT(*) FROM members WHERE group_code = ? AND removed = 0`, group), &count)
	return count, err
}

// GroupResumables lists the members' resumable games that have had a move since a
// time, which is at most a day ago. It leaves out finished dailies.
func (r Reader) GroupResumables(group string, since time.Time) ([]Resumable, error) {
	day := Day.Slot(since)
	return r.resumables(`WHERE owner IN (SELECT player FROM members WHERE group_code = ?) AND day IN (0, ?, ?, ?)
		AND moved_at >= ? AND (day = 0 OR outcome = '')`, group, day-1, day, day+1, since.UnixMilli())
}

// AddMember puts a player in a group, which ends any other group's care of them.
// Made says that this transaction has made the player, by the group's own code.
// Only then, and if they have no key, are they in the group's care.
func (tx Tx) AddMember(group string, player int64, made bool, now time.Time) error {
	keys, err := tx.Keys(player)
	if err != nil {
		return err
	}
	return tx.script(endCare(player), query(`INSERT INTO members VALUES (?, ?, 0, NULL, ?, (SELECT COALESCE(MAX(seq), 0) FROM games), 0, ?, ?)`,
		group, player, bit(made && len(keys) == 0), Day.Slot(now), now.UnixMilli()))
}

// endCare belongs in every write after which a player is more than one group's member.
// Nothing sets in_care again.
func endCare(player int64) statement {
	return query(`UPDATE members SET in_care = 0 WHERE player = ? AND in_care = 1`, player)
}

// TouchMember notes that a member has come again.
func (tx Tx) TouchMember(group string, player int64, now time.Time) error {
	return tx.script(query(`UPDATE members SET came_at = ? WHERE group_code = ? AND player = ?`, now.UnixMilli(), group, player))
}

// SetAnswer stores a member's answer to the group's question.
func (tx Tx) SetAnswer(group string, player int64, answer string) error {
	return tx.script(query(`UPDATE members SET answer = ? WHERE group_code = ? AND player = ? AND removed = 0`, answer, group, player))
}

// DeleteMember deletes all that a group knows of a player, also that they were removed.
func (tx Tx) DeleteMember(group string, player int64) error {
	tx.statements.Erased()
	return tx.script(
		query(`DELETE FROM member_totals WHERE group_code = ? AND player = ?`, group, player),
		query(`DELETE FROM members WHERE group_code = ? AND player = ?`, group, player),
	)
}

// RemoveMember is DeleteMember, and remembers that the player may not come back.
func (tx Tx) RemoveMember(group string, player int64) error {
	if err := tx.DeleteMember(group, player); err != nil {
		return err
	}
	return tx.script(query(`INSERT INTO members VALUES (?, ?, 1, NULL, 0, 0, 0, 0, 0)`, group, player))
}

// mergeGroups is the part of Merge that is about groups. Where both players were
// in one, the earlier joining counts, and so does a removal of either.
func (tx Tx) mergeGroups(source, target int64) error {
	if source < Nobody { // a guest brings only games
		return tx.script(recount(target))
	}
	if target != Nobody {
		err := tx.script(
			query(`INSERT INTO members SELECT group_code, ?, removed, answer, 0, after_seq, 1, joined_day, came_at FROM members WHERE player = ?
				ON CONFLICT (group_code, player) DO UPDATE SET
				removed = members.removed | excluded.removed,
				answer = CASE WHEN members.removed + excluded.removed = 0 THEN COALESCE(NULLIF(members.answer, ''), excluded.answer, members.answer) END,
				after_seq = CASE WHEN members.after_seq < excluded.after_seq THEN members.after_seq ELSE excluded.after_seq END`, target, source),
			endCare(target),
			recount(target),
		)
		if err != nil {
			return err
		}
	}
	err := tx.script(
		query(`DELETE FROM member_totals WHERE player = ? AND group_code IN (SELECT group_code FROM members WHERE player = ?)`, source, source),
		query(`DELETE FROM members WHERE player = ?`, source),
		query(`UPDATE player_groups SET owner = ? WHERE owner = ?`, target, source),
	)
	if err != nil {
		return err
	}
	return tx.continueGroupDeletion()
}

// recount belongs in every write that gives a player stored games, or takes some.
// That is rare, so from then on their games since joining are simply read.
func recount(player int64) statement {
	return query(`UPDATE members SET recount = 1 WHERE player = ?`, player)
}

// tallyMembers adds a stretch of games to member_totals. CROSS JOIN, here and
// below, keeps SQLite to the tables' order.
func tallyMembers(after, last int64) statement {
	return query(`INSERT INTO member_totals SELECT group_code, player, mode, `+summedTotals+` FROM game_totals CROSS JOIN members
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
	q := query(columns+` FROM members JOIN member_totals USING (group_code, player)`+tallied+`joined_day >= ?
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
	return all, r.each(q, func() {
		if all[player] == nil {
			all[player] = map[game.Mode]Totals{}
		}
		all[player][mode] = all[player][mode].Plus(t)
	}, t.fields(&player, &mode)...)
}
