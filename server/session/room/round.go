package room

import (
	"fmt"

	"guess.example.org/guess/game"
	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
	"guess.example.org/guess/server/view"
)

func (f *follower) openRound(status rooms.Status) {
	f.opened, f.countdown = status.Round, 0
	span := status.Puzzle.Span
	f.say("\n" + wrap(f.term, sentences(
		fmt.Sprintf("Round %d of %d: between %d and %d, %d seconds.", status.Round, status.Settings.Rounds, span.Low, span.High, status.Settings.Seconds),
		status.Puzzle.Twist.Rule(),
	)))
	if f.seat == nil {
		return
	}
	f.term.DropTyping() // what was typed between rounds is no guess
	stored := f.seat.Hunt(f.opened)
	f.hunt, f.playing = stored.NewHunt(stored.Secret, stored.Guesses...), !stored.Over()
	f.env.Visitor.SetGuesses(len(f.hunt.Guesses))
	f.say(game.Thinking + f.hunt.Recap())
	left, full := status.SecondsLeft(), status.Settings.Seconds
	switch {
	case status.Paused:
		f.say(wrap(f.term, pausedText(status)))
	case !f.playing:
		f.sayWaiting(status)
	case (left < full-1 || left > full) && left > f.nextCountdown(status):
		f.term.Notice(view.TimeLeft(status) + ".")
	}
}

// showHints answers the guesses that have been stored since the last look.
func (f *follower) showHints() {
	if !f.playing {
		return
	}
	for _, guess := range f.seat.Hunt(f.opened).Guesses[len(f.hunt.Guesses):] {
		if f.guessUnconfirmed {
			f.say(fmt.Sprintf("Your guess of %d came through after all:\n", guess))
		}
		move := f.hunt.Play(guess)
		f.say(move.Reply(len(f.hunt.Guesses)))
		f.guessUnconfirmed = false
	}
	f.playing = !f.hunt.Over()
	f.env.Visitor.SetGuesses(len(f.hunt.Guesses))
	if !f.playing {
		if status := f.room.Status(); status.Closed < f.opened {
			f.sayWaiting(status)
		}
	}
}

func (f *follower) sayWaiting(status rooms.Status) {
	text := fmt.Sprintf("Waiting for the others: %d of %d done.", status.Done, status.Done+status.Waiting)
	f.say(wrap(f.term, sentences(text, f.awaitedText())))
}

// awaitedText tells the host whom the round waits for.
func (f *follower) awaitedText() string {
	if !f.isHost {
		return ""
	}
	return view.WaitingFor(f.room.Live())
}

func (f *follower) closeRound(status rooms.Status) {
	if f.playing {
		f.say("The round is over.")
		if len(f.hunt.Guesses) > 0 {
			f.say(" Your number was " + view.Whole(f.hunt.Secret) + ".")
		}
		f.say("\n")
		f.term.DropTyping()
	}
	f.closed, f.playing, f.guessUnconfirmed, f.countdown = status.Closed, false, false, 0
	table := f.room.Table(f.closed)
	own := f.ownRow(table)
	if own == nil {
		f.say(wrap(f.term, sentences(view.Winners(table), view.Openings(table))))
	} else {
		result := f.seat.Result(f.closed)
		f.say(wrap(f.term, sentences(view.RoundResult(result), roundScoreText(table, own, result.Hunt.Found))))
	}
	if status.Phase != tournament.Finished {
		f.say(resultsText(f.term, table, own))
	}
}

// finish leaves a player with the podium, and a watcher also with what an export is compared with.
func (f *follower) finish(status rooms.Status) error {
	table := f.room.Table(status.Round)
	f.say(finalText(f.term, status, table, f.ownRow(table)))
	if f.seat != nil || status.Round == 0 {
		return nil
	}
	report, err := f.room.Export()
	if err != nil {
		return err
	}
	text := fmt.Sprintf("\nSeed: %s\nDigest: %s\n", report.Seed, report.Digest)
	if report.NamesDigest != "" {
		text += "Names digest: " + report.NamesDigest + "\n"
	}
	f.say(wrap(f.term, text))
	return nil
}

func (f *follower) ownRow(table *scoreboard.Table) *scoreboard.Row {
	if f.seat == nil {
		return nil
	}
	return f.seat.Row(table)
}
