package hub

import (
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/store"
)

// subscribe has this node's sessions follow what any node publishes.
func (h *Hub) subscribe() {
	h.node.Subscribe(store.Announcement, func(broadcast store.Broadcast) error {
		for _, v := range h.presence.Members() {
			v.client.Post("Announcement: " + broadcast.Text)
		}
		return nil
	})
	h.node.Subscribe(store.Kick, func(broadcast store.Broadcast) error {
		for _, v := range h.presence.Members() {
			if v.ID == broadcast.Text || (broadcast.Player != store.Nobody && v.current().Player.ID == broadcast.Player) {
				v.client.End("kicked", "An admin has kicked you off the server.")
			}
		}
		return nil
	})
	h.node.Subscribe(store.LoggedOut, func(broadcast store.Broadcast) error {
		for _, v := range h.presence.Members() {
			if id := v.current(); id.Proof == players.ByToken && id.Secret == broadcast.Text {
				v.client.End("logged out", "You have logged out in this browser.")
			}
		}
		return nil
	})
	h.node.Subscribe(store.BansChanged, func(store.Broadcast) error { return h.enforceBans() })
	h.node.Subscribe(store.PlayerChanged, h.playerChanged)
	h.node.OnResync(h.identifyAll)
	h.node.OnResync(h.enforceBans)
}

func (h *Hub) enforceBans() error {
	if err := h.bans.Reload(); err != nil {
		return err
	}
	for _, v := range h.presence.Members() {
		if err := v.checkBans(); err != nil {
			v.client.End("banned", err.Error())
		}
	}
	return nil
}

// playerChanged corrects the sessions of a player who was renamed, merged or forgotten.
func (h *Hub) playerChanged(broadcast store.Broadcast) error {
	for _, v := range h.presence.Members() {
		if v.current().Player.ID != broadcast.Player {
			continue
		}
		if err := v.identify(); err != nil {
			return err
		}
	}
	return nil
}

func (h *Hub) identifyAll() error {
	for _, v := range h.presence.Members() {
		if err := v.identify(); err != nil {
			return err
		}
	}
	return nil
}
