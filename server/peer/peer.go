// Package peer groups and matches the addresses of clients.
package peer

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Group is what the limits take for one address: an IPv6 client has a whole /64.
func Group(addr netip.Addr) netip.Prefix {
	bits := 64
	addr = addr.Unmap()
	if addr.Is4() {
		bits = 32
	}
	return netip.PrefixFrom(addr, bits).Masked()
}

// ParseNetwork reads a CIDR network, or an address as a network of one.
func ParseNetwork(text string) (netip.Prefix, error) {
	text = strings.TrimSpace(text)
	if addr, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, fmt.Errorf("%q is no address or network, such as 192.0.2.0/24", text)
	}
	if network.Addr().Is4In6() && network.Bits() >= 96 { // clients' addresses are unmapped
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network.Masked(), nil
}

// Networks is a list of networks, such as the trusted proxies.
type Networks []netip.Prefix

// Contains reports whether any of the networks holds addr.
func (n Networks) Contains(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return slices.ContainsFunc(n, func(network netip.Prefix) bool { return network.Contains(addr) })
}

// UnmarshalText reads comma-separated networks.
func (n *Networks) UnmarshalText(text []byte) error {
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		network, err := ParseNetwork(item)
		if err != nil {
			return err
		}
		*n = append(*n, network)
	}
	return nil
}
