package web

import (
	"io"
	"net/http"

	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

func apiStats(r *page.Request) error {
	stats, err := r.Hub.GlobalStats()
	if err != nil {
		return err
	}
	return page.SendJSON(r, stats)
}

func apiPlayer(r *page.Request) error {
	stats, err := r.Hub.PlayerStats(r.PathValue("name"))
	if err != nil {
		return err
	}
	return page.SendJSON(r, stats)
}

func apiTop(r *page.Request) error {
	query, err := boardQuery(r)
	if err != nil {
		return err
	}
	board, err := r.Hub.Board(query)
	if err != nil {
		return err
	}
	return page.SendJSON(r, board.Rows)
}

func boardQuery(r *page.Request) (results.BoardQuery, error) {
	return results.ParseBoardQuery(r.FormValue("mode"), r.FormValue("by"), r.FormValue("period"), r.FormValue("limit"))
}

type roomHandler func(*page.Request, *rooms.Room) error

// inRoom serves the room that the path names.
func inRoom(serve roomHandler) page.Handler {
	return func(r *page.Request) error {
		room, err := r.Hub.WatchRoom(r.Context(), r.Client.Addr(), r.PathValue("code"))
		if err != nil {
			return err
		}
		defer room.Close()
		return serve(r, room)
	}
}

// costly begins once the room is found, so that the wait after a wrong code is not taken for work.
func costly(serve roomHandler) roomHandler {
	return func(r *page.Request, room *rooms.Room) error {
		return page.Costly(func(r *page.Request) error { return serve(r, room) })(r)
	}
}

func apiRoom(r *page.Request, room *rooms.Room) error { return page.SendJSON(r, room.Standings()) }

func exportJSON(r *page.Request, room *rooms.Room) error {
	export, err := room.Export()
	if err != nil {
		return err
	}
	return r.Download("guess-"+room.Code+".json", export.WriteJSON)
}

func exportCSV(r *page.Request, room *rooms.Room) error {
	export, err := room.Export()
	if err != nil {
		return err
	}
	return r.Download("guess-"+room.Code+".csv", func(w io.Writer) error { return view.WriteExportCSV(w, export) })
}

func (s *Site) health(w http.ResponseWriter, _ *http.Request) {
	if !s.hub.Healthy() {
		http.Error(w, "results cannot be stored", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
