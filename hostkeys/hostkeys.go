// Package hostkeys loads the server's SSH host key, and makes it on first start.
package hostkeys

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Path is where the host key of a data folder lives.
func Path(dir string) string { return filepath.Join(dir, "ssh_host_ed25519_key") }

// Keys are a server's host keys.
type Keys struct {
	// Main is the key in the file.
	Main ssh.Signer
	// ECDSA is for clients that cannot use Main, such as those in FIPS mode. It is
	// derived from Main, so a backup or another node needs only the one file.
	ECDSA ssh.Signer
}

// Load returns the host keys of dir, making the file if there is none. It never
// replaces one: a new key would make every client warn of an attack.
func Load(dir string) (Keys, error) {
	path := Path(dir)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return Keys{}, fmt.Errorf("cannot make the host key: %w", err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return Keys{}, fmt.Errorf("cannot read the host key: %w", err)
	}
	// PowerShell and Notepad save with a byte-order mark, or as UTF-16.
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // what it cannot decode will not parse
	if bytes.HasPrefix(text, []byte("PuTTY-User-Key-File")) {
		return Keys{}, fmt.Errorf("the host key %s is in PuTTY's format; export it from PuTTYgen as an OpenSSH key", path)
	}
	keys, err := parse(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return Keys{}, fmt.Errorf("the host key %s has a passphrase; remove that with ssh-keygen -p", path)
	}
	if err != nil {
		return Keys{}, fmt.Errorf("the host key %s is damaged (%w); restore it, or move it away to get a new one", path, err)
	}
	return keys, nil
}

func parse(text []byte) (keys Keys, err error) {
	private, err := ssh.ParseRawPrivateKey(text)
	if err != nil {
		return keys, err
	}
	if pointer, ok := private.(*ed25519.PrivateKey); ok {
		private = *pointer
	}
	keys.Main, err = newSigner(private)
	if err != nil {
		return keys, err
	}
	keys.ECDSA, err = deriveECDSA(private)
	return keys, errors.Join(err, checkHalves(keys.Main))
}

// newSigner keeps an RSA key from signing with SHA-1.
func newSigner(private crypto.PrivateKey) (ssh.Signer, error) {
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil || signer.PublicKey().Type() != ssh.KeyAlgoRSA {
		return signer, err
	}
	return ssh.NewSignerWithAlgorithms(signer.(ssh.AlgorithmSigner), []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256})
}

// deriveECDSA must never change: clients remember the key that it gives.
func deriveECDSA(private crypto.PrivateKey) (ssh.Signer, error) {
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, err
	}
	scalar, err := hkdf.Key(sha256.New, secret, nil, "guess ecdsa host key", 32)
	if err != nil {
		return nil, err
	}
	scalar[0] &= 0x7f // keeps it below the order of the curve
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar)
	if err != nil {
		return nil, err
	}
	return ssh.NewSignerFromKey(key)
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
