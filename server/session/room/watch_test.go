package room_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/console"
	. "guess.example.org/guess/server/servertest"
)

func TestWatchRedrawsInPlaceAndTakesCommands(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		service := NewService(t)
		service.Invitation.SSH = "ssh example.org"
		screen, code := guestsRoom(t, service, console.Screen{Kind: console.Terminal, NoColor: true}, "--rounds 1")
		screen.Type("watch\r")
		screen.Expect(`\x1b\[H[\s\S]*0 players here[\s\S]*join ` + code)
		bob := Connect(t, service)
		bob.Send("join " + code + "\nbob")
		screen.Expect(`\x1b\[H[\s\S]*1 player here[\s\S]*bob`)
		screen.Type("lock\r")
		if frame := screen.Expect(`\x1b\[H([^\x1b]|\x1b\[K)*This room is locked[\s\S]*watch> `)[0]; strings.Contains(frame[strings.LastIndex(frame, "\x1b[H"):], "join") {
			t.Errorf("a locked room invites:\n%s", frame)
		}
		screen.Type("kick nobody\rst")
		screen.Expect(`no seat[\s\S]*watch on. st`)
		screen.Expect(`\x1b\[H[\s\S]*watch> st`) // by itself, and with the half-typed line
		screen.Type("art\r")
		screen.Expect(`Round 1/1: \d+ seconds left, 0 of 1 done[\s\S]*Waiting for bob`)
		bob.WinRound()
		screen.Expect("Gold")
	})
}

func TestWatchFits36Columns(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "--rounds 2 --break 600 --title The long Friday night of the computing club")
	ada, _ := r.Seat("adalovelace-byron123")
	conn, err := ssh.Dial("tcp", r.SSH, r.Host.Config())
	Must(t, err)
	session, err := conn.NewSession()
	Must(t, err)
	in, _ := session.StdinPipe()
	out, _ := session.StdoutPipe()
	Must(t, errors.Join(session.RequestPty("xterm", 30, 36, nil), session.Start("watch")))
	screen := NewClient(t, in, out, conn.Close)
	screen.Expect(r.Code + `  The long[\s\S]*join\s\S*\s*` + r.Code)
	screen.Type("start\rnext\r")
	ada.WinRound()
	screen.Expect("Free openings")
	screen.Type("next\r")
	screen.Expect("Toll|Lives|Odds")
	ada.WinRound()
	screen.ExpectEnd()
	shown := regexp.MustCompile(`\x1b\[\d*[mKJ]`).ReplaceAllString(screen.Output(), "")
	for _, line := range regexp.MustCompile(`\r|\n|\x1b\[H`).Split(shown, -1) {
		if len(line) >= 36 {
			t.Errorf("too wide: %q", line)
		}
	}
}
