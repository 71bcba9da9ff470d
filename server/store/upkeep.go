package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"guess.example.org/guess/server/store/query"
	"guess.example.org/guess/server/store/scores"
)

// maxUntallied bounds the games that a read of totals has to add by itself.
const maxUntallied = 4096

// CatchUp does the work that earlier writes have left, on any node, until none
// remains or ctx ends. Reads are exact meanwhile.
func (s *Store) CatchUp(ctx context.Context) error {
	defer s.TrimLog()
	for {
		var merges, rooms, groups, untallied int64
		err := s.db.Row(query.New(`SELECT (SELECT COUNT(*) FROM pending_merges), (SELECT COUNT(*) FROM deleted_rooms),
			(SELECT COUNT(*) FROM player_groups WHERE owner = 0),
			(SELECT COALESCE(MAX(seq), 0) FROM games) - value FROM counters WHERE name = 'tallied'`), &merges, &rooms, &groups, &untallied)
		switch {
		case err != nil:
		case untallied >= maxUntallied:
			err = s.tally(func(piece func(Tx) error) error { return s.writePiece(ctx, piece) })
		case groups > 0:
			err = s.writePiece(ctx, Tx.continueGroupDeletion)
		case merges > 0:
			err = s.writePiece(ctx, Tx.ContinueMerge)
		case rooms > 0:
			err = s.writePiece(ctx, Tx.continueRoomDeletion)
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// writePiece rests afterwards, so that work which nobody waits for has the lock
// for at most a third of the time.
func (s *Store) writePiece(ctx context.Context, work func(Tx) error) error {
	began := time.Now()
	if err := s.Write(work); err != nil {
		return err
	}
	select {
	case <-time.After(2 * min(time.Since(began), 100*time.Millisecond)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Prune deletes what has expired: tickets, bans, broadcasts, dead nodes, past periods.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	at, hourAgo, lastWeek := now.UnixMilli(), now.Add(-time.Hour).UnixMilli(), scores.Week.Slot(now)-7
	var failures error
	for _, deletion := range []query.Statement{
		query.DeletePiece(`tickets`, `hash`, `expires_at < ?`, at),
		query.DeletePiece(`bans`, `player, network`, `ends_at BETWEEN 1 AND ?`, at),
		query.DeletePiece(`news`, `seq`, `at < ? AND seq < (SELECT MAX(seq) FROM news)`, hourAgo),
		query.DeletePiece(`resumable_games`, `id`, `day = 0 AND began_at < ? AND outcome <> ''`, now.AddDate(0, 0, -1).UnixMilli()),
		query.DeletePiece(`nodes`, `id`, `seen_at < ?`, hourAgo),
		query.DeletePiece(`writers`, `id`, `wrote_at < ?`, now.AddDate(0, 0, -1).UnixMilli()),
		// Naming the modes lets the index find the old slots without a scan.
		query.DeletePiece(`totals`, `owner, cut, mode, slot`,
			`cut <> 'bucket' AND cut IN ('day', 'week') AND mode IN (SELECT mode FROM totals WHERE owner = 0) AND slot < ?`, lastWeek),
	} {
		var err error
		for more := true; more && err == nil; {
			err = s.writePiece(ctx, func(tx Tx) (err error) {
				more, err = tx.db.Change(deletion)
				return err
			})
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// Tally adds the games stored so far to the totals. Doing that in bulk leaves a
// game's own commit with one row to write.
func (s *Store) Tally(ctx context.Context) error {
	return s.tally(func(piece func(Tx) error) error { return cmp.Or(s.Write(piece), ctx.Err()) })
}

func (s *Store) tally(write func(piece func(Tx) error) error) error {
	tallied, last, err := s.TallyRange()
	for err == nil && tallied < last {
		err = write(func(tx Tx) (err error) {
			tallied, err = tx.TallyPiece(last)
			return err
		})
	}
	return err
}
