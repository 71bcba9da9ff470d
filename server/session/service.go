// Package session is the text interface that every transport runs: a session's
// life, the lobby, and the table of commands. The commands themselves are in the
// packages below it.
package session

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/session/account"
	"guess.example.org/guess/server/session/command"
	"guess.example.org/guess/server/session/terminal"
)

// Burst is the words that a connection may send before its rate applies.
const Burst = 2000

// A Service runs sessions.
type Service command.Shared

// A Client is what a transport hands over, besides the console.
type Client struct {
	hub.Credential
	// Command runs alone, without the lobby. Start replaces the service's.
	Command, Start string
	// Pace is from NewPace, and shared by the sessions of one connection.
	Pace *rate.Limiter
	// Page, if set, hears what a browser must know before each prompt.
	Page func(PageState)
}

// PageState is what a browser needs besides text.
type PageState struct {
	// Token is to be shown on the next connection, and Room joined again.
	Token, Room string
	// Numeric and Secret describe the line that is asked for.
	Numeric, Secret bool
}

// NewPace returns the rate limit for one connection.
func (svc *Service) NewPace() *rate.Limiter {
	if svc.Rate == 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(svc.Rate), Burst)
}

// Run serves one session and closes its console. A panic ends only the session.
func (svc *Service) Run(con *console.Console, client Client) {
	env := svc.newEnv(con, &client)
	con.Watch(svc.Idle, svc.Stall)
	status := command.ExitRefused
	defer func() {
		if cause := recover(); cause != nil {
			env.Event(svc.Log.Error()).Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg("session panicked")
			con.Error("Something went wrong on the server, sorry. This session ends here.")
		}
		con.Close(status)
		if env.Visitor != nil {
			env.Visitor.Leave()
		}
	}()
	var err error
	env.Visitor, err = svc.Hub.Enter(client.Credential, con)
	if err != nil {
		con.Error(err.Error())
		return
	}
	began, open := time.Now(), svc.Metrics.Sessions.WithLabelValues(client.Transport)
	open.Inc()
	svc.Metrics.SessionsTotal.WithLabelValues(client.Transport).Inc()
	routine(env).Msg("connected")
	defer func() {
		open.Dec()
		routine(env).Str("cause", endCause(env)).Int("games", env.Games).Dur("duration", time.Since(began)).Msg("disconnected")
	}()
	status = serve(env, client.Command, cmp.Or(client.Start, svc.Start))
}

func (svc *Service) newEnv(con *console.Console, client *Client) *command.Env {
	env := &command.Env{
		Term:   &terminal.Terminal{Console: con, Metrics: svc.Metrics, Limiter: client.Pace},
		Shared: (*command.Shared)(svc), Alone: client.Command != "",
	}
	if tell := client.Page; tell != nil {
		env.Term.BeforePrompt = func(numeric, secret bool) {
			tell(PageState{Token: string(env.Visitor.Token), Room: env.SeatedIn, Numeric: numeric, Secret: secret})
		}
	}
	return env
}

// serve runs one command alone, or else any start command and then the lobby.
func serve(env *command.Env, alone, start string) (status int) {
	switch {
	case len(alone) > console.MaxLine:
		env.Term.RefuseLongLine()
		return command.ExitUsage
	case strings.TrimSpace(alone) != "":
		env.Term.Pace()
		if status := env.Report(execute(env, console.Plain(alone))); env.Alone || env.Term.Exhausted() {
			return status
		}
		start = "" // joining a group leads on to the lobby
		env.Term.Print("\n")
	}
	account.TellIfLoginEnded(env)
	if start != "" {
		env.Report(execute(env, console.Plain(start)))
		if env.Term.Exhausted() {
			return command.ExitDone
		}
		env.Term.Print("\n")
	}
	lobby(env)
	return command.ExitDone
}

func endCause(env *command.Env) string {
	ending := env.Term.Ending()
	switch ending {
	case nil:
		return "left"
	case console.ErrIdle, console.ErrStalled:
		env.Term.Metrics.Refused(strings.ReplaceAll(ending.Cause, " ", "_"))
	}
	return ending.Cause
}

// routine starts a log event that anyone can cause over and over. Past the quota
// of their address it is nil, which logs nothing.
func routine(env *command.Env) *zerolog.Event {
	if !env.Visitor.MayLog() {
		return nil
	}
	return env.Event(env.Log.Info())
}
