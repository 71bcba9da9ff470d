package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"guess.example.org/guess/game/check"
)

// A program is a student's program, running as a child process.
type program struct {
	ctx    context.Context // ends when the program is killed
	times  checkTimes
	reply  atomic.Pointer[timeLimit]
	games  timeLimit // from the first guess
	input  io.Writer
	output io.Reader
	buffer [4096]byte
}

// runProgram starts a program, has it judged, and kills it and its children.
func runProgram(ctx context.Context, command []string, times checkTimes, judge func(*program) check.Report) check.Report {
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	var stderr head
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // for stderr, which a child of the program may hold open
	isolate(cmd)
	p := &program{ctx: ctx, times: times}
	if err := p.start(cmd); err != nil {
		return check.Unjudged("The program could not be started: " + err.Error())
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()   // the assignment leaves the exit status open
		_ = cmd.Cancel() // for its children
		close(ended)
	}()
	go func() {
		for ctx.Err() == nil && !p.reply.Load().passed() {
			time.Sleep(100 * time.Millisecond)
		}
		kill(check.ErrSilent)
	}()
	report := judge(p)
	kill(nil)
	<-ended
	report.Stderr = stderr.lines()
	return report
}

func (p *program) start(cmd *exec.Cmd) error {
	// The pipe is our own because Wait would close StdoutPipe's before it is read to its end.
	output, childOutput, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childOutput.Close()
	context.AfterFunc(p.ctx, func() { output.Close() })
	p.output, cmd.Stdout = output, childOutput
	if p.input, err = cmd.StdinPipe(); err != nil {
		return err
	}
	p.reply.Store(&timeLimit{time.Now(), p.times.start})
	return cmd.Start()
}

// Send implements check.Program.
func (p *program) Send(line string) {
	p.reply.Store(&timeLimit{time.Now(), p.times.reply})
	p.games = cmp.Or(p.games, timeLimit{time.Now(), p.times.games})
	_, _ = io.WriteString(p.input, line+"\n") // if it has ended, its output does too
}

// Receive implements check.Program.
func (p *program) Receive() (string, error) {
	n, err := p.output.Read(p.buffer[:])
	if err != nil {
		return "", cmp.Or(context.Cause(p.ctx), err)
	}
	return string(p.buffer[:n]), nil
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 1500
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}

// lines returns as many lines as leave the rest of a report on the screen.
func (h *head) lines() (lines []string) {
	const most = 15
	for line := range strings.Lines(string(*h)) {
		lines = append(lines, check.Escape(strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), "\r\n")))
	}
	return lines[:min(len(lines), most)]
}
