package sshd

import (
	"errors"
	"strings"

	gossh "golang.org/x/crypto/ssh"

	"guess.example.org/guess/server/hub"
	"guess.example.org/guess/server/hub/access"
)

const provenKey = "proven-key"

var errOfferKey = errors.New("offer a key, if there is one")

// newConfig lets everybody in without a question, and learns a key only once
// the client has signed with it. gliderlabs' own key handler would also keep a
// key that was merely offered.
func newConfig(h *hub.Hub) *gossh.ServerConfig {
	return &gossh.ServerConfig{
		NoClientAuthCallback: func(client gossh.ConnMetadata) (*gossh.Permissions, error) {
			if isGuest(client) {
				return &gossh.Permissions{}, nil
			}
			return nil, errOfferKey
		},
		PublicKeyCallback: func(_ gossh.ConnMetadata, key gossh.PublicKey) (*gossh.Permissions, error) {
			return admitKey(h, key)
		},
		VerifiedPublicKeyCallback: func(_ gossh.ConnMetadata, key gossh.PublicKey, _ *gossh.Permissions, _ string) (*gossh.Permissions, error) {
			return &gossh.Permissions{Extensions: map[string]string{provenKey: access.Fingerprint(key)}}, nil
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

// admitKey lets a FIDO key sign without a touch, unless it is an admin's.
func admitKey(h *hub.Hub, key gossh.PublicKey) (*gossh.Permissions, error) {
	const noTouch = "no-touch-required"
	if !strings.HasPrefix(key.Type(), "sk-") || !h.NeedsTouch(access.Fingerprint(key)) {
		return &gossh.Permissions{Extensions: map[string]string{noTouch: ""}}, nil
	}
	if _, ok := key.(*gossh.Certificate); ok { // anyone can make one that waives the touch
		return nil, errOfferKey
	}
	return &gossh.Permissions{}, nil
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
