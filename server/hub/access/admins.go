// Package access decides who is let in and how much they may do: admins, bans and quotas.
package access

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"guess.example.org/guess/server/hub/refusal"
)

var errNotAdmin = refusal.New(refusal.Forbidden, "Only an admin can do that.")

// Admins are the fingerprints in an authorized_keys file, as it is now.
type Admins struct {
	path string
	log  zerolog.Logger

	mu         sync.Mutex
	text       string
	keys       map[string][]grant // one for each line that has the key
	unreadable bool
}

// LoadAdmins reads an admins file. With no path there are no admins.
func LoadAdmins(path string, log zerolog.Logger) (*Admins, error) {
	a := &Admins{path: path, log: log}
	return a, a.reload()
}

// Fingerprint identifies a key. A certificate stands for the key inside it,
// which outlasts renewals.
func Fingerprint(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return ssh.FingerprintSHA256(key)
}

// Check says why a key is no admin's, here and now, or returns nil.
func (a *Admins) Check(fingerprint string, from netip.Addr, now time.Time) error {
	if fingerprint == "" {
		return errNotAdmin
	}
	var err error = errNotAdmin
	for _, g := range a.grants(fingerprint) {
		err = g.check(from, now)
		if err == nil {
			break
		}
	}
	return err
}

// NeedsTouch reports whether a key is an admin's that, if it is a FIDO key, must
// be touched. As with sshd, only no-touch-required on its line lifts that.
func (a *Admins) NeedsTouch(fingerprint string) bool {
	return slices.ContainsFunc(a.grants(fingerprint), func(g grant) bool { return !g.noTouch })
}

func (a *Admins) grants(fingerprint string) []grant {
	a.Refresh()
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.keys[fingerprint]
}

// Refresh is reload for a running server: a file that is gone means no admins.
func (a *Admins) Refresh() {
	err := a.reload()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil && !a.unreadable {
		a.log.Error().Err(err).Msg("there are no admins")
	}
	a.unreadable = err != nil
}

func (a *Admins) reload() error {
	if a.path == "" {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	text, err := os.ReadFile(a.path)
	if err != nil {
		a.text, a.keys = "", nil
		return fmt.Errorf("cannot read the admins file: %w", err)
	}
	if string(text) != a.text {
		a.text = string(text)
		a.parse()
	}
	return nil
}

func (a *Admins) parse() {
	a.keys = map[string][]grant{}
	// PowerShell and Notepad save with a byte-order mark, or as UTF-16. Appending
	// leaves marks and NULs in the middle of a file.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), a.text) // what it cannot decode will not parse
	text = strings.NewReplacer("\ufeff", "", "\xff\xfe", "", "\x00", "").Replace(text)
	var revoked []string
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		revoked = append(revoked, revokedKey(line))
		fingerprint, g, err := parseGrant(line)
		if err != nil { // the line is not shown: it may be a private key, put there by mistake
			a.log.Warn().Str("file", a.path).Int("line", i+1).Msgf("line %d of the admins file is ignored: %s", i+1, err)
			continue
		}
		a.keys[fingerprint] = append(a.keys[fingerprint], g)
	}
	for _, fingerprint := range revoked {
		delete(a.keys, fingerprint)
	}
	a.log.Info().Str("file", a.path).Int("keys", len(a.keys)).Msg("admins read")
}
