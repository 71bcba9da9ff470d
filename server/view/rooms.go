package view

import (
	"fmt"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/server/hub/rooms"
)

// Rules sums up the settings in a sentence.
func Rules(settings tournament.Settings) string {
	aim := "least waste"
	if settings.Scoring == tournament.ByGuesses {
		aim = "fewest guesses"
	}
	return fmt.Sprintf("%s of %s; %s wins.", Count(settings.Rounds, "round"), Count(settings.Seconds, "second"), aim)
}

// TimeLeft says what is left of a round or a break.
func TimeLeft(status rooms.Status) string { return Count(status.SecondsLeft(), "second") + " left" }

// Headline says where the room stands.
func Headline(status rooms.Status) (text string) {
	switch status.Phase {
	case tournament.Lobby:
		return "Waiting for the host to start. " + Count(status.Seated, "player") + " here."
	case tournament.Finished:
		return "Finished after " + Count(status.Round, "round") + "."
	case tournament.Break:
		text = fmt.Sprintf("Round %d starts in %s.", status.Round+1, Count(status.SecondsLeft(), "second"))
	case tournament.Playing:
		text = fmt.Sprintf("Round %d/%d: %s, %d of %d done.", status.Round, status.Settings.Rounds, TimeLeft(status), status.Done, status.Seated)
	}
	if status.Paused {
		return "Paused. " + text
	}
	return text
}

// Action announces an action.
func Action(action rooms.Action) string {
	switch {
	case action.Kind == tournament.Outage:
		return "The server was away, so the room is paused until the host types resume."
	case action.By == "" && action.Kind == tournament.Pause:
		return "Everybody had left, so the room is paused until the host types resume."
	case action.By == "":
		return "The room has expired."
	case action.Kind == tournament.Next && action.CutShort:
		return action.By + " ended the round early."
	}
	return action.By + " " + map[tournament.Kind]string{
		tournament.Start:  "started the tournament",
		tournament.Pause:  "paused the room",
		tournament.Resume: "resumed play",
		tournament.Next:   "skipped the break",
		tournament.Extend: "added " + Count(action.Number, "second"),
		tournament.Void:   "voided round " + Whole(action.Number),
		tournament.Kick:   "removed " + action.Player,
		tournament.Lock:   "locked the room",
		tournament.Unlock: "unlocked the room",
		tournament.Reseat: "issued a code for the seat of " + action.Player,
		tournament.End:    "ended the tournament",
	}[action.Kind] + "."
}

// RankChange says how many places a player has gained or lost, if any.
func RankChange(move int) string {
	switch {
	case move > 0:
		return "up " + Whole(move)
	case move < 0:
		return "down " + Whole(-move)
	default:
		return ""
	}
}

// Place tells a player where they stand.
func Place(own *rooms.Row, players int) string {
	switch {
	case own.Rank == nil:
		return "You are unranked, since you have stepped in as host."
	case own.Move == 0:
		return fmt.Sprintf("Your place: %d of %d.", *own.Rank, players)
	default:
		return fmt.Sprintf("Your place: %d of %d, %s.", *own.Rank, players, RankChange(own.Move))
	}
}
