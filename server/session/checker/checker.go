// Package checker has the command that checks a student's program from its
// output. It runs no code, and stores and logs nothing.
package checker

import (
	"errors"
	"strings"
	"time"

	"guess.example.org/guess/game/check"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/session/cmdline"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
	"guess.example.org/guess/server/view"
)

const (
	// A lab machine's load and its network are unknown here, so these are generous.
	startTime, replyTime = 15 * time.Second, 8 * time.Second
	// pasteTime is how long a run may fail to arrive before the student is asked for it.
	pasteTime = 2 * time.Second
)

var liveOption = cmdline.Option{Name: "live"}

// Commands has check alone.
var Commands = command.Table{
	{Name: "check", Options: []cmdline.Option{liveOption, cmdline.JSON}, Run: run,
		Summary: "check your program against the assignment"},
}

func run(env *command.Env, args cmdline.Args) error {
	if !env.Alone || !env.Term.IsPipe() {
		env.Term.Print(instructions(env.Invitation))
		return command.Status(command.ExitUsage)
	}
	var report check.Report
	if args.Has(liveOption) {
		report = check.Live(&program{term: env.Term, deadline: time.Now().Add(startTime)})
	} else {
		pasted := readRun(env.Term)
		job := env.Throttle.Begin(env.Term.Context(), env.Visitor.Peer.Addr())
		report = check.Transcript(pasted)
		job.End()
	}
	if ending := env.Term.Ending(); ending != nil {
		return ending
	}
	var text strings.Builder
	if args.Has(cmdline.JSON) {
		_ = view.WriteJSON(&text, report) // a Builder takes everything
	} else {
		text.WriteString(report.String())
		if args.Has(liveOption) && report.Status() == 1 {
			text.WriteString("\nThe check ends here. If your program now says that it has no input, ignore\nthat. If it goes on running, press Ctrl-C.\n")
		}
	}
	if args.Has(liveOption) { // stdout is the program's input
		env.Term.Error(strings.TrimSuffix(text.String(), "\n"))
	} else {
		env.Term.Print(text.String())
	}
	return command.Status(report.Status())
}

// instructions are for someone who typed check where no program or file can be attached.
func instructions(ways view.Invitation) string {
	text := "A check compares your program with the assignment. It cannot be done from here.\n"
	if ways.Web != "" {
		text += "\nRun your program, copy all that it shows, and paste that at:\n  " + ways.Web + "/check\n"
	}
	if ways.SSH != "" {
		text += "\nTo have your program played, type this in your own shell, in its folder:\n  " +
			strings.ReplaceAll(ways.CheckBySSH(), "| ", "|\n  ") +
			"\n\nTo check a run that you copied into a file:\n  " + ways.SSH + " check < run.txt\n"
	}
	return text + "\nWith the guess binary on your machine:\n  guess check -- java Guess\n"
}

// readRun reads to the end of input, or until the run is too long to be judged.
func readRun(term *terminal.Terminal) (run []byte) {
	wake := console.Wake{Timer: time.After(pasteTime)}
	for len(run) <= check.MaxTranscript {
		text, err := term.ReadRaw(wake)
		if errors.Is(err, console.ErrWoken) {
			term.Notice("Paste a run of your program, and then press Enter and Ctrl-D.")
		} else if err != nil {
			break
		}
		run = append(run, text...)
		wake = console.Wake{}
		term.Pace()
	}
	return run
}

// A program is a student's program at the far end of the session.
type program struct {
	term     *terminal.Terminal
	deadline time.Time
}

// Send implements check.Program.
func (p *program) Send(line string) {
	p.term.Pace()
	p.term.Print(line + "\n")
	p.deadline = time.Now().Add(replyTime)
}

// Receive implements check.Program.
func (p *program) Receive() (string, error) {
	text, err := p.term.ReadRaw(console.Wake{Timer: time.After(time.Until(p.deadline))})
	if errors.Is(err, console.ErrWoken) {
		return "", check.ErrSilent
	}
	return text, err
}
