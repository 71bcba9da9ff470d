package web_test

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/peer"
	. "guess.example.org/guess/server/servertest"
)

const scriptTitle = "<script>alert(1)</script>"

// get returns a page for a new browser, with headers as names and values in turn.
func get(t *testing.T, node *Node, status int, path string, headers ...string) string {
	t.Helper()
	browser := node.NewBrowser(t)
	defer browser.CloseIdleConnections()
	for i := 0; i < len(headers); i += 2 {
		browser.Header.Add(headers[i], headers[i+1])
	}
	return browser.Get(status, path)
}

// hostRoom has grace host a room, and returns its code and a way to run it.
func hostRoom(t *testing.T, node *Node, options string) (code string, control func(command string)) {
	t.Helper()
	host := NewLogin(t, "grace")
	code = Decode[struct{ Code string }](t, node.Output(t, host, `host --json --title "`+scriptTitle+`" `+options)).Code
	return code, func(command string) { node.Output(t, host, "room "+code+" "+command) }
}

// seatByTelnet seats a new player by telnet.
func seatByTelnet(t *testing.T, node *Node, code, name string) {
	t.Helper()
	c := node.TelnetLobby(t)
	c.Do("name " + name)
	c.Send("join " + code)
	c.Expect("You play as")
}

func trustLoopback(c *server.Config) {
	c.WebProxies = peer.Networks{netip.MustParsePrefix("127.0.0.1/32")}
}

func TestShowsWhatCommandsShow(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, _ := hostRoom(t, node, "")
	for _, name := range []string{"O'Brien", "山田"} {
		c := node.TelnetLobby(t)
		c.Do("name " + name)
		c.PlayClassic(5)
	}
	seatByTelnet(t, node, code, "ada")
	Eventually(t, "both are ranked", func() bool { return strings.Count(get(t, node, 200, "/api/top"), `"rank"`) == 2 })

	for path, command := range map[string]string{
		"/api/stats":                           "stats --global",
		"/api/top":                             "top",
		"/api/top?by=games&period=all&limit=1": "top --by games --limit 1",
		"/api/top?mode=nine":                   "top nine",
		"/api/players/山田":                      "stats 山田",
		"/api/rooms/" + strings.ToLower(code):  "room " + code + " standings",
	} {
		WantText(t, get(t, node, 200, path), node.Output(t, Login{}, command+" --json"))
	}

	home := get(t, node, 200, "/")
	Contains(t, home, "ssh -p ", "telnet localhost", "SHA256:", `href="/players/O%27Brien"`, "<dd>10</dd>", "<rect")
	WantAbsent(t, home, code, "<script>")
	Contains(t, get(t, node, 200, "/players/o%27brien"), "O&#39;Brien", "<dd>5</dd>", "rank ", "<rect")
	Contains(t, get(t, node, 200, "/players/ada"), "No games yet")
	Contains(t, get(t, node, 200, "/players/山田/"), "<h1><bdi>山田")
	Contains(t, get(t, node, 200, "/?mode=nine"), "Nobody is on this board yet")

	room := get(t, node, 200, "/rooms?room=+"+strings.ToLower(code))
	Contains(t, room, "&lt;script&gt;alert(1)", "join "+code, "/play?room="+code, "<bdi>ada</bdi>", "Only this computer can join")
	WantAbsent(t, room, scriptTitle)
	for _, link := range regexp.MustCompile(`"(/static/.*?)"`).FindAllStringSubmatch(room+get(t, node, 200, "/play")+get(t, node, 200, "/terminal"), -1) {
		get(t, node, 200, link[1])
	}
}

func TestAnswersBadRequestsInWords(t *testing.T) {
	t.Parallel()
	node := Start(t)
	Contains(t, get(t, node, 400, "/api/top?limit=0"), `{"error":"The limit is`)
	Contains(t, get(t, node, 400, "/?by=luck"), "by skill, guesses or games")
	for path, reason := range map[string]string{
		"/api/players/nobody":          `{"error":"There is no player`,
		"/players/%00%ff":              "no player",
		"/api/rooms/BBBBB":             `{"error":"There is no room`,
		"/rooms/BBBBB/events":          "no room",
		"/rooms":                       "no room",
		"/api/rooms":                   "no such page",
		"/terminal?room=BBBBB%0Alogin": "no room",
		"/play?room=BBBBB%0Alogin":     "no room",
		"/static/1/..%2fweb.go":        "no such page",
		"/metrics":                     "no such page",
	} {
		Contains(t, get(t, node, 404, path), reason)
	}
	for request, status := range map[string]string{
		"GET / HTTP/1.1\r\nHost: a\r\nCookie: " + strings.Repeat("x", 30_000):                      "431",
		"GET / HTTP/1.1\r\nHost: a\r\nContent-Length: 100":                                         "400",
		"POST /me HTTP/1.1\r\nHost: a\r\nContent-Length: 9000\r\n\r\n" + strings.Repeat("x", 9000): "400",
		"POST /api/stats HTTP/1.1\r\nHost: a":                                                      "405",
	} {
		conn, err := net.Dial("tcp", node.Web)
		Must(t, err)
		c := NewClient(t, conn, conn, conn.Close)
		c.Type(request + "\r\n\r\n")
		c.Expect("HTTP/1.1 " + status)
	}
}

