package access

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/worker"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/peer"
)

// A Resource is a thing with an hourly quota. Its text is a label in the metrics.
type Resource string

// The resources.
const (
	NewPlayers  Resource = "new_players"
	Renames     Resource = "renames"
	StoredGames Resource = "stored_games"
	NewRooms    Resource = "new_rooms"
	// RoomEvents are joins, guesses and hosts' commands.
	RoomEvents Resource = "room_events"
	// LogEvents are sessions and games, practice included.
	LogEvents Resource = "log_events"

	wrongCodes Resource = "wrong_codes"
)

// Quotas bound what one address can use in an hour. A resource that is not listed has no bound.
type Quotas map[Resource]int

// DefaultQuotas are far above what a hall of players behind one address needs.
var DefaultQuotas = Quotas{
	NewPlayers: 2000, Renames: 2000, StoredGames: 100_000, NewRooms: 500, RoomEvents: 500_000, LogEvents: 200_000,
}

const (
	// freeMisses is the wrong codes an hour after which an address is slowed.
	freeMisses = 1000
	missDelay  = 500 * time.Millisecond
	// maxMissDelay bounds every delay, so the owner of a code is never locked out.
	maxMissDelay = 4 * time.Second
)

// A Limiter counts what each address has used since the last Reset.
type Limiter struct {
	quotas  Quotas
	log     zerolog.Logger
	metrics *metrics.Metrics

	mu   sync.Mutex
	used map[usage]int
}

type usage struct {
	group    netip.Prefix
	resource Resource
}

// NewLimiter returns a limiter that logs wrong codes to log.
func NewLimiter(quotas Quotas, log zerolog.Logger, counters *metrics.Metrics) *Limiter {
	return &Limiter{quotas: quotas, log: log, metrics: counters, used: map[usage]int{}}
}

// Reset begins a new hour.
func (l *Limiter) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used = map[usage]int{}
}

// Allow takes one from an address's quota, if any is left.
func (l *Limiter) Allow(addr netip.Addr, resource Resource) bool {
	quota := l.quotas[resource]
	if quota == 0 || l.add(addr, resource, 1) <= quota {
		return true
	}
	l.metrics.Refused(string(resource))
	return false
}

// add changes what an address has used, and returns the sum.
func (l *Limiter) add(addr netip.Addr, resource Resource, count int) int {
	key := usage{peer.Group(addr), resource}
	l.mu.Lock()
	defer l.mu.Unlock()
	if count != 0 {
		l.used[key] += count
	}
	return l.used[key]
}

// Attempts are one session's or request's tries at codes.
type Attempts struct {
	Addr   netip.Addr
	misses int
}

// TryCode runs an attempt at a code. A refusal with the code miss is held back,
// for longer each time. An address with very many misses waits before each attempt
// too, since somebody with many connections need not stay for the answer.
func (l *Limiter) TryCode(ctx context.Context, by *Attempts, miss refusal.Code, attempt func() error) error {
	if l.add(by.Addr, wrongCodes, 0) >= freeMisses && !worker.Sleep(ctx, maxMissDelay/2) {
		return context.Cause(ctx)
	}
	err := attempt()
	if refusal.CodeOf(err) == miss {
		l.add(by.Addr, wrongCodes, 1)
		l.metrics.Refused(string(wrongCodes))
		l.log.Warn().Stringer("peer", by.Addr).Msg("wrong code")
		by.misses++
		worker.Sleep(ctx, min(time.Duration(by.misses)*missDelay, maxMissDelay))
	}
	return err
}
