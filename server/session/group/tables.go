package group

import (
	"strings"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/groups"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/results"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

func list(env *command.Env, args cmdline.Args) error {
	all, err := env.Visitor.Involvements()
	switch {
	case err != nil:
		return err
	case args.Has(cmdline.JSON):
		return view.WriteJSON(env.Term, all)
	case len(all) == 0:
		env.Term.Println("You have no group or room. To make one, type: group new TITLE")
		return nil
	}
	t := terminal.NewTable("llll", "code", "is a", "yours", "title")
	for _, one := range all {
		kind, yours := one.Kind, ""
		if one.Finished {
			kind = "past room"
		}
		if one.Owner {
			yours = "yes"
		}
		t.Add(one.Code, kind, yours, clip(one.Title, 48))
	}
	env.Term.Print(env.Term.Render(t))
	return nil
}

func clip(text string, columns int) string {
	if console.Width(text) <= columns {
		return text
	}
	return console.Clip(text, columns-2) + ".."
}

func showTable(env *command.Env, g hub.Group, args cmdline.Args) error {
	period, err := groups.ParsePeriod(args.Value(periodOption))
	if err != nil {
		return cmdline.UsageError(err.Error())
	}
	table, err := g.Table(period)
	switch {
	case err != nil:
		return err
	case args.Has(cmdline.JSON):
		return view.WriteJSON(env.Term, table)
	case args.Has(cmdline.CSV):
		return view.WriteGroupCSV(env.Term, table.Members)
	}
	env.Term.Printf("%s, %s\n\n", env.Term.Bold(clip(g.Title, 66)), view.PeriodLabels[string(period)])
	t := terminal.NewTable("llrrl", "name", clip(g.Question, 16), "games", "waste", "now")
	var troubled []string
	for _, row := range table.ByUrgency() {
		t.Add(clip(row.Name, 20), clip(row.Said(), 16), view.Whole(row.Games), view.Either(row.Waste, view.TwoPlaces, "-"), view.Doing(row))
		if row.NeedsHelp() {
			troubled = append(troubled, row.Name)
		}
	}
	if len(table.Members) == 0 {
		env.Term.Print("Members join with:\n" + env.Invitation.JoinLines(g.Code, "/groups/"))
	} else {
		env.Term.Print(env.Term.Render(t))
	}
	env.Term.Println("\n" + view.Attendance(g.Group, table))
	if troubled != nil { // the top of a long table has scrolled away
		env.Term.Println(env.Term.Accent(clip(view.Whole(len(troubled))+" stuck or idle: "+strings.Join(troubled, ", "), 79)))
	}
	return nil
}

func showSeason(env *command.Env, g hub.Group, args cmdline.Args) error {
	season, err := g.Season()
	switch {
	case err != nil:
		return err
	case args.Has(cmdline.JSON):
		return view.WriteJSON(env.Term, season)
	case args.Has(cmdline.CSV):
		return view.WriteSeasonCSV(env.Term, season)
	case len(season) == 0:
		env.Term.Println("No night has been played yet. The owner makes one with: host --group " + g.Code)
		return nil
	}
	t := terminal.NewTable("rlrr", "rank", "name", "points", "nights")
	for _, s := range season {
		add := t.Add
		if s.Name == env.Visitor.Name() {
			add = t.AddOwn
		}
		add(view.Whole(s.Rank), s.Name, view.Whole(s.Points), view.Whole(s.Nights))
	}
	env.Term.Printf("%s\n\n%s\n%s\n", env.Term.Bold(clip("The season of "+g.Title, 79)), env.Term.Render(t), view.SeasonRule)
	return nil
}

func review(env *command.Env, g hub.Group, args cmdline.Args) error {
	last, err := g.LastGame(args.Text())
	if err == nil {
		results.PrintReviewAs(env.Term, "The last game of "+last.OwnerName, view.ReviewOf(last))
	}
	return err
}
