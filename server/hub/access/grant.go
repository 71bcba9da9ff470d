package access

import (
	"errors"
	"net/netip"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/peer"
)

var (
	errAdminElsewhere = refusal.New(refusal.Forbidden, "Only an admin can do that, and the admins file does not allow your address.")
	errAdminExpired   = refusal.New(refusal.Forbidden, "Only an admin can do that, and your line in the admins file has expired.")
)

// A grant is where and until when a line of the admins file holds. Its options
// mean what they do to sshd, but a host name voids the line.
type grant struct {
	from    []string // nil is anywhere
	expires time.Time
}

func parseGrant(line string) (fingerprint string, g grant, err error) {
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return "", g, errors.New("it is no public key")
	}
	for _, option := range options {
		name, value, _ := strings.Cut(strings.ToLower(option), "=")
		switch value = strings.Trim(value, `"`); name {
		case "cert-authority":
			err = errors.New("a certificate authority makes nobody an admin; list each key")
		case "from":
			err = g.limitTo(value)
		case "expiry-time":
			err = g.expireAt(value)
		}
		if err != nil {
			return "", g, err
		}
	}
	return Fingerprint(key), g, nil
}

func (g *grant) limitTo(patterns string) error {
	if g.from != nil {
		return errors.New("it has from= twice")
	}
	g.from = strings.Split(strings.ReplaceAll(patterns, " ", ""), ",")
	for _, pattern := range g.from {
		// A mistyped exception would otherwise let in whom it should keep out.
		pattern = strings.TrimPrefix(pattern, "!")
		if _, err := peer.ParseNetwork(pattern); err != nil && !isWildcard(pattern) {
			return errors.New("from= takes addresses, networks and patterns such as 192.0.2.*, and no host names")
		}
	}
	return nil
}

func isWildcard(pattern string) bool {
	return strings.ContainsAny(pattern, "*?") &&
		(strings.Trim(pattern, "*?.0123456789") == "" || strings.Trim(pattern, "*?:0123456789abcdef") == "")
}

func (g *grant) expireAt(text string) error {
	zone := time.Local
	if digits, inUTC := strings.CutSuffix(text, "z"); inUTC {
		text, zone = digits, time.UTC
	}
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			if g.expires.IsZero() || at.Before(g.expires) {
				g.expires = at
			}
			return nil
		}
	}
	return errors.New("expiry-time= takes YYYYMMDD[HHMM[SS]], and Z after it for UTC")
}

func (g grant) check(addr netip.Addr, now time.Time) error {
	switch {
	case !g.expires.IsZero() && now.After(g.expires):
		return errAdminExpired
	case g.from != nil && !g.admits(addr):
		return errAdminElsewhere
	}
	return nil
}

// admits needs a pattern that matches, and no exception that does.
func (g grant) admits(addr netip.Addr) (admitted bool) {
	for _, pattern := range g.from {
		pattern, exception := strings.CutPrefix(pattern, "!")
		matches, _ := path.Match(pattern, addr.String()) // limitTo has checked it
		if network, err := peer.ParseNetwork(pattern); err == nil {
			matches = network.Contains(addr)
		}
		if matches && exception {
			return false
		}
		admitted = admitted || matches
	}
	return admitted
}
