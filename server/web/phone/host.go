package phone

import (
	"cmp"
	"slices"
	"strings"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

var (
	newRoomPage = page.Parse(files, "newroom.html")
	hostPage    = page.Parse(files, "host.html", "room.html")
)

// host shows the room that is asked for, or else the player's newest open one, or
// else the form for a new one.
func host(r *page.Request) error {
	if r.FormValue("room") != "" {
		return inRoom(showControls)(r)
	}
	if _, err := r.Visitor.Account().InCharge(); refusal.CodeOf(err) == refusal.Forbidden {
		return refusal.New(refusal.Forbidden, "%v To host, connect with that key and type: host", err)
	}
	open, err := r.Visitor.OpenRooms()
	if err != nil {
		return err
	}
	if len(open) > 0 && !r.URL.Query().Has("new") {
		return r.Redirect("/host?room=" + open[0])
	}
	last, err := r.Visitor.HostedRoom()
	if err != nil {
		return err
	}
	typed, usual := r.PostFormValue, tournament.Defaults
	return page.Show(r, newRoomPage, struct {
		Open                                                   []string
		Guest                                                  bool
		Last, Name, Title, Rounds, Seconds, Break, Game, Group string
	}{
		open, r.Visitor.Guest(), last, typed("name"), cmp.Or(typed("title"), usual.Title), cmp.Or(typed("rounds"), view.Whole(usual.Rounds)),
		cmp.Or(typed("seconds"), view.Whole(usual.Seconds)), cmp.Or(typed("break"), view.Whole(usual.Break)), typed("game"), r.FormValue("group"),
	})
}

func makeRoom(r *page.Request) error {
	settings := tournament.Defaults
	settings.Title = cmp.Or(strings.TrimSpace(console.Plain(r.PostFormValue("title"))), settings.Title)
	switch r.PostFormValue("game") {
	case "plain":
		settings.Twists = tournament.NoTwists
	case "guesses":
		settings.Twists, settings.Scoring = tournament.NoTwists, tournament.ByGuesses
	}
	if err := numbers(r, map[string]*int{"rounds": &settings.Rounds, "seconds": &settings.Seconds, "break": &settings.Break}); err != nil {
		return err
	}
	if r.Visitor.Guest() {
		if err := r.Claim(r.PostFormValue("name")); err != nil {
			return err
		}
	}
	// If the player has made a room since the form was shown, it was sent twice.
	code, err := r.Visitor.HostedRoom()
	if err == nil && code == r.PostFormValue("last") {
		code, err = r.Visitor.Host(settings, r.FormValue("group"))
	}
	if err != nil {
		return err
	}
	return r.Redirect("/host?room=" + code)
}

type hostView struct {
	roomView
	Link    string
	Players []string
	// Question, if set, asks before the command Asked.
	Question string
	Asked    rooms.Command
}

func newHostView(room *hub.Room, link string) (*hostView, error) {
	if err := cmp.Or(room.Err(), room.MayControl()); err != nil {
		return nil, err
	}
	seat, _ := room.SeatOf() // a host need not play
	v := &hostView{roomView: newRoomView(room, seat), Link: link}
	v.Players = room.Arrivals(0, v.Arrivals)
	slices.SortFunc(v.Players, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return v, nil
}

// Begun lists the rounds that have begun, the last one first.
func (v *hostView) Begun() (rounds []int) {
	for round := v.Round; round > 0; round-- {
		rounds = append(rounds, round)
	}
	return rounds
}

func joinLink(r *page.Request, room *hub.Room) string { return r.BaseURL() + "/play?room=" + room.Code }

func showControls(r *page.Request, room *hub.Room) error {
	if r.Visitor.Guest() {
		return r.Redirect("/me?next=/host?room=" + room.Code)
	}
	v, err := newHostView(room, joinLink(r, room))
	if err != nil {
		return err
	}
	v.Timed, v.Asked = true, commandIn(r, "ask")
	v.Question = map[tournament.Kind]string{
		tournament.End:    "End the tournament now?",
		tournament.Void:   "Void round " + view.Whole(v.Asked.Number) + ", so that it counts for nobody?",
		tournament.Kick:   "Remove " + v.Asked.Name + " from the tournament?",
		tournament.Reseat: "Make a code that opens the seat of " + v.Asked.Name + "?",
	}[v.Asked.Kind]
	return page.Show(r, hostPage, v)
}

// commandIn reads the command that a field of the form names.
func commandIn(r *page.Request, field string) rooms.Command {
	command := rooms.Command{Kind: tournament.Kind(r.FormValue(field))}
	switch command.Kind {
	case tournament.Extend, tournament.Void:
		command.Number, _ = game.ParseNumber(r.FormValue("number")) // the room refuses 0
	case tournament.Kick, tournament.Reseat:
		command.Name = r.FormValue("name")
	default:
	}
	return command
}

var hostCommands = []tournament.Kind{
	tournament.Start, tournament.Pause, tournament.Resume, tournament.Next, tournament.Extend, tournament.Void,
	tournament.Kick, tournament.Lock, tournament.Unlock, tournament.Reseat, tournament.End,
}

func control(r *page.Request, room *hub.Room) error {
	command, now := commandIn(r, "command"), newRoomView(room, nil)
	if !slices.Contains(hostCommands, command.Kind) {
		return refusal.New(refusal.Invalid, "A room has no such command.")
	}
	// The room refuses a repeat of the other commands. These two would count twice.
	if (command.Kind == tournament.Next || command.Kind == tournament.Extend) && r.PostFormValue("stage") != view.Whole(now.Stage()) {
		return refusal.New(refusal.Conflict, "The room had moved on. This is how it stands now.")
	}
	code, err := room.Control(command)
	if err != nil {
		return err
	}
	if code == "" {
		return r.Redirect("/host?room=" + room.Code)
	}
	r.Notice = "On joining, " + command.Name + " gives that name, and this code as the passcode: " + code
	return showControls(r, room)
}

func hostEvents(r *page.Request, room *hub.Room) error {
	link := joinLink(r, room)
	return page.Live(r, hostPage, func() (page.Update[*hostView], error) {
		v, err := newHostView(room, link)
		if err != nil {
			return page.Update[*hostView]{}, err
		}
		return page.Update[*hostView]{Data: v, Left: v.Left, Changed: v.ForPlayers}, nil
	})
}
