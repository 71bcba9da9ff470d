package web

import (
	"encoding/json"
	"io"
	"net/http"

	"guess.example.org/guess/server/hub/results"
	"guess.example.org/guess/server/hub/rooms"
)

func (s *Site) apiStats(w http.ResponseWriter, _ request) error {
	stats, err := s.hub.GlobalStats()
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, stats)
}

func (s *Site) apiPlayer(w http.ResponseWriter, r request) error {
	stats, err := s.hub.PlayerStats(r.PathValue("name"))
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, stats)
}

func (s *Site) apiTop(w http.ResponseWriter, r request) error {
	_, board, err := s.board(r)
	if err != nil {
		return err
	}
	return sendJSON(w, http.StatusOK, board.Rows)
}

func apiRoom(w http.ResponseWriter, _ request, room *rooms.Room) error {
	return sendJSON(w, http.StatusOK, room.Standings())
}

// board returns the board that a request's parameters ask for.
func (s *Site) board(r request) (results.BoardQuery, results.Board, error) {
	asked := r.URL.Query()
	query, err := results.ParseBoardQuery(asked.Get("mode"), asked.Get("by"), asked.Get("period"), asked.Get("limit"))
	if err != nil {
		return query, results.Board{}, failure{err, http.StatusBadRequest}
	}
	board, err := s.hub.Board(query)
	return query, board, err
}

func (s *Site) health(w http.ResponseWriter, _ *http.Request) {
	if !s.hub.Healthy() {
		http.Error(w, "results cannot be stored", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

func sendJSON[T any](w http.ResponseWriter, status int, value T) error {
	body, err := json.Marshal(value)
	if err == nil {
		send(w, status, "application/json", append(body, '\n'))
	}
	return err
}
