package room

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/hub/players"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/session/account"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/group"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func join(env *command.Env, args cmdline.Args) error {
	if utf8.RuneCountInString(args.Word(0)) >= int(codes.Group)-1 { // a letter short is still meant for a group
		return group.Join(env, args.Word(0))
	}
	return stayInRoom(env, args.Word(0), func(room *hub.Room) error {
		if room.Status().Phase == tournament.Finished {
			return command.Refusal(string(tournament.ErrFinished) + " For the results, type: watch " + room.Code)
		}
		j := joiner{env: env, term: env.Term, room: room}
		seat, err := j.takeSeat(strings.Join(args.Words[min(1, len(args.Words)):], ""))
		if err != nil {
			return err
		}
		defer seat.Leave()
		env.Visitor.SetActivity("tournament")
		env.SeatedIn, env.LastGame = room.Code, nil
		defer func() { env.SeatedIn = "" }()
		defer env.Visitor.SetActivity("lobby")
		if g := room.Joined; g != nil {
			env.Term.Printf("You are in this room's group now: %s\n%s\n", g.Title, view.OwnerSees(g.Group, false))
		}
		f := newFollower(env, room, seat)
		f.noting = j.named
		if seat.Name() != env.Visitor.Name() { // a host's code has opened it
			f.wayBack = "coming back takes a new code from the host"
		}
		return f.follow()
	})
}

// A joiner finds out whose seat a session is to have.
type joiner struct {
	env   *command.Env
	term  *terminal.Terminal
	room  *hub.Room
	named bool // a passcode has been shown
}

func (j *joiner) takeSeat(seatCode string) (*rooms.Seat, error) {
	if seatCode != "" {
		return j.room.SitByCode(seatCode)
	}
	for {
		seat, err := j.room.Sit(false)
		switch {
		case errors.Is(err, rooms.ErrSeatInUse):
			j.term.Print("The seat of " + j.env.Visitor.Name() + " is in use on another connection.\n" +
				"  1  new   join under another name (choose this if others share this key)\n" +
				"  2  take  take the seat over (choose this if it is yours)\n")
			if isNew, err := j.term.Choose("new", "take"); err != nil {
				return nil, err
			} else if !isNew {
				return j.room.Sit(true)
			}
		case !errors.Is(err, players.ErrGuest):
			return seat, err
		}
		if seat, err := j.askName(); seat != nil || err != nil {
			return seat, err
		}
	}
}

// askName asks until the session plays under a name. It returns a seat only if
// a host's code opened one.
func (j *joiner) askName() (seat *rooms.Seat, _ error) {
	j.term.Print("You are joining: " + j.room.Status().Settings.Title + "\n")
	if err := j.room.Vacancy(); err != nil {
		j.term.Print(err.Error() + " If you have a seat, give its name.\n")
	}
	question := account.NameQuestion{
		Claim: func(name string) error {
			if j.room.Vacancy() != nil {
				return terminal.ErrCancelled
			}
			err := account.Claim(j.env, name)
			j.named = err == nil
			return err
		},
		Login: func(name, code string) (err error) {
			if !j.room.IsSeatCode(code) {
				return account.Login(j.env, name, code)
			}
			seat, err = j.room.SitByCode(code)
			return err
		},
		IfLost: func(name string) string {
			if !j.room.HasSeat(name) {
				return ""
			}
			return "ask the host to reseat you"
		},
	}
	if err := question.Ask(j.env); err != nil {
		return nil, cmp.Or(j.room.Vacancy(), err)
	}
	return seat, nil
}
