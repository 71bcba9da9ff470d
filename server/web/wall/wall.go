// Package wall is the page that a projector shows of a room, and its event stream.
package wall

import (
	"embed"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

//go:embed templates
var files embed.FS

var wallPage = page.Parse(files, "wall.html")

// What fits on a wall.
const (
	wallRows     = 10
	wallArrivals = 40
)

// A wall is the part of the projector that changes.
type wall struct {
	rooms.Status
	Table *scoreboard.Table
	// Report is empty until the end.
	Report tournament.Report
	// Scene is lobby, playing, break, podium or ended.
	Scene             string
	Headline          string
	Rules, LastAction string
	// Newest are the last to have arrived, before round 1. Podium and Rows follow
	// from then on. More counts the players that are left out.
	Newest       []string
	Podium, Rows []wallRow
	More         int
}

type wallRow struct {
	scoreboard.Row
	Bar int
}

func newWall(room *rooms.Room) wall {
	status := room.Status()
	w := wall{Status: status, Table: room.Table(status.Round), Rules: view.Rules(status.Settings)}
	w.Scene, w.Headline = scene(status)
	w.Report, _ = room.Export() // refused until the end
	for _, action := range room.Actions(max(status.Actions-1, 0), status.Actions) {
		w.LastAction = view.Action(action)
	}
	all := w.Table.Rows
	if status.Round == 0 {
		for _, row := range slices.Backward(all[max(len(all)-wallArrivals, 0):]) {
			w.Newest = append(w.Newest, row.Name)
		}
		return w
	}
	leaders, worst := all[:min(len(all), wallRows)], 0.0
	for _, row := range leaders {
		worst = max(worst, row.Score)
	}
	for i, row := range leaders {
		if shown := (wallRow{row, page.Percent(row.Score, worst)}); w.Scene == "podium" && i < len(w.Table.Podium()) {
			w.Podium = append(w.Podium, shown)
		} else {
			w.Rows = append(w.Rows, shown)
		}
	}
	w.More = len(all) - len(leaders)
	return w
}

func scene(status rooms.Status) (name, headline string) {
	switch {
	case status.Phase == tournament.Lobby:
		return "lobby", "Waiting for " + status.Host + " to start"
	case status.Phase == tournament.Playing:
		return "playing", fmt.Sprintf("Round %d of %d", status.Round, status.Settings.Rounds)
	case status.Phase == tournament.Break:
		return "break", fmt.Sprintf("Round %d starts in", status.Round+1)
	case status.Round == 0:
		return "ended", "The tournament ended before its first round"
	default:
		return "podium", "Final standings"
	}
}

// Seconds is the full length of the round or break.
func (w wall) Seconds() int {
	if w.Phase == tournament.Break {
		return max(w.Settings.Break, w.SecondsLeft(), 1)
	}
	return max(w.Settings.Seconds, w.SecondsLeft())
}

// Pace is the time a guess, which breaks ties.
func (r wallRow) Pace() string {
	if r.MillisPerGuess == nil {
		return ""
	}
	return fmt.Sprintf("%.1f s", *r.MillisPerGuess/1000)
}

// Fall is the places lost in the last round.
func (r wallRow) Fall() int { return -r.Move }

// IsLocal reports whether a host name leads each device to itself.
func IsLocal(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback() || addr.IsUnspecified()
}

// Page shows a room's wall, with the ways to join it.
func Page(r *page.Request, room *rooms.Room) error {
	base, err := url.Parse(r.BaseURL())
	if err != nil {
		return err
	}
	link := base.String() + "/play?room=" + room.Code
	code, err := newQRCode(link)
	if err != nil {
		return err
	}
	data := struct {
		Wall                    wall
		Link, Site, SSH, Telnet string
		QR                      qrCode
		// Local is set if only this machine can join, and Long if the lines need the wall's whole width.
		Local, Long bool
	}{
		Wall: newWall(room), Link: link, Site: strings.TrimPrefix(base.String(), "https://"), Telnet: r.Invitation.Telnet, QR: code,
		Local: IsLocal(base.Hostname()), Long: max(len(r.Invitation.SSH), len(r.Invitation.Telnet), len(base.Host)) > 24,
	}
	if r.Invitation.SSH != "" {
		data.SSH = r.Invitation.JoinBySSH(room.Code)
	}
	return page.Show(r, wallPage, data)
}
