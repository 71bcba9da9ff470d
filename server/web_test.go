package server_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"guess.example.org/guess/server"
	"guess.example.org/guess/server/peer"
	. "guess.example.org/guess/server/servertest"
)

const scriptTitle = "<script>alert(1)</script>"

// webRequest asks for a path, with headers as names and values in turn.
func webRequest(t *testing.T, node *Node, path string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+node.Web+path, nil)
	Must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	Must(t, err)
	return response
}

// webGet returns the body of an answer that must have the given status.
func webGet(t *testing.T, node *Node, status int, path string, headers ...string) string {
	t.Helper()
	response := webRequest(t, node, path, headers...)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if Must(t, err); response.StatusCode != status {
		t.Fatalf("%s %v: status %d, want %d:\n%s", path, headers, response.StatusCode, status, body)
	}
	Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
	return string(body)
}

// webRoom has grace host a room, and returns its code and a way to run it.
func webRoom(t *testing.T, node *Node, options string) (code string, control func(command string)) {
	t.Helper()
	host := NewLogin(t, "grace")
	code = Decode[struct{ Code string }](t, node.Output(t, host, `host --json --title "`+scriptTitle+`" `+options)).Code
	return code, func(command string) { node.Output(t, host, "room "+code+" "+command) }
}

// webSeat seats a new player by telnet.
func webSeat(t *testing.T, node *Node, code, name string) *Client {
	t.Helper()
	c := node.TelnetLobby(t)
	c.Do("name " + name)
	c.Send("join " + code)
	c.Expect("You play as")
	return c
}

func wantAbsent(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("want no %q in:\n%s", part, text)
		}
	}
}

func trustLoopbackForWeb(c *server.Config) {
	c.WebProxies = peer.Networks{netip.MustParsePrefix("127.0.0.1/32")}
}

func TestWebShowsWhatCommandsShow(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, _ := webRoom(t, node, "")
	for _, name := range []string{"O'Brien", "山田"} {
		c := node.TelnetLobby(t)
		c.Do("name " + name)
		c.PlayClassic(5)
	}
	webSeat(t, node, code, "ada")
	Eventually(t, "both are ranked", func() bool { return strings.Count(webGet(t, node, 200, "/api/top"), `"rank"`) == 2 })

	for path, command := range map[string]string{
		"/api/stats":                           "stats --global",
		"/api/top":                             "top",
		"/api/top?by=games&period=all&limit=1": "top --by games --limit 1",
		"/api/top?mode=nine":                   "top nine",
		"/api/players/山田":                      "stats 山田",
		"/api/rooms/" + strings.ToLower(code):  "room " + code + " standings",
	} {
		wantText(t, webGet(t, node, 200, path), node.Output(t, Login{}, command+" --json"))
	}

	home := webGet(t, node, 200, "/")
	Contains(t, home, "ssh -p ", "telnet localhost", "SHA256:", `href="/players/O%27Brien"`, "<dd>10</dd>", "<rect")
	wantAbsent(t, home, code, "<script")
	Contains(t, webGet(t, node, 200, "/players/o%27brien"), "O&#39;Brien", "<dd>5</dd>", "rank ", "<rect")
	Contains(t, webGet(t, node, 200, "/players/ada"), "No games yet")
	Contains(t, webGet(t, node, 200, "/?mode=nine"), "Nobody is on this board yet")

	room := webGet(t, node, 200, "/rooms?room=+"+strings.ToLower(code))
	Contains(t, room, "&lt;script&gt;alert(1)", "join "+code, "/play?room="+code, "<bdi>ada</bdi>", "Only this computer can join")
	wantAbsent(t, room, scriptTitle)
	for _, link := range regexp.MustCompile(`"(/static/.*?)"`).FindAllStringSubmatch(room+webGet(t, node, 200, "/play"), -1) {
		webGet(t, node, 200, link[1])
	}
}

func TestWebAnswersBadRequestsInWords(t *testing.T) {
	t.Parallel()
	node := Start(t)
	Contains(t, webGet(t, node, 400, "/api/top?limit=0"), `{"error":"The limit is`)
	Contains(t, webGet(t, node, 400, "/?by=luck"), "by skill, guesses or games")
	for path, reason := range map[string]string{
		"/api/players/nobody":      `{"error":"There is no player`,
		"/players/%00%ff":          "no player",
		"/api/rooms/BBBBB":         `{"error":"There is no room`,
		"/rooms/BBBBB/events":      "no room",
		"/rooms":                   "no room",
		"/api/rooms":               "no such page",
		"/play?room=BBBBB%0Alogin": "no room",
		"/static/1/..%2fweb.go":    "no such page",
		"/metrics":                 "no such page",
	} {
		Contains(t, webGet(t, node, 404, path), reason)
	}
	for request, status := range map[string]string{
		"GET / HTTP/1.1\r\nHost: a\r\nCookie: " + strings.Repeat("x", 30_000): "431",
		"GET / HTTP/1.1\r\nHost: a\r\nContent-Length: 100":                    "400",
		"POST /api/stats HTTP/1.1\r\nHost: a":                                 "405",
	} {
		conn, err := net.Dial("tcp", node.Web)
		Must(t, err)
		c := NewClient(t, conn, conn, conn.Close)
		c.Type(request + "\r\n\r\n")
		c.Expect("HTTP/1.1 " + status)
	}
}

// nextWall reads events until one has a text, and returns its clock and its HTML.
func nextWall(t *testing.T, events *bufio.Reader, text string) (millis int, html string) {
	t.Helper()
	for !strings.Contains(html, text) {
		var lines [3]string
		for i := range lines {
			line, err := events.ReadString('\n')
			Must(t, err)
			lines[i] = strings.TrimSpace(strings.TrimPrefix(line, "data: "))
		}
		var err error
		millis, err = strconv.Atoi(lines[0])
		Must(t, err)
		html = lines[1]
	}
	return millis, html
}

