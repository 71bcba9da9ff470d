package view

import (
	"fmt"
	"slices"
	"strings"

	"guess.example.org/guess/game/tournament"
	"guess.example.org/guess/game/tournament/scoreboard"
	"guess.example.org/guess/server/hub/rooms"
)

// Rules sums up the settings in a sentence.
func Rules(settings tournament.Settings) string {
	aim := "least waste"
	if settings.Scoring == tournament.ByGuesses {
		aim = "fewest guesses"
	}
	rounds := Count(settings.Rounds, "round") + " of " + Count(settings.Seconds, "second")
	if settings.Twists == tournament.Mixed && settings.Rounds > 1 {
		rounds += ", with twists"
	}
	return rounds + "; " + aim + " wins."
}

// Scoring tells a player in one sentence how the night is scored.
func Scoring(settings tournament.Settings) string {
	counted := "what your choices waste against perfect play"
	if settings.Scoring == tournament.ByGuesses {
		counted = "your guesses"
	}
	text := fmt.Sprintf("A round scores %s (at most %.0f), and the lowest total wins", counted, settings.Scoring.Worst().Guesses())
	if settings.Rounds >= tournament.DropFrom {
		text += fmt.Sprintf("; after %d rounds your worst is dropped", tournament.DropFrom)
	}
	return text + "."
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
		text = fmt.Sprintf("Round %d/%d: %s, %d of %d done.", status.Round, status.Settings.Rounds, TimeLeft(status), status.Done, status.Done+status.Waiting)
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
		return "The server was away, so the room is paused until the host resumes it."
	case action.By == "" && action.Kind == tournament.Pause:
		return "Everybody had left, so the room is paused until the host resumes it."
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
func Place(own *scoreboard.Row, players int) string {
	switch {
	case own.Rank == nil:
		return "You are unranked, since you have stepped in as host."
	case own.Move == 0:
		return fmt.Sprintf("Your place: %d of %d.", *own.Rank, players)
	default:
		return fmt.Sprintf("Your place: %d of %d, %s.", *own.Rank, players, RankChange(own.Move))
	}
}

// RoundResult tells a player their costliest guess of a round, and what would have
// been free. It is empty if they made no guess.
func RoundResult(result scoreboard.RoundResult) string {
	move := result.Costliest
	switch {
	case len(result.Hunt.Guesses) == 0:
		return ""
	case move == nil:
		return "None of your guesses wasted anything."
	default:
		return fmt.Sprintf("Your costliest guess: %d wasted %s; %s would have been free.",
			move.Guess, TwoPlaces(move.Waste.Guesses()), Spans(move.FreeRanges()))
	}
}

// Dropped says which round is left out of a player's score, or that one is left
// out of everybody's if own is nil. It is empty while all rounds count.
func Dropped(table *scoreboard.Table, own *scoreboard.Row) string {
	switch {
	case table.Counted < tournament.DropFrom:
		return ""
	case own == nil:
		return "Each player's worst round is dropped."
	default:
		return fmt.Sprintf("Your worst round is dropped: %s in round %d.", TwoPlaces(own.DroppedScore), own.Dropped)
	}
}

// Winners names the winner of a table's last round. It is empty before round 1.
func Winners(table *scoreboard.Table) string {
	round := "Round " + Whole(table.Round)
	switch {
	case table.Round == 0:
		return ""
	case table.Void:
		return round + " is void."
	case len(table.Winners) == 0:
		return round + " has no winner."
	}
	var names []string
	for _, row := range table.Winners {
		names = append(names, row.Name)
	}
	return fmt.Sprintf("%s goes to %s, with %s.", round, Names(names, 3), TwoPlaces(table.Winners[0].RoundScore))
}

// Openings sets the room's commonest first guesses against the free ones. It is
// empty if nobody guessed.
func Openings(table *scoreboard.Table) string {
	var all, free int
	for _, opening := range table.Openings {
		all += opening.Count
		if opening.Free {
			free += opening.Count
		}
	}
	if all == 0 {
		return ""
	}
	commonest := slices.SortedStableFunc(slices.Values(table.Openings), func(a, b scoreboard.Opening) int { return b.Count - a.Count })
	var listed []string
	for _, opening := range commonest[:min(len(commonest), 5)] {
		listed = append(listed, fmt.Sprintf("%d (x%d)", opening.Guess, opening.Count))
	}
	return fmt.Sprintf("Free openings: %s, found by %d of %d. The room opened with %s.", Spans(table.Free), free, all, strings.Join(listed, ", "))
}

// WaitingFor says whom the open round waits for. It is empty if none is open.
func WaitingFor(live *scoreboard.Table) string {
	if len(live.Waiting) == 0 {
		return ""
	}
	return "Waiting for " + Names(live.Waiting, 5) + "."
}

// NoPodium says why nobody stands on the podium of a finished tournament.
func NoPodium(table *scoreboard.Table) string {
	switch {
	case table.Round == 0:
		return "The tournament ended before its first round."
	case table.Counted == 0:
		return "Every round is void, so there is no winner."
	case len(table.Rows) == 0 || table.Rows[0].Rank == nil || table.Rows[0].MillisPerGuess == nil:
		return "No ranked player made a guess, so there is no winner."
	default:
		return "More than three players share first place."
	}
}

// Names lists the first few names, and counts the rest.
func Names(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + Whole(len(names)-most) + " more"
}
