package server

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub/access"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/store"
)

// Config is how to run a server.
type Config struct {
	// Data is the folder of the host key and of the embedded database.
	Data string
	// DB is the URL of a PostgreSQL database to use instead of the embedded one.
	DB string

	SSH, Telnet, Web, Metrics Address
	// Public puts bare ports, but for that of Metrics, on every interface.
	Public bool
	// Hostname and WebURL replace what joining instructions would say.
	Hostname, WebURL string
	// TCPProxies send PROXY headers to the SSH and telnet ports. WebProxies send
	// X-Forwarded-For to the web port.
	TCPProxies, WebProxies peer.Networks

	Start  string
	Admins string
	Limits Limits
	Log    zerolog.Logger
}

// A SettingError is a mistake in the Config, which trying again cannot mend.
type SettingError struct{ error }

func (c Config) check() error {
	if c.SSH+c.Telnet+c.Web == "" {
		return errors.New("--ssh, --telnet and --web are all off, so nobody could play")
	}
	if c.Start != "" {
		if err := session.CheckCommand(c.Start); err != nil {
			return fmt.Errorf("--start: %w", err)
		}
	}
	if c.Admins != "" {
		if _, err := os.ReadFile(c.Admins); err != nil {
			return fmt.Errorf("cannot read the admins file: %w", err)
		}
	}
	if c.DB != "" {
		return store.CheckURL(c.DB)
	}
	return nil
}

// Limits are what clients may use. Zero is no limit.
type Limits struct {
	gate.Limits
	Quotas access.Quotas
	// Rate is words a second on one connection.
	Rate int
	// Idle is the time without input, and Stall that without taking output.
	Idle, Stall time.Duration
}

// DefaultLimits let a hall of players behind one address never meet a limit.
var DefaultLimits = Limits{
	Limits: gate.Limits{Connections: 10_000, PerAddress: 1000, Arrival: 2 * time.Minute},
	Quotas: access.DefaultQuotas,
	Rate:   100, Idle: 30 * time.Minute, Stall: 20 * time.Second,
}

// An Address is where to listen: PORT, HOST:PORT, or empty for nowhere.
type Address string

// UnmarshalText reads [HOST:]PORT or off.
func (a *Address) UnmarshalText(typed []byte) error {
	text := strings.TrimSpace(string(typed))
	if strings.EqualFold(text, "off") {
		*a = ""
		return nil
	}
	*a = Address(text)
	_, port, err := net.SplitHostPort(a.Resolve(false))
	_, notPort := strconv.ParseUint(port, 10, 16)
	if err != nil || notPort != nil {
		return fmt.Errorf("%q is not PORT, HOST:PORT or off", text)
	}
	return nil
}

// Resolve gives a bare port its host: loopback, or if public every interface.
func (a Address) Resolve(public bool) string {
	switch {
	case strings.Contains(string(a), ":"):
		return string(a)
	case public:
		return ":" + string(a)
	default:
		return "127.0.0.1:" + string(a)
	}
}
