package command

import (
	"errors"
	"strconv"

	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/terminal"
)

// The exit statuses of a command.
const (
	ExitDone    = 0
	ExitRefused = 1
	ExitUsage   = 2
)

// A Refusal is a command's own reason to do nothing, in words for the player.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Status ends a command that has said all that it had to.
type Status int

func (s Status) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// Report tells the player why a command failed, and returns its exit status.
func (env *Env) Report(err error) int {
	if err == nil {
		return ExitDone
	}
	if env.Term.Ending() != nil {
		return ExitRefused // the console has the last word
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	if usage, ok := errors.AsType[cmdline.UsageError](err); ok {
		env.Term.Error(string(usage))
		return ExitUsage
	}
	env.Term.Error(env.explain(err))
	return ExitRefused
}

// Notify is Report for a screen that goes on prompting. It shows the reason as a
// notice, since an error could reach a terminal after the next prompt, by the
// other of SSH's two streams.
func (env *Env) Notify(err error) {
	if _, isUsage := errors.AsType[cmdline.UsageError](err); isUsage || err == nil || env.Term.Ending() != nil {
		env.Report(err)
		return
	}
	env.Term.Notice(env.explain(err))
}

// explain puts an error in words that are safe to show. One that is no refusal is
// a failure, whose detail goes to the log.
func (env *Env) explain(err error) string {
	if _, own := errors.AsType[Refusal](err); own || errors.Is(err, terminal.ErrCancelled) {
		return err.Error()
	}
	refused, failed := hub.Explain(err)
	if failed {
		env.Event(env.Hub.Sampled().Error()).Err(err).Msg("command failed")
	}
	if refused.Code == refusal.Guest {
		return refused.Text + "\n" + env.Advice("name YOURNAME, or login YOURNAME")
	}
	if hint := hints[refused.Code]; hint != "" {
		return refused.Text + "\n" + hint
	}
	return refused.Text
}

// hints name the command that helps after a refusal.
var hints = map[refusal.Code]string{
	refusal.LastKey:      "Type: passcode",
	refusal.NoSuchBan:    "To see them: admin bans",
	refusal.NoSuchKey:    "To see them: keys",
	refusal.TooManyRooms: "End one first: room CODE end",
}