func TestWebEventsFollowARoom(t *testing.T) {
	t.Parallel()
	node := Start(t)
	code, control := webRoom(t, node, "--rounds 1 --seconds 600 --break 0")
	response := webRequest(t, node, "/rooms/"+code+"/events")
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	nextWall(t, events, "<b>0</b> here")
	for i := range 12 {
		webSeat(t, node, code, "player"+strconv.Itoa(i))
	}
	nextWall(t, events, "<b>12</b> here")

	control("start")
	millis, running := nextWall(t, events, "Round 1 of 1")
	if rows := strings.Count(running, "data-seat"); rows != 10 || millis <= 0 || millis > 600_000 {
		t.Fatalf("%d rows and %d ms left", rows, millis)
	}
	Contains(t, running, "and 2 more", "0 of 12 done")
	control("pause")
	nextWall(t, events, "grace paused the room")
	control("end")
	_, podium := nextWall(t, events, "Final standings")
	seed := Decode[struct{ Seed string }](t, node.Output(t, Login{}, "room "+code+" export")).Seed
	Contains(t, podium, "Seed <code>"+seed)
	wantAbsent(t, running, seed)

	node.Stop()
	_, err := io.Copy(io.Discard, events)
	Must(t, err)
}

func TestWebBelievesOnlyNamedProxies(t *testing.T) {
	t.Parallel()
	admin := NewLogin(t, "root")
	withAdmin := func(c *server.Config) { c.Admins = admin.Key.Save(t) + ".pub" }
	direct, proxied := Start(t, withAdmin), Start(t, withAdmin, trustLoopbackForWeb)
	for _, node := range []*Node{direct, proxied} {
		node.Output(t, admin, "admin ban 192.0.2.0/24")
	}
	webGet(t, direct, 200, "/", "X-Forwarded-For", "192.0.2.7")
	for hops, status := range map[string]int{
		"192.0.2.7":               403,
		"192.0.2.7:4000":          403,
		"::ffff:192.0.2.7":        403,
		"198.51.100.1, 192.0.2.7": 403,
		"192.0.2.7, 127.0.0.1":    403,
		"192.0.2.7, 198.51.100.1": 200,
		"192.0.2.7, unknown":      200,
	} {
		webGet(t, proxied, status, "/api/stats", "X-Forwarded-For", hops)
	}
	webGet(t, proxied, 403, "/", "X-Forwarded-For", "198.51.100.1", "X-Forwarded-For", "192.0.2.7")

	direct.Output(t, admin, "admin ban 127.0.0.1/32")
	Contains(t, webGet(t, direct, 403, "/play"), "banned")
	Contains(t, openSocket(t, direct, "", "").ExpectEnd(), "banned")
	webGet(t, direct, 200, "/healthz")
}

func TestWebStreamsCountAgainstTheirAddress(t *testing.T) {
	t.Parallel()
	oneEach := func(c *server.Config) { c.Limits.PerAddress = 1 }
	direct := Start(t, oneEach)
	openSocket(t, direct, "", "").Expect(Lobby)
	refused := webRequest(t, direct, "/")
	defer refused.Body.Close()
	reason, err := io.ReadAll(refused.Body)
	Must(t, err)
	Contains(t, refused.Status+string(reason), "503", "Too many connections")

	proxied := Start(t, oneEach, trustLoopbackForWeb)
	code, _ := webRoom(t, proxied, "")
	stream := webRequest(t, proxied, "/rooms/"+code+"/events", "X-Forwarded-For", "192.0.2.1")
	Contains(t, webGet(t, proxied, 503, "/", "X-Forwarded-For", "192.0.2.1"), "Too many connections")
	webGet(t, proxied, 200, "/", "X-Forwarded-For", "192.0.2.2")
	stream.Body.Close()
	Eventually(t, "the place is free again", func() bool {
		response := webRequest(t, proxied, "/", "X-Forwarded-For", "192.0.2.1")
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}

func TestWebSlowsAnAddressAfterItsBurst(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Rate = 1 })
	conn, err := net.Dial("tcp", node.Web)
	Must(t, err)
	c := NewClient(t, conn, conn, conn.Close)
	c.Type(strings.Repeat("HEAD /api/x HTTP/1.1\r\nHost: a\r\n\r\n", 10_500))
	Eventually(t, "the address is slowed", func() bool {
		response, err := http.Get("http://" + node.Metrics + "/metrics")
		Must(t, err)
		defer response.Body.Close()
		metrics, err := io.ReadAll(response.Body)
		return err == nil && strings.Contains(string(metrics), `guess_refusals_total{reason="rate"}`)
	})
	webGet(t, node, 200, "/") // but never refused
}

func TestWebLinkWorksFromAPhone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		adjust func(*server.Config)
		want   string
	}{
		"the address that the projector used": {func(*server.Config) {}, "http://192.0.2.9:2280"},
		"as a proxy saw it":                   {trustLoopbackForWeb, "https://192.0.2.9:2280"},
		"or what the operator says":           {func(c *server.Config) { c.WebURL = "https://guess.example.org" }, "https://guess.example.org"},
	} {
		t.Run(name, func(t *testing.T) {
			node := Start(t, c.adjust)
			code, _ := webRoom(t, node, "")
			page := webGet(t, node, 200, "/rooms/"+code, "Host", "192.0.2.9:2280", "X-Forwarded-Proto", "https")
			Contains(t, page, `href="`+c.want+"/play?room="+code)
		})
	}
}
