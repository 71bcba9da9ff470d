package phone

import (
	"errors"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

var (
	joinPage = page.Parse(files, "join.html")
	seatPage = page.Parse(files, "seat.html", "room.html", "hunt.html")
)

type seatView struct {
	roomView
	Name string
	// ByCode is set for a seat that a host's code opened, which is no login.
	ByCode bool
	// Hunt is the seat's search in the last round that began. It shows as Open
	// while it takes guesses, and as Result afterwards.
	Hunt   game.Hunt
	Open   *huntView
	Result scoreboard.RoundResult
}

// newSeatView takes a nil seat for somebody who comes after the end.
func newSeatView(room *hub.Room, seat *rooms.Seat) *seatView {
	// An open hunt needs no table, which keeps a guess cheap.
	if status := room.Status(); seat != nil && status.Phase == tournament.Playing {
		if hunt := seat.Hunt(status.Round); !hunt.Over() {
			return &seatView{roomView: roomView{Room: page.Room{Status: status}}, Hunt: hunt, Open: newHuntView(hunt)}
		}
	}
	v := &seatView{roomView: newRoomView(room, seat)}
	if seat == nil {
		return v
	}
	v.Name, v.Result = seat.Name(), seat.Result(v.Round)
	v.Hunt, v.ByCode = v.Result.Hunt, room.SeatedByCode()
	if v.Phase == tournament.Playing && !v.Hunt.Over() { // the round began a moment ago
		v.Open = newHuntView(v.Hunt)
	}
	return v
}

// Version rises with the room's stage and with each of the seat's guesses.
func (v *seatView) Version() int { return v.Stage()*(game.MaxGuesses+1) + len(v.Hunt.Guesses) }

// Place is the seat's rank, as in "3rd".
func (v *seatView) Place() string { return ordinal(*v.Own.Rank) }

// Review draws the guesses of Hunt.
func (v *seatView) Review() *review { return newReview(v.Hunt) }

// heldSeat returns the seat that the browser may play in.
func heldSeat(room *hub.Room) (*rooms.Seat, error) {
	seat, err := room.SeatOf()
	if err != nil {
		return nil, err
	}
	return seat, seat.Lost()
}

func showSeat(r *page.Request, room *hub.Room) error {
	seat, err := heldSeat(room)
	switch {
	case errors.Is(err, tournament.ErrKicked):
		return err
	case err != nil && room.Status().Phase != tournament.Finished:
		return showJoinForm(r, room)
	}
	v := newSeatView(room, seat)
	v.Timed = true
	return throttledIfLong(r, v.Hunt, func(r *page.Request) error { return page.Show(r, seatPage, v) })
}

func showJoinForm(r *page.Request, room *hub.Room) error {
	form := struct {
		rooms.Status
		Player, Typed, Group            string
		Full                            error
		AskPasscode, HasGames, TakeOver bool
	}{
		Status: room.Status(), Player: r.Visitor.Name(), Typed: r.PostFormValue("name"), Full: room.Vacancy(),
		AskPasscode: r.Refused == refusal.NameTaken || r.Refused == refusal.WrongCode, TakeOver: r.Refused == refusal.SeatInUse,
	}
	g, err := room.Group()
	if err != nil {
		return err
	}
	if g.Code != "" {
		form.Group = "This room is part of the group " + g.Title + ", which you join too. " + view.OwnerSees(g.Group, false)
	}
	if form.AskPasscode {
		games, err := r.Visitor.LatestGames(1)
		if err != nil {
			return err
		}
		form.HasGames = len(games) > 0
	}
	return page.Show(r, joinPage, form)
}

// join settles who the browser is, and seats them.
func join(r *page.Request, room *hub.Room) error {
	name, passcode := r.PostFormValue("name"), strings.TrimSpace(r.PostFormValue("passcode"))
	_, unseated := heldSeat(room)
	_, unknown := r.Hub.Find(name)
	var err error
	switch {
	case unseated == nil: // the form was sent twice
		return r.Done(play)
	case passcode != "" && room.IsSeatCode(passcode):
		if _, err := room.SitByCode(passcode); err != nil {
			return err
		}
		return r.Done(play)
	case !r.Visitor.Guest():
	case passcode != "" && unknown == nil:
		err = r.LogIn()
	case unknown != nil && room.Vacancy() != nil: // before a player is made for nothing
		err = room.Vacancy()
	default:
		err = r.Claim(name)
	}
	if err != nil {
		return err
	}
	if _, err := room.Sit(r.PostFormValue("take") != ""); err != nil {
		return err
	}
	return r.Done(play)
}

func guessInRoom(r *page.Request, room *hub.Room) error {
	var round, turn, guess int
	if err := numbers(r, map[string]*int{"round": &round, "turn": &turn, "guess": &guess}); err != nil {
		return err
	}
	seat, err := room.SeatOf()
	if err != nil {
		return err
	}
	// A guess that is refused because it is there already was sent twice.
	err = seat.Guess(round, turn, guess)
	if made := seat.Hunt(round).Guesses; err != nil && (turn < 1 || turn > len(made) || made[turn-1] != guess) {
		return err
	}
	return r.Done(func(r *page.Request) error { return showSeat(r, room) })
}

// seatEvents streams the seat's page. While it does, the room waits for the seat.
func seatEvents(r *page.Request) error {
	if err := r.Enter(); err != nil {
		return err
	}
	defer r.Visitor.Leave()
	r.Visitor.SetActivity(string(game.ModeTournament))
	return inRoom(func(r *page.Request, room *hub.Room) error {
		if _, err := heldSeat(room); err == nil && room.Status().Phase != tournament.Finished {
			seat, err := room.Sit(false)
			if err != nil {
				return err
			}
			defer seat.Leave()
		}
		return page.Live(r, seatPage, func() (page.Update[*seatView], error) {
			seat, err := heldSeat(room)
			if err != nil {
				return page.Update[*seatView]{}, err
			}
			v := newSeatView(room, seat)
			r.Visitor.SetGuesses(len(v.Hunt.Guesses))
			return page.Update[*seatView]{Data: v, Left: v.Left, Changed: v.ForPlayers}, nil
		})
	})(r)
}
