package room

import (
	"strings"
	"time"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
)

// nextCountdown is the count of seconds at which there is something to say, or 0: a
// break is announced and counted down from 3, and a round gets one warning.
func (f *follower) nextCountdown(status rooms.Status) int {
	switch {
	case !status.Running():
		return 0
	case status.Phase == tournament.Break && f.countdown == 0:
		return status.SecondsLeft()
	case status.Phase == tournament.Break:
		return min(f.countdown-1, 3)
	case f.countdown == 0 && (f.playing || f.seat == nil || f.isHost):
		return min(10, status.Settings.Seconds/3)
	default:
		return 0
	}
}

func (f *follower) countDown(status rooms.Status) {
	left := status.SecondsLeft()
	if left == 0 || left > f.nextCountdown(status) {
		return
	}
	switch {
	case status.Phase == tournament.Playing:
		f.term.Notice(strings.TrimSpace(view.TimeLeft(status) + "! " + f.awaitedText()))
	case f.countdown == 0:
		f.term.Notice(view.Headline(status))
	default:
		f.term.Notice(view.Whole(left) + "...")
	}
	f.countdown = left
}

func (f *follower) untilCountdown(status rooms.Status) time.Duration {
	wait := time.Hour
	if f.guessUnconfirmed {
		wait = time.Second / 2 // to look whether it has come through
	}
	if next := f.nextCountdown(status); next > 0 && status.Left > 0 {
		// While storage fails the clock stands, perhaps a hair short of the count.
		wait = min(wait, max(status.Left-time.Duration(next)*time.Second, 20*time.Millisecond))
	}
	return wait
}
