package group_test

import (
	"net/http"
	"strings"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

// newGroup returns a group's path, its owner's key, and a browser that is logged in as them.
func newGroup(t *testing.T, node *Node, name string) (string, Login, *Browser) {
	t.Helper()
	owner, browser := NewLogin(t, name), node.NewBrowser(t)
	code := Decode[struct{ Code string }](t, node.Output(t, owner, "group new <i>Lab --json --ask Real name")).Code
	browser.Post(http.StatusOK, "/me", "do", "login", "name", name, "passcode", CodeIn(t, node.Output(t, owner, "passcode")), "next", "/")
	return "/groups/" + code, owner, browser
}

func TestJoiningOnThePage(t *testing.T) {
	t.Parallel()
	node := Start(t)
	path, owner, _ := newGroup(t, node, "tutor")
	code := strings.TrimPrefix(path, "/groups/")
	phone := node.NewBrowser(t)
	Contains(t, phone.Get(http.StatusOK, "/play?room="+strings.ToLower(code)), "&lt;i&gt;Lab", "QR code", "join "+code, "can see when you are online")
	joined := phone.Post(http.StatusOK, path, "do", "join", "name", "ada")
	Contains(t, joined, "Real name", "Your passcode")
	WantAbsent(t, phone.Post(http.StatusOK, path, "do", "answer", "answer", " Love\x1blace\n"), "Lovelace")
	phone.Post(http.StatusOK, path, "do", "answer", "answer", " ")
	Contains(t, node.Output(t, owner, "group "+code+" --json"), `"answer":"Lovelace"`)

	passcode := CodeIn(t, node.Output(t, owner, "group "+code+" passcode ada"))
	Contains(t, phone.Get(http.StatusOK, path), "Your login has ended")
	Contains(t, phone.Post(http.StatusConflict, path, "do", "join", "name", "Ada"), "its passcode", "Bring along my games")
	phone.Post(http.StatusForbidden, path, "do", "join", "name", "Ada", "passcode", CodeIn(t, joined))
	Contains(t, phone.Post(http.StatusOK, path, "do", "join", "name", "Ada", "passcode", passcode), `href="/play">Play</a></p>`)

	Contains(t, phone.Post(http.StatusOK, path, "do", "leave"), "Join as")
	Contains(t, node.Output(t, owner, "group "+code+" --json"), `"members":[]`)
	node.Output(t, owner, "group "+code+" lock")
	Contains(t, node.NewBrowser(t).Post(http.StatusForbidden, path, "do", "join", "name", "late"), "locked")
	phone.Get(http.StatusNotFound, "/players/late")
	phone.Get(http.StatusNotFound, "/groups/BCDFGHJK")
}

func TestOnlyTheOwnerSeesTheTable(t *testing.T) {
	t.Parallel()
	node := Start(t)
	path, owner, tutor := newGroup(t, node, "tutor")
	_, _, rival := newGroup(t, node, "rival")
	ada, bob := node.NewBrowser(t), node.NewBrowser(t)
	ada.Post(http.StatusOK, path, "do", "join", "name", "countess")
	ada.Post(http.StatusOK, path, "do", "answer", "answer", "=<b>Lovelace")
	bob.Post(http.StatusOK, path, "do", "join", "name", "bob")
	for _, other := range []*Browser{node.NewBrowser(t), bob, rival} {
		_, event := other.Listen(path + "/events").Until("Only the group")
		for _, text := range []string{event, other.Get(http.StatusOK, path), other.Get(http.StatusForbidden, path+"/members.csv")} {
			WantAbsent(t, text, "Lovelace", "countess")
		}
	}
	WantAbsent(t, tutor.Get(http.StatusOK, path+"?projector")+tutor.Get(http.StatusOK, "/players/countess"), "Lovelace")
	Contains(t, tutor.Get(http.StatusOK, path), "=&lt;b&gt;Lovelace")
	WantAbsent(t, tutor.Get(http.StatusOK, path), "Host a night") // a key's passcode may only look
	Contains(t, tutor.Get(http.StatusForbidden, "/host"), "connect with that key")
	Contains(t, tutor.Get(http.StatusOK, path+"/members.csv?period=week"), "countess,'=<b>Lovelace,")

	live := tutor.Listen(path + "/events")
	live.Until("2 members, 0 online")
	ada.Post(http.StatusOK, "/play", "do", "start", "mode", "classic")
	ada.Post(http.StatusOK, ada.Last.Request.URL.RequestURI(), "do", "move", "turn", "1", "guess", "0")
	live.Until("classic, 1 guess")
	node.Run(t, owner, "group "+strings.TrimPrefix(path, "/groups/")+" delete", "y\n")
	live.Until("no group with that code")
}

func TestANightFromThePage(t *testing.T) {
	t.Parallel()
	node := Start(t)
	host, phone := node.NewBrowser(t), node.NewBrowser(t)
	lobby := node.TelnetLobby(t)
	host.Post(http.StatusOK, "/me", "do", "login", "name", "hana", "passcode", CodeIn(t, lobby.Do("name hana")), "next", "/")
	code := Decode[struct{ Code string }](t, lobby.Do("group new Club --json")).Code
	Contains(t, host.Get(http.StatusOK, "/host?new&group="+code), `name="group" value="`+code)
	host.Post(http.StatusOK, "/host?new", "do", "make", "group", code, "rounds", "2", "seconds", "600", "break", "0")
	room := host.Last.Request.URL.Query().Get("room")
	Contains(t, phone.Get(http.StatusOK, "/play?room="+room), "part of the group Club", "can see when you are online")
	phone.Post(http.StatusOK, "/play?room="+room, "do", "join", "name", "ada")
	seat := phone.Listen("/play/events?room=" + room)
	lobby.Do("room " + room + " start")
	seat.Until(`name="turn"`)
	phone.Post(http.StatusOK, "/play?room="+room, "do", "guess", "round", "1", "turn", "1", "guess", "50")
	lobby.Do("room " + room + " end")
	Contains(t, phone.Get(http.StatusOK, "/groups/"+code), "The season", "<bdi>ada</bdi></th><td>1</td><td>1</td>")
	WantAbsent(t, node.NewBrowser(t).Get(http.StatusOK, "/groups/"+code), "The season")
}
