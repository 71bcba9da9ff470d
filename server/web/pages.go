package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
)

// A modeView is one mode's totals, with their picture.
type modeView struct {
	results.ModeStats
	Mode  game.Mode
	Chart chart
}

// playedModes leaves out the modes that have no games.
func playedModes(stats results.Stats) (views []modeView) {
	for _, mode := range results.Modes {
		if m := stats.Modes[mode]; m.Games+m.Abandoned > 0 {
			views = append(views, modeView{m, mode, newChart(stats.Histograms[mode])})
		}
	}
	return views
}

// A choice is a link to a board that differs in one respect.
type choice struct {
	Label, URL string
	Chosen     bool
}

func boardChoices(query results.BoardQuery) [][]choice {
	shown := url.Values{"mode": {string(query.Mode)}, "by": {string(query.By)}, "period": {string(query.Period)}}
	vary := func(key string, values ...string) (choices []choice) {
		other := maps.Clone(shown)
		for _, value := range values {
			other.Set(key, value)
			choices = append(choices, choice{cmp.Or(view.PeriodLabels[value], value), "/?" + other.Encode() + "#board", value == shown.Get(key)})
		}
		return choices
	}
	return [][]choice{vary("mode", "classic", "nine"), vary("by", "skill", "guesses", "games"), vary("period", "day", "week", "all")}
}

type boardRow struct {
	results.BoardRow
	Bar int
}

func (s *Site) homePage(w http.ResponseWriter, r request) error {
	query, board, err := s.board(r)
	if err != nil {
		return err
	}
	stats, err := s.hub.GlobalStats()
	if err != nil {
		return err
	}
	leaders := board.Rows[:min(len(board.Rows), 100)]
	rows := make([]boardRow, len(leaders))
	for i, row := range leaders {
		rows[i] = boardRow{row, percent(row.Score, max(leaders[0].Score, leaders[len(leaders)-1].Score))}
	}
	return sendPage(w, http.StatusOK, "home.html", struct {
		view.Invitation
		Fingerprint string
		Modes       []modeView
		By          results.Order
		Choices     [][]choice
		Rows        []boardRow
		RankedFrom  int
	}{s.Sessions.Invitation, s.Fingerprint, playedModes(stats), query.By, boardChoices(query), rows, results.RankedFrom})
}

func (s *Site) playerPage(w http.ResponseWriter, r request) error {
	stats, err := s.hub.PlayerStats(r.PathValue("name"))
	if err != nil {
		return err
	}
	return sendPage(w, http.StatusOK, "player.html", struct {
		Name  string
		Modes []modeView
	}{*stats.Name, playedModes(stats)})
}

// findRoom takes a code that was typed into the home page to its projector.
func findRoom(w http.ResponseWriter, r request) error {
	code := codes.Room.Parse(r.URL.Query().Get("room"))
	if code == "" {
		return rooms.ErrNoSuchRoom
	}
	http.Redirect(w, r.Request, "/rooms/"+code, http.StatusSeeOther)
	return nil
}

func playPage(w http.ResponseWriter, r request) error {
	if typed := r.URL.Query().Get("room"); typed != "" && codes.Room.Parse(typed) == "" {
		return rooms.ErrNoSuchRoom
	}
	return sendPage(w, http.StatusOK, "play.html", struct{}{})
}
