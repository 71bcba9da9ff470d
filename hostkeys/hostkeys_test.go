package hostkeys

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
)

func fingerprint(t *testing.T, dir string) string {
	t.Helper()
	key, err := Load(dir)
	if err != nil {
		t.Error(err)
		return ""
	}
	return key.PublicKey().Type() + " " + ssh.FingerprintSHA256(key.PublicKey())
}

func TestServersThatStartTogetherGetOneLastingKey(t *testing.T) {
	dir := t.TempDir()
	var keys [8]string
	var starts sync.WaitGroup
	for i := range keys {
		starts.Go(func() { keys[i] = fingerprint(t, dir) })
	}
	starts.Wait()
	for _, key := range keys {
		if key != fingerprint(t, dir) || !strings.HasPrefix(key, "ssh-ed25519 ") {
			t.Fatalf("got keys %q", keys)
		}
	}
	files, _ := os.ReadDir(dir)
	if info, err := os.Stat(Path(dir)); err != nil || info.Mode().Perm() != 0o600 || len(files) != 1 {
		t.Errorf("the folder holds %v, and the key is %v (%v)", files, info, err)
	}
}

func TestAGivenKeyIsUsedAndABadOneIsLeftAlone(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	block, _ := ssh.MarshalPrivateKey(private, "")
	good := pem.EncodeToMemory(block)
	block.Bytes[bytes.Index(block.Bytes, private.Seed())] ^= 1
	locked, _ := ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("secret"))

	for _, c := range []struct {
		text []byte
		want string
	}{{good, ""}, {nil, "damaged"}, {good[:150], "damaged"}, {pem.EncodeToMemory(block), "damaged"}, {pem.EncodeToMemory(locked), "passphrase"}} {
		dir := t.TempDir()
		if err := os.WriteFile(Path(dir), c.text, 0o600); err != nil {
			t.Fatal(err)
		}
		key, err := Load(dir)
		if c.want == "" && (err != nil || !bytes.HasSuffix(key.PublicKey().Marshal(), public)) {
			t.Errorf("the given key was not used: %v", err)
		}
		if c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), Path(dir))) {
			t.Errorf("got %v, want the path and %q", err, c.want)
		}
		if after, _ := os.ReadFile(Path(dir)); !bytes.Equal(after, c.text) {
			t.Error("the file was changed")
		}
	}
}