func TestEventsFollowARoom(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, control := hostRoom(t, node, "--rounds 1 --seconds 600 --break 0")
	events := node.NewBrowser(t).Listen("/rooms/" + code + "/events")
	events.Until("<b>0</b> here")
	for i := range 12 {
		seatByTelnet(t, node, code, "player"+strconv.Itoa(i))
	}
	events.Until("<b>12</b> here")

	control("start")
	millis, running := events.Until("Round 1 of 1")
	if rows := strings.Count(running, "data-seat"); rows != 10 || millis <= 0 || millis > 600_000 {
		t.Fatalf("%d rows and %d ms left", rows, millis)
	}
	Contains(t, running, "and 2 more", "0 of 12 done")
	Contains(t, get(t, node, 409, "/rooms/"+code+"/export.json"), "once it has finished")
	control("pause")
	events.Until("grace paused the room")
	control("end")
	_, podium := events.Until("there is no winner")
	seed := Decode[struct{ Seed string }](t, node.Output(t, Login{}, "room "+code+" export")).Seed
	Contains(t, podium, "Seed <code>"+seed)
	WantAbsent(t, running, seed)
	for _, format := range []string{"json", "csv"} {
		browser := node.NewBrowser(t)
		WantText(t, browser.Get(200, "/rooms/"+code+"/export."+format), node.Output(t, Login{}, "room "+code+" export --"+format))
		WantText(t, browser.Last.Header.Get("Content-Disposition"), "attachment; filename=guess-"+code+"."+format)
	}

	node.Stop()
	_, err := io.Copy(io.Discard, events)
	Must(t, err)
}

func TestWallKeepsItsOrderDuringARound(t *testing.T) {
	t.Parallel()
	node := Start(t)
	room := node.NewRoom(t, "--rounds 2 --seconds 600 --break 0 --twists off")
	events := node.NewBrowser(t).Listen("/rooms/" + room.Code + "/events")
	bob, _ := room.Seat("bob")
	ada, _ := room.Seat("ada")
	room.Control("start")
	ada.WinRound()
	bob.Expect("Round 1 of 2")
	events.Until("1 of 2 done")
	room.Control("next")
	_, before := events.Until("Round 2 of 2")

	bob.WinRound()
	_, wall := events.Until("1 of 2 done")
	rows := regexp.MustCompile(`<tr data-seat.*?</tr>`).FindAllString(wall, -1)
	Contains(t, rows[0], "<td>1</td>", "ada", `x2="100%" y1="50%" y2="50%"/><circle`, `class="guesses">0<`)
	Contains(t, rows[1], "<td>2</td>", "bob", `x2="20%"`, "✓")
	WantAbsent(t, rows[0], "✓")

	// Of a round's play, only ticks and counts may change the wall.
	progress := regexp.MustCompile(`<span class="done".*?</span>|class="guesses">\d+|\d+ of 2 done|id="seconds">\d+|value="\d+"`)
	WantText(t, progress.ReplaceAllString(wall, ""), progress.ReplaceAllString(before, ""))

	room.Control("end")
	_, podium := events.Until("Final standings")
	Contains(t, podium, "Names digest <code>"+Decode[tournament.Export](t, room.Control("export")).NamesDigest)
}

