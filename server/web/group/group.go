// Package group is a group's page: the way in for anyone, the season for members,
// and the live table for its owner.
package group

import (
	"embed"
	"io"
	"strings"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/store/scores"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

//go:embed templates
var files embed.FS

var groupPage = page.Parse(files, "group.html")

// Routes are the package's pages.
var Routes = []page.Route{
	{Path: "/groups/{code}", Get: inGroup(show), Post: map[string]page.Handler{
		"join":   form(join),
		"answer": form(answer),
		"leave":  form(func(_ *page.Request, g hub.Group) error { return g.Leave() }),
	}},
	{Path: "/groups/{code}/events", Get: events},
	{Path: "/groups/{code}/members.csv", Get: inGroup(download)},
}

// inGroup is costly only once the code is known to be right, since a wrong one waits.
func inGroup(serve func(*page.Request, hub.Group) error) page.Handler {
	return func(r *page.Request) error {
		g, err := r.Visitor.Group(r.PathValue("code"))
		if err != nil {
			return err
		}
		return page.Costly(func(r *page.Request) error { return serve(r, g) })(r)
	}
}

func form(change func(*page.Request, hub.Group) error) page.Handler {
	return func(r *page.Request) error {
		g, err := r.Visitor.Group(r.PathValue("code"))
		if err == nil {
			err = change(r, g)
		}
		if err != nil {
			return err
		}
		return r.Done(inGroup(show))
	}
}

// join settles who the browser is, and makes them a member.
func join(r *page.Request, g hub.Group) (err error) {
	name, passcode := r.PostFormValue("name"), strings.TrimSpace(r.PostFormValue("passcode"))
	_, unknown := r.Hub.Find(name)
	switch {
	case !r.Visitor.Guest():
	case passcode != "" && unknown == nil:
		err = r.LogIn()
	default:
		err = g.JoinAsNew(func() error { return r.Claim(name) })
	}
	if err == nil {
		_, err = g.Join()
	}
	return err
}

func answer(r *page.Request, g hub.Group) error {
	err := g.Answer(console.Plain(r.PostFormValue("answer")))
	if err == nil {
		r.Notice = "Your answer is stored."
	}
	return err
}

type groupView struct {
	store.Group
	Link, SSH, Telnet string
	QR                page.QRCode
	// Projected leaves out all but the way in.
	Projected bool

	Player, Typed, Terms, Private, SeasonRule string
	AskPasscode, MayHost                      bool
	Member                                    *store.Member
	Season                                    []groups.Standing
	Table                                     *tableView
}

func show(r *page.Request, g hub.Group) (err error) {
	v := groupView{
		Group: g.Group, Link: r.BaseURL() + "/groups/" + g.Code, Telnet: r.Invitation.Telnet, Projected: r.URL.Query().Has("projector"),
		Player: r.Visitor.Name(), Typed: r.PostFormValue("name"), AskPasscode: r.Refused == refusal.NameTaken || r.Refused == refusal.WrongCode,
		Terms: view.OwnerSees(g.Group, r.Visitor.Guest()), Private: view.AnswerIsPrivate, SeasonRule: view.SeasonRule,
	}
	if r.Invitation.SSH != "" {
		v.SSH = r.Invitation.JoinBySSH(g.Code)
	}
	if v.QR, err = page.NewQRCode(v.Link); err != nil {
		return err
	}
	member, err := g.Membership()
	if err == nil {
		v.Member, v.Terms = &member, view.OwnerSees(g.Group, member.InCare)
	} else if refusal.CodeOf(err) == "" {
		return err
	}
	if g.MayView() == nil {
		v.MayHost = g.MayChange() == nil
		if v.Table, err = newTableView(r, g); err != nil {
			return err
		}
	}
	if v.Member != nil || v.Table != nil {
		if v.Season, err = g.Season(); err != nil {
			return err
		}
	}
	return page.Show(r, groupPage, v)
}

type tableView struct {
	Question, Attendance, Period string
	Rows                         []rowView
}

type rowView struct {
	groups.Row
	Doing string
}

func readTable(r *page.Request, g hub.Group) (groups.Table, scores.Period, error) {
	period, err := groups.ParsePeriod(r.FormValue("period"))
	if err != nil {
		return groups.Table{}, period, err
	}
	table, err := g.Table(period)
	return table, period, err
}

func newTableView(r *page.Request, g hub.Group) (*tableView, error) {
	table, period, err := readTable(r, g)
	v := &tableView{Question: g.Question, Attendance: view.Attendance(g.Group, table), Period: string(period)}
	for _, row := range table.ByUrgency() {
		v.Rows = append(v.Rows, rowView{row, view.Doing(row)})
	}
	return v, err
}

// events looks the group up for each update, since it may be deleted or change hands.
func events(r *page.Request) error {
	return page.Live(r, groupPage, func() (update page.Update[*tableView], err error) {
		err = inGroup(func(r *page.Request, g hub.Group) (err error) {
			update.Data, err = newTableView(r, g)
			return err
		})(r)
		return update, err
	})
}

func download(r *page.Request, g hub.Group) error {
	table, _, err := readTable(r, g)
	if err != nil {
		return err
	}
	return r.Download(g.Code+".csv", func(w io.Writer) error { return view.WriteGroupCSV(w, table.Members) })
}
