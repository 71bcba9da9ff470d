package servertest

import (
	"database/sql"
	"errors"
	"strconv"
	"strings"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/verify"
	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/store"
)

// StartOn is Start on a database, which is SQLite if db is empty.
func StartOn(t testing.TB, db string, adjustments ...func(*server.Config)) *Node {
	t.Helper()
	return Start(t, append(adjustments, func(c *server.Config) { c.DB = db })...)
}

// RunSQL changes a database behind the server's back. The driver is sqlite or pgx.
func RunSQL(t testing.TB, driver, address, statement string) {
	t.Helper()
	db, err := sql.Open(driver, address)
	Must(t, err)
	_, err = db.Exec(statement)
	Must(t, errors.Join(err, db.Close()))
}

// ChangeDatabase is RunSQL on the node's own database.
func (n *Node) ChangeDatabase(t testing.TB, statement string) {
	t.Helper()
	if n.DB == "" {
		RunSQL(t, "sqlite", store.Path(n.Data)+"?_pragma=busy_timeout(30000)", statement)
	} else {
		RunSQL(t, "pgx", n.DB, statement)
	}
}

// ModeTotals are part of what stats says of a mode.
type ModeTotals struct{ Games, Guesses, Abandoned int }

// Totals returns those of a named player, or of --global.
func (n *Node) Totals(t testing.TB, whose string, mode game.Mode) ModeTotals {
	t.Helper()
	return Decode[struct{ Modes map[game.Mode]ModeTotals }](t, n.Output(t, Login{}, "stats --json "+whose)).Modes[mode]
}

// A Room is a room, its host, and the node through which a test reaches it.
type Room struct {
	*Node
	Host Login
	Code string
	t    testing.TB
}

// NewRoom has hana host a room with long rounds and no breaks, unless the options say otherwise.
// Its seed is fixed: no secret of the first seats and rounds lies at an end of its range.
func (n *Node) NewRoom(t testing.TB, options string) Room {
	t.Helper()
	host := NewLogin(t, "hana")
	made := Decode[struct{ Code string }](t, n.Output(t, host, "host --json --seconds 600 --break 0 "+options))
	n.ChangeDatabase(t, "UPDATE rooms SET seed = 'seed' WHERE code = '"+made.Code+"'")
	return Room{n, host, made.Code, t}
}

// Via returns the room as reached through another node.
func (r Room) Via(node *Node) Room {
	r.Node = node
	return r
}

// Control runs a room command as the host.
func (r Room) Control(command string) string {
	r.t.Helper()
	return r.Output(r.t, r.Host, "room "+r.Code+" "+command)
}

// Export returns the finished tournament, which must verify.
func (r Room) Export() tournament.Export {
	r.t.Helper()
	export, err := verify.Export(strings.NewReader(r.Control("export")))
	Must(r.t, err)
	return export
}

// Standings are what standings --json gives.
func (r Room) Standings() rooms.Standings {
	r.t.Helper()
	return Decode[rooms.Standings](r.t, r.Control("standings --json"))
}

// Join takes or resumes a seat over SSH.
func (r Room) Join(login Login) *Client {
	r.t.Helper()
	c := r.SSHLobby(r.t, login)
	c.Send("join " + r.Code)
	c.Expect("You play as")
	return c
}

// Seat is Join for a new player.
func (r Room) Seat(name string) (*Client, Login) {
	r.t.Helper()
	login := NewLogin(r.t, name)
	return r.Join(login), login
}

// WinRound waits for a round, and wins it by halving.
func (c *Client) WinRound() {
	c.t.Helper()
	match := c.Expect(`Round \d+ of \d+: between (\d+) and (\d+)`)
	low, _ := strconv.Atoi(match[1])
	high, _ := strconv.Atoi(match[2])
	_, err := c.Search(game.Span{Low: low, High: high}, game.Span.Median)
	Must(c.t, err)
}

// Miss guesses 1 in round 1 of a NewRoom, where that is too low, as 100 is too high.
func (c *Client) Miss() {
	c.t.Helper()
	c.Expect(`Your guess\? `)
	c.Send("1")
	c.Expect("higher")
}
