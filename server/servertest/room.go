package servertest

import (
	"database/sql"
	"errors"
	"strconv"
	"testing"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server"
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
func (n *Node) NewRoom(t testing.TB, options string) Room {
	t.Helper()
	host := NewLogin(t, "hana")
	made := Decode[struct{ Code string }](t, n.Output(t, host, "host --json --seconds 600 --break 0 "+options))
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

// GuessZero makes a guess that cannot end the game.
func (c *Client) GuessZero() {
	c.t.Helper()
	c.Expect(`Your guess\? `)
	c.Send("0")
	c.Expect("higher")
}
