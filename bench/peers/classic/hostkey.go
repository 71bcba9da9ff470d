package classic

import (
	"crypto/ed25519"

	"golang.org/x/crypto/ssh"
)

// HostKey makes an ed25519 host key.
func HostKey() ssh.Signer {
	_, private, err := ed25519.GenerateKey(nil)
	return Must(ssh.NewSignerFromKey(Must(private, err)))
}
