package hub

import (
	"strings"
	"sync"

	"guess.example.org/guess/server/store"
)

// newsTopic is the one topic of a notification that is no room's code.
const newsTopic = "news"

type newsReader struct {
	mu   sync.Mutex
	last int64
}

// tell stores news for every node, this one included, to act on.
func (h *Hub) tell(tx store.Tx, news store.News) error {
	if err := tx.AddNews(news, h.store.Now()); err != nil {
		return err
	}
	return h.notify(tx, newsTopic)
}

func (h *Hub) notify(tx store.Tx, topic string) error { return tx.Notify(h.node + " " + topic) }

// heard takes another node's notification.
func (h *Hub) heard(notification string) {
	switch node, topic, _ := strings.Cut(notification, " "); {
	case node == h.node:
	case topic == newsTopic:
		h.report("reading news", h.readNews())
	default:
		h.rooms.heard(topic)
	}
}

// write is for a transaction that may tell news. This node acts on it at once.
func (h *Hub) write(work func(store.Tx) error) error {
	if err := h.store.Write(work); err != nil {
		return err
	}
	h.report("reading news", h.readNews())
	return nil
}

func (h *Hub) readNews() error {
	h.news.mu.Lock()
	defer h.news.mu.Unlock()
	unread, err := h.store.NewsAfter(h.news.last)
	if err != nil {
		return err
	}
	// A node that was cut off for long has missed news that is gone by now.
	if len(unread) > 0 && unread[0].Seq > h.news.last+1 {
		if err := h.actOn(store.News{Kind: store.BansChanged}); err != nil {
			return err
		}
	}
	for _, news := range unread {
		if err := h.actOn(news); err != nil {
			return err
		}
		h.news.last = news.Seq
	}
	return nil
}

func (h *Hub) actOn(news store.News) error {
	switch news.Kind {
	case store.Announcement:
		for _, v := range h.presence.all() {
			v.client.Post("Announcement: " + news.Text)
		}
	case store.Kick:
		for _, v := range h.presence.all() {
			if v.ID == news.Text || (news.Player != store.Nobody && v.current().player.ID == news.Player) {
				v.client.End("kicked", "An admin has kicked you off the server.")
			}
		}
	case store.BansChanged:
		if err := h.loadBans(); err != nil {
			return err
		}
		for _, v := range h.presence.all() {
			if err := v.banned(); err != nil {
				v.client.End("banned", err.Error())
			}
		}
	case store.PlayerChanged:
		return h.playerChanged(news.Player)
	}
	return nil
}

// playerChanged corrects the names that sessions and rooms show.
func (h *Hub) playerChanged(id int64) error {
	heir, err := h.store.Player(id)
	if err != nil {
		return err
	}
	for _, v := range h.presence.all() {
		// A merged player's keys go to the heir. Their passcode does not.
		if old := v.current(); old.player.ID == id && (heir.ID == id || old.proof == byKey) {
			v.confirm(old, heir)
		} else if old.player.ID == id {
			v.confirm(old, store.Player{})
		}
	}
	for _, room := range h.rooms.all() {
		room.playerChanged(id, heir)
	}
	return nil
}
