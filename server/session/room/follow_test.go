package room_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/console"
	. "guess.example.org/guess/server/servertest"
	"guess.example.org/guess/server/session"
)

const roundLine = `Round \d+ of \d+: between (\d+) and (\d+), \d+ seconds\.`

func TestRoomFromArrivalToPodium(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "--rounds 2 --twists off --title Friday night")
	ada, _ := r.Seat("ada")
	bob := r.TelnetLobby(t)
	bob.Send("join " + strings.ToLower(r.Code) + "\nbob")
	bob.Expect(`Passcode: \S+[\s\S]*You play as bob`)
	ada.Expect(`Arrived: .*bob \(2 here\)`)
	ada.Send("50")
	ada.Expect("that was no guess")
	watcher, err := r.DialSSH(t, Login{}, "", "watch "+r.Code)
	Must(t, err)
	hash := watcher.Expect(`Seed hash: (\w+)\nPlayers join with`)[1]

	r.Control("start")
	ada.Expect("hana started the tournament")
	ada.WinRound()
	ada.Expect("Waiting for the others: 1 of 2")
	bob.Miss()
	r.Control("next")
	bob.Expect(`Your number was \d+\.\s+Your costliest guess: 1 wasted 0.9\d; 37 to 64 would have been free.\s+That round scored 3.00, as any unfinished round does.[\s\S]*Your place: 2 of 2`)
	bob.WinRound()
	ada.WinRound()
	ada.Expect(`Gold +#+ ada\n +Silver +#+ +bob\nYour place: 1 of 2.\n+` + Lobby)

	export := r.Export()
	if saw := ada.Output(); strings.Contains(saw, "Seed") || strings.Contains(saw, "Digest") {
		t.Errorf("a player saw:\n%s", saw)
	}
	live, podium, _ := strings.Cut(watcher.ExpectEnd(), "Final standings: Friday night")
	Contains(t, live, "After round 1", "Round 1 goes to ada, with 0.00.", "Free openings: 37 to 64, found by 1 of 2.", "1 (x1), 50 (x1)")
	Contains(t, podium, "Seed: "+string(export.Seed)+"\nDigest: "+export.Digest+"\nNames digest: "+export.NamesDigest)
	if export.SeedHash != hash || strings.Contains(live, string(export.Seed)+"\n") || strings.Contains(live, "\x1b") {
		t.Errorf("hash %s, seed %s, and the watcher saw:\n%s", hash, export.Seed, live)
	}
	Contains(t, r.Control("export --csv"), "rank,name,score,ms_per_guess,round_1,round_2\n1,ada,0,", "\n2,bob,3,")
}

func TestWordsLeftOverAreNoGuessesInTheNextRound(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "--rounds 2")
	ada, _ := r.Seat("ada")
	r.Control("start")
	ada.Expect(roundLine)
	second := tournament.Seed("seed").Puzzle(2, tournament.Mixed).Span
	secret := tournament.Seed("seed").Secret(game.Puzzle{Span: ClassicSpan}, 1, 1)
	ada.Send(fmt.Sprint(1, secret, second.Low))
	ada.Expect(roundLine)
	ada.Send("end")
	ada.Expect("Only the room's host")
	r.Control("end")
	if plays := r.Export().Rounds[1].Plays; len(plays) > 0 {
		t.Errorf("round 2 has %+v", plays)
	}
}

func TestNoticeKeepsAHalfTypedGuess(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	ada, err := r.DialSSH(t, NewLogin(t, "ada"), "xterm", "join "+r.Code)
	Must(t, err)
	ada.Expect("You play as")
	r.Control("start")
	ada.Expect(`Your guess\? `)
	ada.Type("10")
	ada.Expect("10")
	r.Control("lock")
	ada.Expect(`\x1b\[Jhana locked the room.\r\nYour guess\? 10`)
	ada.Type("0\r")
	ada.Expect("lower")
	r.Control("pause")
	ada.Expect(`paused the room.\r\nYour guess`)
	ada.Type("2\r")
	ada.Expect(`2\r\nThe room is paused, so that was not counted.\r\nYour guess`)
}

func TestATwistedRoundShowsItsRuleAndCostsAlsoOnComingBack(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "--rounds 6")
	ada, login := r.Seat("ada")
	r.Control("start")
	ada.WinRound()
	span := ada.Expect(roundLine + `\n(?:Toll|Lives|Odds): `)
	ada.Send("5000")
	ada.Expect("Not counted: the number is between " + span[1] + " and " + span[2])
	ada.Send(span[1])
	ada.Expect(`higher\nThat cost 1\.`)
	ada.Do("quit")
	ada = r.Join(login)
	ada.Expect(`\.\.\.\nYou guessed ` + span[1] + `: higher\nThat cost 1\.`)
	for range 4 {
		r.Control("next")
		ada.Expect("After round")
	}
	ada.Expect(`Your worst round is dropped: 3.00 in round \d`)
}

// guestsRoom has ada host a room, on a server that can run on a fake clock.
func guestsRoom(t *testing.T, service *session.Service, screen console.Screen, options string) (host *Client, code string) {
	host = ConnectWith(t, service, screen)
	host.Do("name ada")
	host.Send("host " + options)
	return host, host.Expect(`code is \S*?([A-Z]{5})`)[1]
}

func TestTheClockCountsDownWarnsAndEndsTheRound(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ada, _ := guestsRoom(t, NewService(t), console.Screen{}, "--rounds 1 --seconds 6 --break 3")
		ada.Send("join\nstart")
		ada.Expect(`Round 1 starts in 3 seconds\.[\s\S]*2\.\.\.[\s\S]*1\.\.\.[\s\S]*` + roundLine)
		ada.Expect(`2 seconds left! Waiting for ada`)
		ada.Expect("The round is over")
		ada.Send("room export")
		ada.Expect(`"ms":6000,`)
	})
}
