package hub

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"guess.example.org/guess/server/peer"
)

// Quotas bound what one address can have stored in an hour. Zero is no bound.
type Quotas struct {
	// Players bounds the new ones, and apart from them the renames.
	Players, Games, Rooms int
	// RoomEvents counts joins, guesses and hosts' commands.
	RoomEvents int
	// LogEvents counts sessions and games, practice included.
	LogEvents int
}

// DefaultQuotas are far above what a hall of players behind one address needs.
var DefaultQuotas = Quotas{Players: 2000, Games: 100_000, Rooms: 500, RoomEvents: 500_000, LogEvents: 200_000}

const (
	// freeMisses is the wrong codes an hour after which an address is slowed.
	freeMisses = 1000
	missDelay  = 500 * time.Millisecond
	// maxMissDelay bounds every delay, so the owner of a code is never locked out.
	maxMissDelay = 4 * time.Second
)

// A resource is a thing with a quota. Its text is a label in the metrics.
type resource string

const (
	newPlayers  resource = "new_players"
	storedGames resource = "stored_games"
	newRooms    resource = "new_rooms"
	roomEvents  resource = "room_events"
	renames     resource = "renames"
	logEvents   resource = "log_events"
	wrongCodes  resource = "wrong_codes"
)

type usage struct {
	group netip.Prefix
	of    resource
}

type quotaBook struct {
	limits Quotas

	mu   sync.Mutex
	used map[usage]int
}

func (q *quotaBook) limit(of resource) int {
	switch of {
	case newPlayers, renames:
		return q.limits.Players
	case storedGames:
		return q.limits.Games
	case newRooms:
		return q.limits.Rooms
	case roomEvents:
		return q.limits.RoomEvents
	case logEvents:
		return q.limits.LogEvents
	default:
		return 0
	}
}

// add changes what an address has used this hour, and returns the sum.
func (q *quotaBook) add(addr netip.Addr, of resource, count int) int {
	key := usage{peer.Group(addr), of}
	q.mu.Lock()
	defer q.mu.Unlock()
	if count != 0 {
		q.used[key] += count
	}
	return q.used[key]
}

func (q *quotaBook) reset() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used = map[usage]int{}
}

// allow takes one from an address's quota, if any is left.
func (h *Hub) allow(addr netip.Addr, of resource) bool {
	if limit := h.quotas.limit(of); limit == 0 || h.quotas.add(addr, of, 1) <= limit {
		return true
	}
	h.metrics.Refused(string(of))
	return false
}

// MayLog takes one event from the address's quota, if any is left.
func (v *Visitor) MayLog() bool { return v.hub.allow(v.asker.Addr, logEvents) }

// An Asker is somebody who may be guessing at codes.
type Asker struct {
	Addr   netip.Addr
	misses int
}

// tryCode runs an attempt at a code, and holds back the news of a miss for
// longer each time. An address with very many misses waits before each attempt
// too, since a guesser with many connections need not stay for the answer.
func (h *Hub) tryCode(ctx context.Context, asker *Asker, miss Refusal, attempt func() error) error {
	if h.quotas.add(asker.Addr, wrongCodes, 0) >= freeMisses && !sleep(ctx, maxMissDelay/2) {
		return context.Cause(ctx)
	}
	err := attempt()
	if errors.Is(err, miss) {
		h.quotas.add(asker.Addr, wrongCodes, 1)
		h.metrics.Refused(string(wrongCodes))
		h.sampled.Warn().Stringer("peer", asker.Addr).Msg("wrong code")
		asker.misses++
		sleep(ctx, min(time.Duration(asker.misses)*missDelay, maxMissDelay))
	}
	return err
}