func TestBelievesOnlyNamedProxies(t *testing.T) {
	t.Parallel()
	admin := NewLogin(t, "root")
	withAdmin := func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" }
	direct, proxied := Start(t, withAdmin), Start(t, withAdmin, trustLoopback)
	for _, node := range []*Node{direct, proxied} {
		node.Output(t, admin, "admin ban 192.0.2.0/24")
	}
	get(t, direct, 200, "/", "X-Forwarded-For", "192.0.2.7")
	for hops, status := range map[string]int{
		"192.0.2.7":               403,
		"192.0.2.7:4000":          403,
		"::ffff:192.0.2.7":        403,
		"198.51.100.1, 192.0.2.7": 403,
		"192.0.2.7, 127.0.0.1":    403,
		"192.0.2.7, 198.51.100.1": 200,
		"192.0.2.7, unknown":      200,
	} {
		get(t, proxied, status, "/api/stats", "X-Forwarded-For", hops)
	}
	get(t, proxied, 403, "/", "X-Forwarded-For", "198.51.100.1", "X-Forwarded-For", "192.0.2.7")

	direct.Output(t, admin, "admin ban 127.0.0.1/32")
	Contains(t, get(t, direct, 403, "/play"), "banned")
	Contains(t, openSocket(t, direct, "", "").ExpectEnd(), "banned")
	get(t, direct, 200, "/healthz")
}

func TestStreamsCountAgainstTheirAddress(t *testing.T) {
	t.Parallel()
	oneEach := func(c *server.Config) { c.Limits.PerAddress = 1 }
	direct := Start(t, oneEach)
	openSocket(t, direct, "", "").Expect(Lobby)
	refused, err := direct.NewBrowser(t).Open("/")
	Must(t, err)
	defer refused.Body.Close()
	reason, err := io.ReadAll(refused.Body)
	Must(t, err)
	Contains(t, refused.Status+string(reason), "503", "Too many connections")

	proxied := Start(t, oneEach, trustLoopback)
	code, _ := hostRoom(t, proxied, "")
	watcher := proxied.NewBrowser(t)
	watcher.Header.Set("X-Forwarded-For", "192.0.2.1")
	stream := watcher.Listen("/rooms/" + code + "/events")
	Contains(t, get(t, proxied, 503, "/", "X-Forwarded-For", "192.0.2.1"), "Too many connections")
	get(t, proxied, 200, "/", "X-Forwarded-For", "192.0.2.2")
	stream.Close()
	Eventually(t, "the place is free again", func() bool {
		response, err := watcher.Open("/")
		Must(t, err)
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

func TestSlowsAnAddressAfterItsBurst(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Rate = 1 })
	conn, err := net.Dial("tcp", node.Web)
	Must(t, err)
	c := NewClient(t, conn, conn, conn.Close)
	c.Type(strings.Repeat("HEAD /api/x HTTP/1.1\r\nHost: a\r\n\r\n", 10_500))
	AwaitRefusals(t, node, "rate", 1)
	get(t, node, 200, "/") // but never refused
}

func TestLinkWorksFromAPhone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		adjust func(*server.Config)
		want   string
	}{
		"the address that the projector used": {func(*server.Config) {}, "http://192.0.2.9:2280"},
		"as a proxy saw it":                   {trustLoopback, "https://192.0.2.9:2280"},
		"or what the operator says":           {func(c *server.Config) { c.WebURL = "https://guess.example.org" }, "https://guess.example.org"},
	} {
		t.Run(name, func(t *testing.T) {
			node := Start(t, c.adjust)
			code, _ := hostRoom(t, node, "")
			page := get(t, node, 200, "/rooms/"+code, "Host", "192.0.2.9:2280", "X-Forwarded-Proto", "https")
			Contains(t, page, `href="`+c.want+"/play?room="+code)
		})
	}
}

func TestBoardIsPagedAndShowsOnesOwnRow(t *testing.T) {
	t.Parallel()
	node := Start(t)
	var passcode string
	for games, name := range []string{"third", "second", "first"} {
		c := node.TelnetLobby(t)
		passcode = cmp.Or(passcode, CodeIn(t, c.Do("name "+name)))
		c.PlayClassic(games + 1)
	}
	browser := node.NewBrowser(t)
	browser.Post(200, "/me", "do", "login", "name", "third", "passcode", passcode)
	Eventually(t, "all are ranked", func() bool { return strings.Contains(browser.Get(200, "/?by=games&limit=1"), "3 ranked") })

	const ownRow = `class="own" aria-current="true"><td>3</td>`
	first := browser.Get(200, "/?by=games&limit=1")
	Contains(t, first, "<bdi>first", ownRow, "page=2", ">Next<")
	WantAbsent(t, first, "<bdi>second", "Previous")
	Contains(t, browser.Get(200, "/?by=games&limit=1&page=2"), "<bdi>second", ownRow, "page=1", "page=3")
	last := browser.Get(200, "/?by=games&limit=1&page=3")
	WantAbsent(t, last, ">Next<", "<bdi>second")
	if rows := strings.Count(last, ownRow); rows != 1 {
		t.Errorf("one's own row is there %d times", rows)
	}
	Contains(t, browser.Get(200, "/players/third"), "<dt>game</dt><dd>1</dd>")
}
