package hub

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/crypto/ssh"
)

// adminKeys are the fingerprints in an authorized_keys file, as it is now.
type adminKeys struct {
	path string
	log  zerolog.Logger

	mu         sync.Mutex
	text       string
	keys       map[string]bool
	unreadable bool
}

// restricts matches the options that an operator might rely on, and that only sshd enforces.
var restricts = regexp.MustCompile(`(?i)^(from|expiry-time)=`)

// Fingerprint identifies a key. A certificate stands for the key inside it,
// which outlasts renewals.
func Fingerprint(key ssh.PublicKey) string {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return ssh.FingerprintSHA256(key)
}

func (a *adminKeys) has(fingerprint string) bool {
	a.refresh()
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.keys[fingerprint]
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
	a.keys = map[string]bool{}
	for i, line := range strings.Split(strings.TrimPrefix(a.text, "\ufeff"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil { // the line is not shown: it may be a private key, put there by mistake
			a.log.Warn().Str("file", a.path).Int("line", i+1).Msgf("line %d of the admins file is no public key", i+1)
			continue
		}
		if slices.ContainsFunc(options, restricts.MatchString) {
			a.log.Warn().Str("file", a.path).Int("line", i+1).Msg("options do not restrict an admin's key")
		}
		a.keys[Fingerprint(key)] = true
	}
	a.log.Info().Str("file", a.path).Int("keys", len(a.keys)).Msg("admins read")
}
