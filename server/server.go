// Package server puts the parts together: storage, the hub, the listeners, and
// the order in which they stop.
package server

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/codes"
	"guess.example.org/guess/server/metrics"
	"guess.example.org/guess/server/session"
	"guess.example.org/guess/server/sshd"
	"guess.example.org/guess/server/store"
	"guess.example.org/guess/server/telnet"
	"guess.example.org/guess/server/throttle"
	"guess.example.org/guess/server/view"
	"guess.example.org/guess/server/web"
)

// A Server is a running server.
type Server struct {
	Invitation view.Invitation
	// Fingerprint is that of the host key. Clients without Ed25519 see ECDSAFingerprint.
	Fingerprint, ECDSAFingerprint string

	log     zerolog.Logger
	store   *store.Store
	hub     *hub.Hub
	gate    *gate.Gate
	site    *web.Site
	monitor *http.Server

	listeners map[string]*net.TCPListener // by the name of their flag
}

// Start returns once the server is listening. Its errors are one line each, for the operator.
func Start(config Config) (*Server, error) {
	s := &Server{log: config.Log, listeners: map[string]*net.TCPListener{}}
	if err := s.start(config); err != nil {
		s.closeListeners()
		s.closeStorage()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(config Config) error {
	if err := config.check(); err != nil {
		return SettingError{err}
	}
	if err := s.listen(config); err != nil {
		return err
	}
	if err := os.MkdirAll(config.Data, 0o700); err != nil {
		return fmt.Errorf("cannot make the data folder: %w", err)
	}
	hostKeys, err := hostkeys.Load(config.Data)
	if err != nil {
		return err
	}
	if config.DB != "" {
		s.store, err = store.OpenPostgres(config.DB)
	} else {
		s.store, err = store.OpenSQLite(config.Data)
	}
	if err != nil {
		return err
	}
	var costly *throttle.Throttle
	if config.Limits.Rate > 0 {
		costly = &throttle.Throttle{}
	}
	counters := metrics.New()
	s.hub, err = hub.New(hub.Config{
		Store: s.store, Log: s.log, Metrics: counters, Data: config.Data, AdminsFile: config.Admins,
		Quotas: config.Limits.Quotas, Idle: config.Limits.Idle,
	})
	if err != nil {
		return err
	}
	s.Invitation = s.invitation(config)
	s.Fingerprint = ssh.FingerprintSHA256(hostKeys.Main.PublicKey())
	s.ECDSAFingerprint = ssh.FingerprintSHA256(hostKeys.ECDSA.PublicKey())
	s.serve(config, hostKeys, &session.Service{
		Hub: s.hub, Log: s.log, Metrics: counters, Secrets: codes.Draw, Start: config.Start, Invitation: s.Invitation,
		Idle: config.Limits.Idle, Stall: config.Limits.Stall, Rate: config.Limits.Rate, Throttle: costly,
	})
	return nil
}

func (s *Server) listen(config Config) error {
	for name, address := range map[string]Address{"ssh": config.SSH, "telnet": config.Telnet, "web": config.Web, "metrics": config.Metrics} {
		if address == "" {
			continue
		}
		listener, err := gate.Listen(address.Resolve(config.Public && name != "metrics"))
		if err != nil {
			return fmt.Errorf("%w; choose another port with --%s", err, name)
		}
		s.listeners[name] = listener
	}
	return nil
}

func (s *Server) serve(config Config, hostKeys hostkeys.Keys, sessions *session.Service) {
	overSSH, overTelnet := sshd.Transport(sessions, hostKeys), telnet.Transport(sessions)
	overSSH.Proxies, overTelnet.Proxies = config.TCPProxies, config.TCPProxies
	s.gate = gate.New(config.Limits.Limits, s.log, sessions.Metrics)
	s.site = web.New(web.Config{
		Sessions: sessions, Gate: s.gate, Proxies: config.WebProxies, Fingerprint: s.Fingerprint,
		Unnamed: config.Hostname == "" && config.WebURL == "",
	})
	for _, transport := range []gate.Transport{overSSH, overTelnet, s.site.Transport()} {
		if listener, on := s.listeners[transport.Name]; on {
			go s.gate.Serve(listener, transport)
		}
	}
	s.monitor = &http.Server{Handler: sessions.Metrics.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	if listener, on := s.listeners["metrics"]; on {
		go func() { _ = s.monitor.Serve(listener) }() // until it is closed
	}
}

// Addresses are where the server listens. One is empty if that port is off.
type Addresses struct{ SSH, Telnet, Web, Metrics string }

// Addresses returns where the server listens, with any port 0 filled in.
func (s *Server) Addresses() Addresses {
	of := func(name string) string {
		if listener, on := s.listeners[name]; on {
			return listener.Addr().String()
		}
		return ""
	}
	return Addresses{of("ssh"), of("telnet"), of("web"), of("metrics")}
}

// Stop admits nobody new, tells every player, stores what is open and closes
// the database. It returns within five seconds, whatever clients or storage do.
// An error says that games are lost.
func (s *Server) Stop() error {
	deadline := time.After(4200 * time.Millisecond)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.closeListeners()
		s.site.Close()
		<-s.hub.Dismiss()
		s.gate.Close(300 * time.Millisecond)
		s.monitor.Close()
		s.closeStorage()
	}()
	select {
	case <-stopped:
	case <-deadline:
		s.log.Error().Msg("stopping without waiting any longer for storage")
	}
	return s.hub.SecureGames()
}

func (s *Server) closeListeners() {
	for _, listener := range s.listeners {
		listener.Close()
	}
}

func (s *Server) closeStorage() {
	if s.hub != nil {
		s.hub.Close()
	}
	if s.store == nil {
		return
	}
	if err := s.store.Close(); err != nil {
		s.log.Error().Err(err).Msg("closing the database")
	}
}
