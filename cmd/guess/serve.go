package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/rs/zerolog"

	"guess.example.org/guess/server"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/peer"
)

// exitBadSetting is EX_CONFIG. It tells systemd not to try again, which the usual
// status 2 cannot: Go ends a crashed program with that.
const exitBadSetting = 78

type serveCommand struct {
	dataFlag
	DB string `env:"GUESS_DB" placeholder:"URL" help:"postgres://... to share one database between nodes."`

	SSH     server.Address `env:"GUESS_SSH" placeholder:"[HOST:]PORT|off" default:"2222" help:"SSH port (${default}). A bare port is on loopback; 0 picks a free one."`
	Telnet  server.Address `env:"GUESS_TELNET" placeholder:"[HOST:]PORT|off" default:"2323" help:"Telnet and raw TCP port (${default})."`
	Web     server.Address `env:"GUESS_WEB" placeholder:"[HOST:]PORT|off" default:"2280" help:"Web port (${default})."`
	Metrics server.Address `env:"GUESS_METRICS" placeholder:"[HOST:]PORT|off" default:"off" help:"Prometheus and pprof (${default}). A bare port stays on loopback."`
	Public  bool           `env:"GUESS_PUBLIC" help:"Bare ports listen on every interface."`

	Hostname   string        `env:"GUESS_HOSTNAME" placeholder:"NAME" help:"The name in joining instructions (the machine's)."`
	WebURL     string        `env:"GUESS_WEB_URL" placeholder:"URL" help:"The pages' address in joining instructions, if a proxy serves them."`
	WebProxies peer.Networks `env:"GUESS_WEB_PROXIES" placeholder:"CIDR,..." help:"Proxies whose X-Forwarded-For the web port trusts."`
	TCPProxies peer.Networks `env:"GUESS_TCP_PROXIES" placeholder:"CIDR,..." help:"Proxies that send the PROXY protocol to the SSH and telnet ports."`

	Start  string `env:"GUESS_START" placeholder:"COMMAND" help:"What a connection that names no command gets before the lobby."`
	Admins string `env:"GUESS_ADMINS" placeholder:"FILE" help:"Admin keys, in authorized_keys format."`

	LogFormat string `env:"GUESS_LOG_FORMAT" placeholder:"json|console" enum:"auto,json,console" default:"auto" help:"Console on a terminal, else json."`
	LogLevel  string `env:"GUESS_LOG_LEVEL" placeholder:"LEVEL" default:"info" help:"debug, info, warn or error (${default})."`

	MaxConnections uint32        `env:"GUESS_MAX_CONNECTIONS" placeholder:"N" default:"${connections}" help:"Connections in all (${default}). For each limit, 0 means none."`
	MaxPerAddress  uint32        `env:"GUESS_MAX_PER_ADDRESS" placeholder:"N" default:"${per_address}" help:"Connections from one address (${default}). 0 lifts the hourly limits too."`
	MaxRate        uint32        `env:"GUESS_MAX_RATE" placeholder:"N" default:"${rate}" help:"Words a second on one connection (${default})."`
	Idle           time.Duration `env:"GUESS_IDLE" placeholder:"DURATION" default:"${idle}" help:"Time without input (${default})."`
}

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	if _, err := zerolog.ParseLevel(c.LogLevel); err != nil || c.LogLevel == "" {
		return errors.New("--log-level is debug, info, warn or error")
	}
	if c.Idle < 0 {
		return errors.New("--idle cannot be negative")
	}
	_, notAddress := netip.ParseAddr(c.Hostname)
	if notAddress != nil && strings.ContainsAny(c.Hostname, " /:@") {
		return errors.New("--hostname is a bare name, such as guess.example.org")
	}
	site, err := url.Parse(c.WebURL)
	if c.WebURL != "" && (err != nil || (site.Scheme != "http" && site.Scheme != "https") || site.Host == "" || len(site.Path) > 1) {
		return errors.New("--web-url has the form https://guess.example.org, with no path")
	}
	return nil
}

func (c *serveCommand) Run(parsed *kong.Context) error {
	signal.Ignore(syscall.SIGPIPE) // the log's reader may go
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	level, _ := zerolog.ParseLevel(c.LogLevel) // Validate has checked it
	log, flushLog := newLogger(c.LogFormat, level)
	defer flushLog()
	for _, warning := range unknownVariables(parsed.Model) {
		log.Warn().Msg(warning)
	}
	s, err := server.Start(c.config(log))
	if err != nil {
		return err
	}
	at := s.Addresses()
	log.Info().Str("version", version()).Str("ssh", at.SSH).Str("telnet", at.Telnet).Str("web", at.Web).
		Str("metrics", at.Metrics).Str("fingerprint", s.Fingerprint).Str("ecdsa_fingerprint", s.ECDSAFingerprint).Str("data", c.Data).Msg("listening")
	tryBriefly(func() { fmt.Print(banner(s, c.Data)) })
	if _, err := daemon.SdNotify(false, daemon.SdNotifyReady); err != nil {
		log.Warn().Err(err).Msg("cannot tell systemd that the server is ready")
	}
	<-ctx.Done()
	log.Info().Msg("stopping")
	return s.Stop()
}

func (c *serveCommand) config(log zerolog.Logger) server.Config {
	limits := server.DefaultLimits
	limits.Connections, limits.PerAddress = int(c.MaxConnections), int(c.MaxPerAddress)
	limits.Rate, limits.Idle = int(c.MaxRate), c.Idle
	if c.MaxPerAddress == 0 {
		limits.Quotas = access.Quotas{}
	}
	return server.Config{
		Data: c.Data, DB: c.DB, SSH: c.SSH, Telnet: c.Telnet, Web: c.Web, Metrics: c.Metrics, Public: c.Public,
		Hostname: c.Hostname, WebURL: c.WebURL, WebProxies: c.WebProxies, TCPProxies: c.TCPProxies,
		Start: c.Start, Admins: c.Admins, Limits: limits, Log: log,
	}
}

func banner(s *server.Server, data string) string {
	ways := slices.DeleteFunc([]string{s.Invitation.SSH, s.Invitation.Telnet, s.Invitation.Web}, func(way string) bool { return way == "" })
	text := "Guess is ready. To play:\n\n  " + strings.Join(ways, "\n  ")
	text += "\n\nHost key: " + s.Fingerprint + "\n          " + s.ECDSAFingerprint + " (ECDSA, for FIPS mode)"
	text += "\nData:     " + data + "\n"
	if at := s.Addresses().Metrics; at != "" {
		text += "Metrics:  http://" + at + "/metrics\n"
	}
	if s.LoopbackOnly() {
		text += "Only this machine can connect. Add --public to let others in.\n"
	}
	return text
}
