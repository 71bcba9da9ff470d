package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"time"

	"guess.example.org/guess/game/check"
)

// A program is a student's program, running as a child process.
type program struct {
	times   checkTimes
	started time.Time
	asked   time.Time
	limit   time.Duration // for the answer, from asked
	ticks   <-chan time.Time

	input  io.Writer
	output chan string
	stderr head
	kill   context.CancelFunc
	ended  chan struct{}
}

func startProgram(ctx context.Context, command []string, times checkTimes) (*program, error) {
	// The pipe is our own because Wait would close StdoutPipe's before it is read to its end.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()
	ctx, kill := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { stdout.Close() })
	now := time.Now()
	p := &program{
		times: times, started: now, asked: now, limit: times.start, ticks: time.Tick(100 * time.Millisecond),
		output: make(chan string), kill: kill, ended: make(chan struct{}),
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = childStdout, &p.stderr
	cmd.WaitDelay = time.Second // for stderr, which a child of the program may hold open
	isolate(cmd)
	if p.input, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	go p.read(ctx, stdout)
	go func() {
		_ = cmd.Wait()   // the assignment leaves the exit status open
		_ = cmd.Cancel() // for its children
		close(p.ended)
	}()
	return p, nil
}

func (p *program) read(ctx context.Context, stdout io.Reader) {
	defer close(p.output)
	buffer := make([]byte, 4096)
	for {
		n, err := stdout.Read(buffer)
		if err != nil {
			return
		}
		select {
		case p.output <- string(buffer[:n]):
		case <-ctx.Done():
		}
	}
}

// Send implements check.Program.
func (p *program) Send(line string) {
	p.asked, p.limit = time.Now(), p.times.reply
	stuck := time.AfterFunc(p.times.start, p.kill) // a program that never reads fills the pipe
	defer stuck.Stop()
	_, _ = io.WriteString(p.input, line+"\n") // if it has ended, its output does too
}

// Receive implements check.Program.
func (p *program) Receive() (string, error) {
	for {
		select {
		case text, open := <-p.output:
			if !open {
				return "", io.EOF
			}
			return text, nil
		case <-p.ticks:
			if overdue(p.asked, p.limit) {
				return "", check.ErrSilent
			}
		}
	}
}

// stop ends the program and its children, and returns the start of its error output.
func (p *program) stop() string {
	if p == nil {
		return ""
	}
	p.kill()
	<-p.ended
	return string(p.stderr)
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 1500
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}
