package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"guess.example.org/guess/game/check"
)

type checkCommand struct {
	JSON    bool     `help:"Print the report as JSON."`
	Command []string `arg:"" passthrough:"partial" help:"The program and its arguments, as in: guess check -- java Guess. It runs with your rights."`
}

// checkTimes are the time limits of a check, on a machine that is not busy.
type checkTimes struct {
	start time.Duration // until the first prompt
	reply time.Duration // from each input to the next prompt
	games time.Duration // for the run of a thousand games
}

var defaultCheckTimes = checkTimes{start: 8 * time.Second, reply: 3 * time.Second, games: 4 * time.Second}

func (c *checkCommand) Run() error {
	command := c.Command
	if len(command) > 1 && command[0] == "--" { // kong leaves it in
		command = command[1:]
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	killStrays := adoptStrays()
	report := checkProgram(ctx, command, defaultCheckTimes)
	killStrays()
	if c.JSON {
		_ = json.NewEncoder(os.Stdout).Encode(report) // the status still tells
	} else {
		fmt.Print(report)
	}
	return exitStatus(report.Status())
}

func checkProgram(ctx context.Context, command []string, times checkTimes) check.Report {
	report := runProgram(ctx, command, times, func(p *program) check.Report { return check.Live(p) })
	if report.OK {
		report = runProgram(ctx, command, times, func(p *program) check.Report { return check.Long(p, report, p.games.passed) })
	}
	if ctx.Err() != nil {
		return check.Unjudged("The check was interrupted.")
	}
	return report
}

// A timeLimit grows with the machine's load, where Linux tells it, so that a busy
// machine fails nobody.
type timeLimit struct {
	since  time.Time
	length time.Duration
}

func (l *timeLimit) passed() bool {
	const mostStretch = 10
	elapsed := time.Since(l.since)
	if elapsed < l.length {
		return false
	}
	var lastMinute, older, runnable float64
	load, _ := os.ReadFile("/proc/loadavg")
	_, _ = fmt.Sscanf(string(load), "%f %f %f %f/", &lastMinute, &older, &older, &runnable)
	stretch := min(max(lastMinute, runnable)/float64(runtime.NumCPU()), mostStretch)
	return elapsed.Seconds() >= l.length.Seconds()*stretch
}
