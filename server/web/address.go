package web

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"guess.example.org/guess/server/web/page"
	"guess.example.org/guess/server/web/wall"
)

// baseURL is where a phone finds the site. A phone can seldom look up a
// machine's own name, so unless the operator has named the server, it is the
// address that the asker used, or else the machine's on its network.
func (s *Site) baseURL(r *page.Request) string {
	own := *s.own
	used := url.URL{Scheme: "http", Host: r.Host}
	if r.HTTPS {
		used.Scheme = "https"
	}
	switch {
	case !s.Unnamed:
		return own.String()
	case travels(used.Hostname()):
		return used.String()
	}
	_, notNumeric := netip.ParseAddr(own.Hostname())
	if addr := networkAddress(); addr != "" && notNumeric != nil && !wall.IsLocal(own.Hostname()) { // on every interface
		own.Host = strings.TrimSuffix(addr+":"+own.Port(), ":")
	}
	return own.String()
}

// travels reports whether a host means the same on another device.
func travels(host string) bool {
	const longest = 253
	return !wall.IsLocal(host) && strings.ContainsAny(host, ".:") && len(host) <= longest
}

// networkAddress is the machine's first IPv4 address that others could reach, if any.
func networkAddress() string {
	addrs, _ := net.InterfaceAddrs() // without them, its name has to do
	for _, addr := range addrs {
		if network, ok := addr.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			return network.IP.String()
		}
	}
	return ""
}
