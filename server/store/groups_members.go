package store

import (
	"time"

	"guess.example.org/guess/server/store/query"
	"guess.example.org/guess/server/store/scores"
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
	return query.Collect(r.db, query.New(`SELECT player, name, removed, answer, in_care, after_seq, came_at,
			COALESCE((SELECT ended_at FROM games WHERE (owner, seq) > (player, after_seq) AND owner <= player ORDER BY owner DESC, seq DESC LIMIT 1), 0)
		FROM members JOIN players ON id = player WHERE `+where, args...), func(m *Member) []any {
		return []any{&m.Player, &m.Name, &m.Removed, &m.Answer, &m.InCare, &m.AfterSeq, &m.CameAt, &m.PlayedAt}
	})
}

// Member finds a member of a group, or one who was removed.
func (r Reader) Member(group string, player int64) (Member, error) {
	return query.First(r.members(`group_code = ? AND player = ?`, group, player))
}

// Members lists a group's members by name.
func (r Reader) Members(group string) ([]Member, error) {
	return r.members(`group_code = ? AND removed = 0 ORDER BY name_key`, group)
}

// CountMembers is how many members a group has.
func (r Reader) CountMembers(group string) (count int, err error) {
	err = r.db.Row(query.New(`SELECT COUNT(*) FROM members WHERE group_code = ? AND removed = 0`, group), &count)
	return count, err
}

// AddMember puts a player in a group, which ends any other group's care of them.
// Made says that this transaction has made the player, by the group's own code.
// Only then, and if they have no key, are they in the group's care.
func (tx Tx) AddMember(group string, player int64, made bool, now time.Time) error {
	keys, err := tx.Keys(player)
	if err != nil {
		return err
	}
	return tx.db.Script(endCare(player), query.New(`INSERT INTO members VALUES (?, ?, 0, NULL, ?, (SELECT COALESCE(MAX(seq), 0) FROM games), 0, ?, ?)`,
		group, player, query.Bit(made && len(keys) == 0), scores.Day.Slot(now), now.UnixMilli()))
}

// endCare belongs in every write after which a player is more than one group's member.
// Nothing sets in_care again.
func endCare(player int64) query.Statement {
	return query.New(`UPDATE members SET in_care = 0 WHERE player = ? AND in_care = 1`, player)
}

// TouchMember notes that a member has come again.
func (tx Tx) TouchMember(group string, player int64, now time.Time) error {
	return tx.db.Script(query.New(`UPDATE members SET came_at = ? WHERE group_code = ? AND player = ?`, now.UnixMilli(), group, player))
}

// SetAnswer stores a member's answer to the group's question.
func (tx Tx) SetAnswer(group string, player int64, answer string) error {
	return tx.db.Script(query.New(`UPDATE members SET answer = ? WHERE group_code = ? AND player = ? AND removed = 0`, answer, group, player))
}

// DeleteMember deletes all that a group knows of a player, also that they were removed.
func (tx Tx) DeleteMember(group string, player int64) error {
	tx.db.Erased()
	return tx.db.Script(
		query.New(`DELETE FROM member_totals WHERE group_code = ? AND player = ?`, group, player),
		query.New(`DELETE FROM members WHERE group_code = ? AND player = ?`, group, player),
	)
}

// RemoveMember is DeleteMember, and remembers that the player may not come back.
func (tx Tx) RemoveMember(group string, player int64) error {
	if err := tx.DeleteMember(group, player); err != nil {
		return err
	}
	return tx.db.Script(query.New(`INSERT INTO members VALUES (?, ?, 1, NULL, 0, 0, 0, 0, 0)`, group, player))
}

// mergeGroups is the part of Merge that is about groups. Where both players were
// in one, the earlier joining counts, and so does a removal of either.
func (tx Tx) mergeGroups(source, target int64) error {
	if source < Nobody { // a guest brings only games
		return tx.db.Script(scores.Recount(target))
	}
	if target != Nobody {
		err := tx.db.Script(
			query.New(`INSERT INTO members SELECT group_code, ?, removed, answer, 0, after_seq, 1, joined_day, came_at FROM members WHERE player = ?
				ON CONFLICT (group_code, player) DO UPDATE SET
				removed = members.removed | excluded.removed,
				answer = CASE WHEN members.removed + excluded.removed = 0 THEN COALESCE(NULLIF(members.answer, ''), excluded.answer, members.answer) END,
				after_seq = CASE WHEN members.after_seq < excluded.after_seq THEN members.after_seq ELSE excluded.after_seq END`, target, source),
			endCare(target),
			scores.Recount(target),
		)
		if err != nil {
			return err
		}
	}
	err := tx.db.Script(
		query.New(`DELETE FROM member_totals WHERE player = ? AND group_code IN (SELECT group_code FROM members WHERE player = ?)`, source, source),
		query.New(`DELETE FROM members WHERE player = ?`, source),
		query.New(`UPDATE player_groups SET owner = ? WHERE owner = ?`, target, source),
	)
	if err != nil {
		return err
	}
	return tx.continueGroupDeletion()
}
