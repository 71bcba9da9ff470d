package access

import (
	"crypto/ed25519"
	"crypto/rand"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs/zerolog"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
)

func TestTheAdminsFileAsPeopleWriteIt(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(private)
	certificate := &ssh.Certificate{Key: signer.PublicKey(), CertType: ssh.UserCert, ValidPrincipals: []string{"boss"}, ValidBefore: 1}
	if err := certificate.SignCert(rand.Reader, signer); err != nil {
		t.Fatal(err)
	}
	key := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String("# José\r\n" + key + " josé@pc\r\n")
		return text
	}
	for name, test := range map[string]struct{ text, warning string }{
		"plain":                 {key, ""},
		"byte-order marks":      {"\ufeff" + someKey + "\r\n\ufeff" + key, ""},
		"UTF-16":                {utf16(unicode.LittleEndian, unicode.UseBOM), ""},
		"UTF-16, big-endian":    {utf16(unicode.BigEndian, unicode.UseBOM), ""},
		"UTF-16, appended":      {"# admins\n" + utf16(unicode.LittleEndian, unicode.IgnoreBOM), ""},
		"another is revoked":    {key + "\n@revoked " + someKey, "line 2 "},
		"revoked further down":  {key + "\n@revoked " + key, "@revoked"},
		"revoked for all hosts": {"@revoked * " + key + "\n" + key, "@revoked"},
		"a certificate":         {string(ssh.MarshalAuthorizedKey(certificate)), "certificate"},
		"two keys":              {key + someKey, "two keys"},
		"RFC 4716":              {"---- BEGIN SSH2 PUBLIC KEY ----\n" + strings.Fields(key)[1] + "\n---- END SSH2 PUBLIC KEY ----", "ssh-keygen -i"},
		"a PuTTY key":           {"PuTTY-User-Key-File-3: ssh-ed25519\nPublic-Lines: 1\n" + strings.Fields(key)[1], "PuTTYgen"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "admins")
			if err := os.WriteFile(path, []byte(test.text), 0o600); err != nil {
				t.Fatal(err)
			}
			var log strings.Builder
			admins, err := LoadAdmins(path, zerolog.New(&log).Level(zerolog.WarnLevel))
			if err != nil {
				t.Fatal(err)
			}
			err = admins.Check(Fingerprint(signer.PublicKey()), netip.MustParseAddr("192.0.2.7"), grantTime)
			if isAdmin := test.warning == "" || name == "another is revoked"; (err == nil) != isAdmin {
				t.Errorf("got %v", err)
			}
			if !strings.Contains(log.String(), test.warning) || (test.warning == "" && log.Len() > 0) || strings.Contains(log.String(), "AAAA") {
				t.Errorf("want %q and no key in the log:\n%s", test.warning, &log)
			}
		})
	}
}
