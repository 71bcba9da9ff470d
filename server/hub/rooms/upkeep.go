package rooms

import (
	"errors"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/store"
)

// roomLife is how long an unfinished room lasts in which nothing happens.
const roomLife = 24 * time.Hour

// adopt serves the rooms that have just fallen silent. If their node has died,
// they go on here before they would be paused.
func (l *List) adopt() error {
	now := l.config.Store.Now()
	codes, err := l.config.Store.OpenRooms(now.Add(-tournament.Unserved), now.Add(-2*tournament.Heartbeat))
	return errors.Join(err, l.visit(codes, nil))
}

// review opens the unfinished rooms that no node serves. One of them may have
// played its last event just before a crash, and then it finishes now.
func (l *List) review() error {
	db := l.config.Store
	silentSince := l.startedAt // a lone server has seen to all that happened later
	if db.Shared() {
		silentSince = db.Now().Add(-2 * tournament.Heartbeat)
	}
	codes, err := db.OpenRooms(time.UnixMilli(0), silentSince)
	return errors.Join(err, l.visit(codes, nil))
}

// resumeResults opens the finished rooms whose results nobody is storing.
func (l *List) resumeResults() error {
	codes, err := l.config.Store.StalledResults(l.config.Store.Now().Add(-3 * time.Second))
	return errors.Join(err, l.visit(codes, nil))
}

// expire closes the rooms in which nothing has happened for roomLife. One that
// was played in ends, so that its results count. The others are deleted.
func (l *List) expire() error {
	db := l.config.Store
	codes, err := db.OpenRooms(time.UnixMilli(0), db.Now().Add(-roomLife))
	return errors.Join(err, l.visit(codes, func(room *Room) error {
		err := room.submit(tournament.Event{Kind: tournament.End})
		if err != nil && !errors.Is(err, tournament.ErrFinished) {
			return err
		}
		if room.Status().Round > 0 {
			return nil
		}
		return db.Write(func(tx store.Tx) error { return tx.DeleteRoom(room.Code) })
	}))
}

// visit opens rooms, which sets each to work on what it has left to do, and calls
// use on each unless that is nil.
func (l *List) visit(codes []string, use func(*Room) error) (failures error) {
	for _, code := range codes {
		room, err := l.Open(code)
		if err == nil {
			if use != nil {
				err = use(room)
			}
			room.Close()
		}
		if l.config.Workers.Context().Err() != nil {
			return nil
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
