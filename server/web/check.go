package web

import (
	"net/http"

	"guess.example.org/guess/game/check"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web/page"
)

// checkRoute judges a pasted run of a student's program, and keeps nothing of it.
var checkRoute = page.Route{
	Path: "/check", Get: showCheck, Post: map[string]page.Handler{"check": page.Costly(showCheck)},
	MaxBody: 3*check.MaxTranscript + maxForm, // a form spends up to three bytes on one
}

var checkPage = page.Parse(files, "check.html")

func showCheck(r *page.Request) error {
	data := struct {
		view.Invitation
		Report *check.Report
	}{Invitation: r.Invitation}
	if r.Method == http.MethodPost {
		data.Report = new(check.Transcript([]byte(r.PostFormValue("run"))))
	}
	return page.Show(r, checkPage, data)
}
