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
	if host, port, on := reach(s.ssh, config.Hostname); on {
		invitation.SSH = "ssh " + unless(port == "22", "-p "+port+" ") + host
	}
	if host, port, on := reach(s.telnet, config.Hostname); on {
		invitation.Telnet = "telnet " + host + unless(port == "23", " "+port)
	}
	if host, port, on := reach(s.web, config.Hostname); on {
		own := "http://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":80")
		invitation.Web = strings.TrimSuffix(cmp.Or(config.WebURL, own), "/")
	}
	return invitation
}

func unless(omit bool, text string) string {
	if omit {
		return ""
	}
	return text
}

// reach names a listener. The machine's name would not lead to one on loopback.
func reach(listener *net.TCPListener, hostname string) (host, port string, on bool) {
	if listener == nil {
		return "", "", false
	}
	addr := listener.Addr().(*net.TCPAddr)
	switch host = addr.IP.String(); {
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
	for _, listener := range []*net.TCPListener{s.ssh, s.telnet, s.web} {
		if listener != nil && !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			return false
		}
	}
	return true
}
