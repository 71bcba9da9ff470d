package hub

import (
	"net/netip"
	"time"

	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/store"
)

// A ban is a stored ban, ready to match.
type ban struct {
	store.Ban
	networks peer.Networks
}

func (h *Hub) loadBans() error {
	stored, err := h.store.Bans()
	if err != nil {
		return err
	}
	bans := make([]ban, len(stored))
	for i := range stored {
		bans[i].Ban = stored[i]
		if err := bans[i].networks.UnmarshalText([]byte(stored[i].Network)); err != nil {
			return err
		}
	}
	h.bans.Store(&bans)
	return nil
}

func (b ban) inForce(now time.Time) bool { return b.EndsAt == 0 || now.UnixMilli() < b.EndsAt }

// AddressBanned returns a Refusal if a ban covers addr.
func (h *Hub) AddressBanned(addr netip.Addr) error {
	return h.refuseBanned("Your address", func(b ban) bool { return b.networks.Contains(addr) })
}

func (h *Hub) playerBanned(player int64) error {
	return h.refuseBanned("This player", func(b ban) bool { return b.Player == player && player != store.Nobody })
}

func (h *Hub) refuseBanned(who string, covers func(ban) bool) error {
	for _, b := range *h.bans.Load() {
		if !covers(b) || !b.inForce(h.store.Now()) {
			continue
		}
		h.metrics.Refused("banned")
		if b.EndsAt == 0 {
			return refuse("%s is banned from this server.", who)
		}
		return refuse("%s is banned from this server until %s.", who, time.UnixMilli(b.EndsAt).Format("2006-01-02 15:04 MST"))
	}
	return nil
}

// banned spares admins, so that none can lock themselves out.
func (v *Visitor) banned() error {
	err := v.hub.AddressBanned(v.Peer.Addr())
	if err == nil {
		err = v.hub.playerBanned(v.current().player.ID)
	}
	if err != nil && v.IsAdmin() {
		return nil
	}
	return err
}
