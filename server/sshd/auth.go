package sshd

import (
	"errors"
	"strings"

	gossh "golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/hub"
)

const provenKey = "proven-key"

var (
	// algorithms leave out SHA-1, CBC and the NIST curves. The plain MACs are for
	// Dropbear, and the CTR ciphers for paramiko.
	algorithms = gossh.Config{
		KeyExchanges: []string{gossh.KeyExchangeMLKEM768X25519, gossh.KeyExchangeCurve25519},
		Ciphers: []string{
			gossh.CipherChaCha20Poly1305, gossh.CipherAES128GCM, gossh.CipherAES256GCM, gossh.CipherAES128CTR, gossh.CipherAES256CTR,
		},
		MACs: []string{gossh.HMACSHA256ETM, gossh.HMACSHA512ETM, gossh.HMACSHA256},
	}
	clientKeyAlgorithms = gossh.SupportedAlgorithms().PublicKeyAuths

	errOfferKey = errors.New("offer a key, if there is one")
)

// newConfig lets everybody in without a question, and learns a key only once
// the client has signed with it. gliderlabs' own key handler would also keep a
// key that was merely offered.
func newConfig() *gossh.ServerConfig {
	return &gossh.ServerConfig{
		Config:                  algorithms,
		PublicKeyAuthAlgorithms: clientKeyAlgorithms,
		NoClientAuthCallback: func(client gossh.ConnMetadata) (*gossh.Permissions, error) {
			if isGuest(client) {
				return &gossh.Permissions{}, nil
			}
			return nil, errOfferKey
		},
		PublicKeyCallback: func(gossh.ConnMetadata, gossh.PublicKey) (*gossh.Permissions, error) {
			return &gossh.Permissions{}, nil
		},
		VerifiedPublicKeyCallback: func(_ gossh.ConnMetadata, key gossh.PublicKey, _ *gossh.Permissions, _ string) (*gossh.Permissions, error) {
			return &gossh.Permissions{Extensions: map[string]string{provenKey: hub.Fingerprint(key)}}, nil
		},
		// With no challenge, clients that have no key come in unprompted.
		KeyboardInteractiveCallback: func(gossh.ConnMetadata, gossh.KeyboardInteractiveChallenge) (*gossh.Permissions, error) {
			return &gossh.Permissions{}, nil
		},
		// For libraries that insist on sending a password. It is not looked at.
		PasswordCallback: func(gossh.ConnMetadata, []byte) (*gossh.Permissions, error) {
			return &gossh.Permissions{}, nil
		},
	}
}

func isGuest(client gossh.ConnMetadata) bool { return strings.EqualFold(client.User(), "guest") }

func (c *conn) credential(client *gossh.ServerConn) hub.Credential {
	const longestUser = 100 // bytes; anything longer is no name
	credential := hub.Credential{Transport: transport, Peer: c.Peer}
	if client.Permissions != nil && !isGuest(client) {
		credential.Key = client.Permissions.Extensions[provenKey]
	}
	if len(client.User()) <= longestUser {
		credential.User = client.User()
	}
	return credential
}

// withoutSHA1 keeps an RSA host key from signing with SHA-1.
func withoutSHA1(key gossh.Signer) (gossh.Signer, error) {
	if key.PublicKey().Type() != gossh.KeyAlgoRSA {
		return key, nil
	}
	return gossh.NewSignerWithAlgorithms(key.(gossh.AlgorithmSigner), []string{gossh.KeyAlgoRSASHA512, gossh.KeyAlgoRSASHA256})
}
