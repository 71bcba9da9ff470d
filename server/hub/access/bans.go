package access

import (
	"net/netip"
	"sync/atomic"
	"time"

	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/store"
)

// Bans are a copy in memory of the stored bans.
type Bans struct {
	store   *store.Store
	metrics *metrics.Metrics
	list    atomic.Pointer[[]ban]
}

// A ban is a stored ban, ready to match.
type ban struct {
	store.Ban
	networks peer.Networks
}

// LoadBans reads the bans of a store.
func LoadBans(db *store.Store, counters *metrics.Metrics) (*Bans, error) {
	b := &Bans{store: db, metrics: counters}
	return b, b.Reload()
}

// Reload reads the bans again.
func (b *Bans) Reload() error {
	stored, err := b.store.Bans()
	if err != nil {
		return err
	}
	list := make([]ban, len(stored))
	for i := range stored {
		list[i].Ban = stored[i]
		if err := list[i].networks.UnmarshalText([]byte(stored[i].Network)); err != nil {
			return err
		}
	}
	b.list.Store(&list)
	return nil
}

func (b ban) inForce(now time.Time) bool { return b.EndsAt == 0 || now.UnixMilli() < b.EndsAt }

// CheckAddress refuses an address that a ban covers.
func (b *Bans) CheckAddress(addr netip.Addr) error {
	return b.check("Your address", func(one ban) bool { return one.networks.Contains(addr) })
}

// CheckPlayer refuses a banned player.
func (b *Bans) CheckPlayer(player int64) error {
	return b.check("This player", func(one ban) bool { return one.Player == player && player != store.Nobody })
}

func (b *Bans) check(who string, covers func(ban) bool) error {
	for _, one := range *b.list.Load() {
		if !covers(one) || !one.inForce(b.store.Now()) {
			continue
		}
		b.metrics.Refused("banned")
		if one.EndsAt == 0 {
			return refusal.New(refusal.Banned, "%s is banned from this server.", who)
		}
		until := time.UnixMilli(one.EndsAt).Format("2006-01-02 15:04 MST")
		return refusal.New(refusal.Banned, "%s is banned from this server until %s.", who, until)
	}
	return nil
}

// A Ban is a ban in force, on a name or a network. Until is zero for one without end.
type Ban struct {
	Target string
	Until  time.Time
}

// List returns the bans in force.
func (b *Bans) List() ([]Ban, error) {
	var bans []Ban
	for _, one := range *b.list.Load() {
		player, err := b.store.Player(one.Player)
		if err != nil {
			return nil, err
		}
		listed := Ban{Target: one.Network + player.Name}
		if one.EndsAt != 0 {
			listed.Until = time.UnixMilli(one.EndsAt)
		}
		if listed.Target != "" && one.inForce(b.store.Now()) {
			bans = append(bans, listed)
		}
	}
	return bans, nil
}
