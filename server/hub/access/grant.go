package access

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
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
// mean what they do to sshd. Anything that we cannot enforce voids the line.
type grant struct {
	from    []string // nil is anywhere
	expires time.Time
	noTouch bool // a FIDO key may sign without being touched
}

// harmlessOptions concern only what a game server never does, or the terminal.
var harmlessOptions = []string{
	"restrict", "pty", "no-pty", "user-rc", "no-user-rc", "agent-forwarding", "no-agent-forwarding",
	"port-forwarding", "no-port-forwarding", "x11-forwarding", "no-x11-forwarding",
	"environment=", "permitlisten=", "permitopen=", "tunnel=",
}

// encodedKey matches the base64 of a public key.
var encodedKey = regexp.MustCompile(`AAAA[0-9A-Za-z+/]{40,}=*`)

func parseGrant(line string) (fingerprint string, g grant, err error) {
	if err := checkForm(line); err != nil {
		return "", g, err
	}
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return "", g, errors.New("it is no public key")
	}
	if _, ok := key.(*ssh.Certificate); ok {
		return "", g, errors.New("it is a certificate, whose limits are not checked; list the key itself")
	}
	for _, option := range options {
		if err := g.apply(strings.ToLower(option)); err != nil {
			return "", g, err
		}
	}
	return Fingerprint(key), g, nil
}

// checkForm names the usual mistakes.
func checkForm(line string) error {
	switch {
	case strings.HasPrefix(line, "---- BEGIN SSH2"):
		return errors.New("it begins a key in PuTTY's format (RFC 4716); convert that with ssh-keygen -i -f FILE")
	case strings.HasPrefix(line, "PuTTY-User-Key-File"):
		return errors.New("it begins a private key in PuTTY's format; list the public key that PuTTYgen shows for authorized_keys")
	case strings.Contains(line, "PRIVATE KEY-----"):
		return errors.New("it is part of a private key; list the .pub file")
	case strings.HasPrefix(line, "@"):
		return errors.New("a marker such as @revoked or @cert-authority makes nobody an admin")
	case len(encodedKey.FindAllString(line, 2)) > 1:
		return errors.New("it has two keys; give each a line of its own")
	}
	return nil
}

func (g *grant) apply(option string) error {
	name, value, hasValue := strings.Cut(option, "=")
	if hasValue {
		name += "="
	}
	value = strings.Trim(value, `"`)
	switch {
	case name == "from=":
		return g.limitTo(value)
	case name == "expiry-time=":
		return g.expireAt(value)
	case name == "no-touch-required":
		g.noTouch = true
	case name == "cert-authority":
		return errors.New("a certificate authority makes nobody an admin; list each key")
	case !slices.Contains(harmlessOptions, name):
		return fmt.Errorf("the option %.30q is unknown or cannot be enforced", name)
	}
	return nil
}

// revokedKey returns the fingerprint on an @revoked line, and else nothing.
func revokedKey(line string) string {
	if !strings.HasPrefix(strings.ToLower(line), "@revoked") {
		return ""
	}
	encoded, _ := base64.StdEncoding.DecodeString(encodedKey.FindString(line)) // what is damaged will not parse
	key, err := ssh.ParsePublicKey(encoded)
	if err != nil {
		return ""
	}
	return Fingerprint(key)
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
