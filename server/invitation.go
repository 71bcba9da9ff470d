package server

import (
	"cmp"
	"net"
	"os"
	"strconv"
	"strings"

	"guess.example.org/guess/server/view"
)

// invitation says how to reach the listeners, in lines that work as they stand.
func (s *Server) invitation(config Config) (invitation view.Invitation) {
	if host, port, on := hostAndPort(s.listeners["ssh"], config.Hostname); on {
		invitation.SSH = strings.Replace("ssh -p "+port+" "+host, " -p 22 ", " ", 1)
	}
	if host, port, on := hostAndPort(s.listeners["telnet"], config.Hostname); on {
		invitation.Telnet = strings.TrimSuffix("telnet "+host+" "+port, " 23")
	}
	if host, port, on := hostAndPort(s.listeners["web"], config.Hostname); on {
		own := "http://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":80")
		invitation.Web = strings.TrimSuffix(cmp.Or(config.WebURL, own), "/")
	}
	return invitation
}

// hostAndPort names a listener. The machine's name would not lead to one on loopback.
func hostAndPort(listener *net.TCPListener, hostname string) (host, port string, on bool) {
	if listener == nil {
		return "", "", false
	}
	addr := listener.Addr().(*net.TCPAddr)
	host = addr.IP.String()
	switch {
	case hostname != "":
		host = hostname
	case host == "127.0.0.1":
		host = "localhost"
	case addr.IP.IsUnspecified():
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	return host, strconv.Itoa(addr.Port), true
}

// LoopbackOnly reports whether no other machine can connect.
func (s *Server) LoopbackOnly() bool {
	for name, listener := range s.listeners {
		if name != "metrics" && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			return false
		}
	}
	return true
}
