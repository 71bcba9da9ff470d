package web

import (
	"cmp"
	"embed"
	"maps"
	"net/url"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

//go:embed templates
var files embed.FS

var (
	homePage   = page.Parse(files, "home.html", "modes.html")
	playerPage = page.Parse(files, "player.html", "modes.html")
)

// A modeView is one mode's totals, with their histogram.
type modeView struct {
	results.ModeStats
	game.ModeInfo
	Bars []histogramBar
}

type histogramBar struct {
	Guesses string
	Games   int64
	Percent int
}

// playedModes leaves out the modes that have no games.
func playedModes(stats results.Stats) (views []modeView) {
	for _, info := range game.Modes {
		if totals := stats.Modes[info.Mode]; totals.Games+totals.Abandoned > 0 {
			views = append(views, modeView{totals, info, histogram(stats.Histograms[info.Mode])})
		}
	}
	return views
}

// histogram has a bar for each number of guesses, from the fewest that a game took to the most.
func histogram(counts []int64) (bars []histogramBar) {
	shown, most := 0, slices.Max(counts)
	for i, games := range counts {
		if games == 0 && len(bars) == 0 {
			continue
		}
		bar := histogramBar{view.Whole(i + 1), games, page.Percent(float64(games), float64(most))}
		if i == len(counts)-1 {
			bar.Guesses += "+"
		}
		bars = append(bars, bar)
		if games > 0 {
			shown = len(bars)
		}
	}
	return bars[:shown]
}

// A boardView is one page of a board.
type boardView struct {
	results.BoardQuery
	Choices [][]choice
	// Rows include the asker's own, wherever it ranks.
	Rows           []boardRow
	Ranked         int
	Previous, Next string
}

// A choice is a link to a board that differs in one respect.
type choice struct {
	Label, URL string
	Chosen     bool
}

type boardRow struct {
	results.BoardRow
	Bar int
	Own bool
}

func newBoardView(r *page.Request) (boardView, error) {
	const mostRows, mostPages = 100, 1_000_000
	query, err := boardQuery(r)
	if err != nil {
		return boardView{}, err
	}
	number, _ := game.ParseNumber(r.FormValue("page"))
	number = min(max(number, 1), mostPages)
	query.Limit = min(query.Limit, mostRows)
	query.Offset = (number - 1) * query.Limit
	board, err := r.Visitor.Board(query)
	if err != nil {
		return boardView{}, err
	}

	shown := url.Values{"mode": {string(query.Mode)}, "by": {string(query.By)}, "period": {string(query.Period)}, "limit": {view.Whole(query.Limit)}}
	link := func(key, value string) string {
		other := maps.Clone(shown)
		other.Set(key, value)
		if key == "mode" && (value == string(game.ModeDaily) || query.Mode == game.ModeDaily) { // it has one order and one period
			other = url.Values{key: {value}}
		}
		return "/?" + other.Encode() + "#board"
	}
	vary := func(key string, values ...string) (choices []choice) {
		for _, value := range values {
			choices = append(choices, choice{cmp.Or(view.PeriodLabels[value], value), link(key, value), value == shown.Get(key)})
		}
		return choices
	}
	v := boardView{BoardQuery: query, Rows: boardRows(board, query.By), Ranked: board.Ranked, Choices: [][]choice{vary("mode", "classic", "daily", "nine")}}
	if query.Mode != game.ModeDaily {
		v.Choices = append(v.Choices, vary("by", "skill", "guesses", "games"), vary("period", "day", "week", "all"))
	}
	if number > 1 {
		v.Previous = link("page", view.Whole(number-1))
	}
	if number*query.Limit < board.Ranked {
		v.Next = link("page", view.Whole(number+1))
	}
	return v, nil
}

func boardRows(board results.Board, by results.Order) (rows []boardRow) {
	all, own := board.Rows, board.Own
	isOwn := func(row results.BoardRow) bool { return own != nil && row.Name == own.Name }
	if own != nil && !slices.ContainsFunc(all, isOwn) {
		all = append(slices.Clone(all), *own)
		slices.SortStableFunc(all, func(a, b results.BoardRow) int { return a.Rank - b.Rank })
	}
	for _, row := range all {
		bar := page.LessIsLonger(row.Score, all[len(all)-1].Score)
		if by == results.ByGames {
			bar = page.Percent(row.Score, all[0].Score)
		}
		rows = append(rows, boardRow{row, bar, isOwn(row)})
	}
	return rows
}

func (s *Site) home(r *page.Request) error {
	board, err := newBoardView(r)
	if err != nil {
		return err
	}
	stats, err := r.Hub.GlobalStats()
	if err != nil {
		return err
	}
	return page.Show(r, homePage, struct {
		view.Invitation
		Fingerprint string
		Board       boardView
		Modes       []modeView
	}{r.Invitation, s.Fingerprint, board, playedModes(stats)})
}

func player(r *page.Request) error { return showPlayer(r, r.PathValue("name")) }

func showPlayer(r *page.Request, name string) error {
	stats, err := r.Hub.PlayerStats(name)
	if err != nil {
		return err
	}
	return page.Show(r, playerPage, struct {
		Name  string
		Modes []modeView
	}{*stats.Name, playedModes(stats)})
}

// findRoom takes a code that was typed into the home page to its wall.
func findRoom(r *page.Request) error {
	code := codes.Room.Parse(r.FormValue("room"))
	if code == "" {
		return rooms.ErrNoSuchRoom
	}
	return r.Redirect("/rooms/" + code)
}

// notFound forgives a final slash.
func notFound(r *page.Request) error {
	path, slashed := strings.CutSuffix(r.URL.EscapedPath(), "/")
	if !slashed {
		return page.ErrNoSuchPage
	}
	return r.Redirect(strings.TrimSuffix(path+"?"+r.URL.RawQuery, "?"))
}
