package web_test

import (
	"net/http"
	"strings"
	"testing"

	"guess.example.org/guess/game/check"
	. "guess.example.org/guess/server/servertest"
)

func TestCheckPage(t *testing.T) {
	t.Parallel()
	node := Start(t)
	browser := node.NewBrowser(t)
	submit := func(run string) string { return browser.Post(http.StatusOK, "/check", "do", "check", "run", run) }
	Contains(t, browser.Get(http.StatusOK, "/check"), "<textarea", "check --live")
	Contains(t, submit("$ java Guess\r\n"+CRLF(ClassicLog)), "OK: no difference from the assignment in 3 games", "could not show")
	Contains(t, submit(strings.Replace(ClassicLog, "8.333333333333334", "8.0", 1)),
		"Line 72", "Before line 72", "____guesses/game__=_8.<mark>0</mark>", "whole-number division", "game 3: 20 40 60 58 56 No")
	Contains(t, submit(""), "This is no run")
	Contains(t, submit(strings.Repeat("?", check.MaxTranscript+1)), "at most 128 KB")

	marked := submit(strings.Replace(ClassicLog, "Overall", "<b>Private", 1))
	Contains(t, marked, "&lt;b&gt;Private_results:")
	WantAbsent(t, marked, "<b>Private")
	WantAbsent(t, node.Log.String(), "Private")
}
