// Package hostkeys loads the server's SSH host key, and makes it on first start.
package hostkeys

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// Path is where the host key of a data folder lives.
func Path(dir string) string { return filepath.Join(dir, "ssh_host_ed25519_key") }

// Load returns the host key in dir, making one if there is none. It never
// replaces a file: a new key would make every client warn of an attack.
func Load(dir string) (ssh.Signer, error) {
	path := Path(dir)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("cannot make the host key: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the host key: %w", err)
	}
	signer, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, fmt.Errorf("the host key %s has a passphrase; remove that with ssh-keygen -p", path)
	}
	if err == nil {
		err = checkHalves(signer)
	}
	if err != nil {
		return nil, fmt.Errorf("the host key %s is damaged (%w); restore it, or move it away to get a new one", path, err)
	}
	return signer, nil
}

// checkHalves catches damage inside the key's bytes, which still parses.
func checkHalves(signer ssh.Signer) error {
	message := []byte("guess")
	signature, err := signer.Sign(rand.Reader, message)
	if err != nil {
		return err
	}
	return signer.PublicKey().Verify(message, signature)
}

// create writes the key under another name and links it into place, so the
// path never holds half a key and the first of two racing servers wins.
func create(path string) error {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(key, "guess host key")
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".host-key-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(pem.Encode(draft, block), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
