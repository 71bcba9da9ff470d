// Package phone has the pages that are played: games, a seat in a room, and a
// host's buttons. They are forms that work without script.
package phone

import (
	"embed"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/web/page"
)

//go:embed templates
var files embed.FS

// Routes are the package's pages.
var Routes = []page.Route{
	{Path: "/play", Get: play, Post: map[string]page.Handler{
		"start": startGame,
		"move":  makeMove,
		"join":  inRoom(join),
		"guess": inRoom(guessInRoom),
	}},
	{Path: "/play/events", Get: seatEvents},
	{Path: "/host", Get: host, Post: map[string]page.Handler{
		"make":    makeRoom,
		"control": inRoom(control),
	}},
	{Path: "/host/events", Get: inRoom(hostEvents)},
}

func play(r *page.Request) error {
	if code := codes.Group.Parse(r.FormValue("room")); code != "" {
		return r.Redirect("/groups/" + code)
	}
	if r.FormValue("room") != "" {
		return inRoom(showSeat)(r)
	}
	return showGameOrMenu(r)
}

// inRoom serves the room that the parameter "room" names.
func inRoom(serve func(*page.Request, *hub.Room) error) page.Handler {
	return func(r *page.Request) error {
		room, err := r.Visitor.OpenRoom(r.FormValue("room"))
		if err != nil {
			return err
		}
		defer room.Close()
		return serve(r, room)
	}
}

// throttledIfLong calls show, which judges each guess of a game again. Nobody who
// plays to win is held back.
func throttledIfLong(r *page.Request, hunt game.Hunt, show page.Handler) error {
	if len(hunt.Guesses) > mostReviewed {
		show = page.Costly(show)
	}
	return show(r)
}

// numbers reads whole numbers from a form, by the names of their fields.
func numbers(r *page.Request, fields map[string]*int) error {
	for name, target := range fields {
		word, rest := game.NextWord(r.PostFormValue(name))
		number, ok := game.ParseNumber(word)
		if !ok || rest != "" {
			return refusal.New(refusal.Invalid, "Please give the %s as one whole number.", name)
		}
		*target = number
	}
	return nil
}
