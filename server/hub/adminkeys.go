package hub

import (
	"fmt"
	"net/netip"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/crypto/ssh"
)

const errNotAdmin Refusal = "Only an admin can do that."

// adminKeys are the fingerprints in an authorized_keys file, as it is now.
type adminKeys struct {
	path string
	log  zerolog.Logger

	mu         sync.Mutex
	text       string
	keys       map[string][]grant // one for each line that has the key
	unreadable bool
}

// Fingerprint identifies a key. A certificate stands for the key inside it,
// which outlasts renewals.
func Fingerprint(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return ssh.FingerprintSHA256(key)
}

// check says why a key is no admin's, here and now, or returns nil.
func (a *adminKeys) check(fingerprint string, from netip.Addr, now time.Time) (refusal error) {
	a.refresh()
	a.mu.Lock()
	defer a.mu.Unlock()
	refusal = errNotAdmin
	for _, g := range a.keys[fingerprint] {
		if refusal = g.check(from, now); refusal == nil {
			break
		}
	}
	return refusal
}

// refresh is reload for a running server: a file that is gone means no admins.
func (a *adminKeys) refresh() {
	err := a.reload()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil && !a.unreadable {
		a.log.Error().Err(err).Msg("there are no admins")
	}
	a.unreadable = err != nil
}

func (a *adminKeys) reload() error {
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

func (a *adminKeys) parse() {
	a.keys = map[string][]grant{}
	for i, line := range strings.Split(strings.TrimPrefix(a.text, "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		fingerprint, g, err := parseGrant(line)
		if err != nil { // the line is not shown: it may be a private key, put there by mistake
			a.log.Warn().Str("file", a.path).Int("line", i+1).Msgf("line %d of the admins file is ignored: %s", i+1, err)
			continue
		}
		a.keys[fingerprint] = append(a.keys[fingerprint], g)
	}
	a.log.Info().Str("file", a.path).Int("keys", len(a.keys)).Msg("admins read")
}
