// Package wall is the page that a projector shows of a room, and its event stream.
package wall

import (
	"embed"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/web/page"
)

//go:embed templates
var files embed.FS

var wallPage = page.Parse(files, "wall.html")

// mostRows is what fits on a wall.
const mostRows = 10

// A wall is the part of the projector that changes.
type wall struct {
	page.Room
	// Report is empty until the end.
	Report tournament.Report
	// Rows are the leaders who are not on the Podium, and More counts the rest.
	Podium, Rows []wallRow
	More         int
}

type wallRow struct {
	scoreboard.Row
	Bar int
}

func newWall(room *rooms.Room) wall {
	w := wall{Room: page.NewRoom(room)}
	var steps int
	if w.Phase == tournament.Finished {
		w.Report, _ = room.Export() // refused only before the end
		steps = len(w.Table.Podium())
	}
	if w.Round == 0 {
		return w
	}
	leaders, worst := w.Table.Rows[:min(len(w.Table.Rows), mostRows)], 0.0
	for _, row := range leaders {
		worst = max(worst, row.Score)
	}
	for _, row := range leaders {
		w.Rows = append(w.Rows, wallRow{row, page.LessIsLonger(row.Score, worst)})
	}
	w.Podium, w.Rows, w.More = w.Rows[:steps], w.Rows[steps:], len(w.Table.Rows)-len(leaders)
	return w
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

// A column is a part of the chart of openings, in percent of the chart.
type column struct {
	Class            string
	X, Width, Height float64
}

// Chart draws the last round's first guesses over the bands of the free ones.
func (w wall) Chart() (columns []column) {
	whole, most := w.Table.Puzzle.Span, 0
	add := func(class string, span game.Span, height float64) {
		each := 100 / float64(whole.Size())
		columns = append(columns, column{class, each * float64(span.Low-whole.Low), each * float64(span.Size()), height})
	}
	for _, span := range w.Table.Free {
		add("band", span, 100)
	}
	for _, opening := range w.Table.Openings {
		most = max(most, opening.Count)
	}
	for _, opening := range w.Table.Openings {
		class := "costly"
		if opening.Free {
			class = "free"
		}
		add(class, game.Span{Low: opening.Guess, High: opening.Guess}, 10+90*float64(opening.Count)/float64(most))
	}
	return columns
}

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
	code, err := page.NewQRCode(link)
	if err != nil {
		return err
	}
	data := struct {
		Wall                    wall
		Link, Site, SSH, Telnet string
		QR                      page.QRCode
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
