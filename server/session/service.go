// Package session is the one session that every transport runs: the lobby, the
// command table, and the words and tables that players see.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/console"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/store"
)

// Burst is the words that a connection may send before its rate applies.
const Burst = 2000

// The exit statuses of a command.
const (
	exitDone    = 0
	exitRefused = 1
	exitUsage   = 2
)

// A Service runs sessions.
type Service struct {
	Hub     *hub.Hub
	Log     zerolog.Logger
	Metrics *metrics.Metrics
	Secrets game.Secrets
	// Start is the command that a session without one gets before the lobby.
	Start      string
	Invitation Invitation
	// Idle and Stall are how long a client may send nothing and read nothing, and
	// Rate its words a second. Zero is no limit.
	Idle, Stall time.Duration
	Rate        int
	// Local is set where there is no server, and so nobody else.
	Local bool
}

// An Invitation is how to reach the server. A part is empty if that way is off.
type Invitation struct {
	// SSH and Telnet are whole command lines. Web is a URL with no final slash.
	SSH, Telnet, Web string
}

// JoinBySSH is the command line that takes a seat in a room.
func (i Invitation) JoinBySSH(code string) string {
	return "ssh -t" + strings.TrimPrefix(i.SSH, "ssh") + " join " + code
}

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

type session struct {
	*Service
	client  Client
	con     *console.Console
	visitor *hub.Visitor

	standing  console.Prompt // the last prompt that had text
	slowed    bool
	games     int
	last      *store.Game // this session's last game, practice included
	unspoken  bool        // the lobby has yet to comment on it
	offered   bool        // the lobby has offered a guest a name
	lastRoom  string      // for commands that leave the code out
	inside    string      // the room that the session is in
	seatedIn  string      // the same, if it has a seat there
	announced bool        // the room itself shows that the last command worked
}

// Run serves one session and closes its console. A panic ends only the session.
func (svc *Service) Run(con *console.Console, client Client) {
	s := &session{Service: svc, client: client, con: con}
	con.Watch(svc.Idle, svc.Stall)
	status := exitRefused
	defer func() {
		if cause := recover(); cause != nil {
			s.event(svc.Log.Error()).Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg("session panicked")
			con.Error("Something went wrong on the server, sorry. This session ends here.")
		}
		con.Close(status)
		if s.visitor != nil {
			s.visitor.Leave()
		}
	}()
	var err error
	if s.visitor, err = svc.Hub.Enter(client.Credential, con); err != nil {
		con.Error(err.Error())
		return
	}
	status = s.run()
}

func (s *session) run() (status int) {
	began, open := time.Now(), s.Metrics.Sessions.WithLabelValues(s.client.Transport)
	open.Inc()
	s.Metrics.SessionsTotal.WithLabelValues(s.client.Transport).Inc()
	s.routine().Msg("connected")
	defer func() {
		open.Dec()
		s.routine().Str("cause", s.endCause()).Int("games", s.games).Dur("duration", time.Since(began)).Msg("disconnected")
	}()
	switch command := s.client.Command; {
	case len(command) > console.MaxLine:
		s.refuseLongLine()
		return exitUsage
	case strings.TrimSpace(command) != "":
		s.pace()
		return s.report(s.execute(console.Plain(command)))
	}
	if start := cmp.Or(s.client.Start, s.Start); start != "" {
		s.report(s.execute(console.Plain(start)))
		if s.con.Exhausted() {
			return exitDone
		}
		s.con.Print("\n")
	}
	s.lobby()
	return exitDone
}

// ending returns why the session must end, or nil if it need not.
func (s *session) ending() *console.Ending {
	ending, _ := errors.AsType[*console.Ending](context.Cause(s.con.Context()))
	return ending
}

func (s *session) endCause() string {
	ending := s.ending()
	switch ending {
	case nil:
		return "left"
	case console.ErrIdle, console.ErrStalled:
		s.Metrics.Refused(strings.ReplaceAll(ending.Cause, " ", "_"))
	}
	return ending.Cause
}

// routine starts an event that anyone can cause over and over. Past the quota of
// their address it is nil, which logs nothing.
func (s *session) routine() *zerolog.Event {
	if !s.visitor.MayLog() {
		return nil
	}
	return s.event(s.Log.Info())
}

// event adds who the session is to a log event.
func (s *session) event(e *zerolog.Event) *zerolog.Event {
	if s.visitor != nil {
		e.Str("session", s.visitor.ID).Str("player", cmp.Or(s.visitor.Name(), "guest"))
	}
	var peer [64]byte
	return e.Str("transport", s.client.Transport).Bytes("peer", s.client.Peer.AppendTo(peer[:0]))
}

// report tells the player why a command failed, and returns its exit status.
func (s *session) report(err error) int {
	if err == nil {
		return exitDone
	}
	if s.ending() != nil {
		return exitRefused // the console has the last word
	}
	if usage, ok := errors.AsType[usageError](err); ok {
		s.con.Error(string(usage))
		return exitUsage
	}
	refusal, ok := errors.AsType[hub.Refusal](err)
	if !ok {
		s.event(s.Hub.Sampled().Error()).Err(err).Msg("command failed")
		refusal = hub.ErrNoStorage
	}
	if refusal == hub.ErrGuest && s.client.Command != "" {
		refusal += "\nWithout an SSH key, connect with no command, and type name or login there."
	}
	s.con.Error(string(refusal))
	return exitRefused
}
