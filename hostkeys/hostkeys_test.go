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
	"golang.org/x/text/encoding/unicode"
)

func fingerprint(t *testing.T, dir string) string {
	t.Helper()
	key, err := Load(dir)
	if err != nil {
		t.Error(err)
		return ""
	}
	return key.Main.PublicKey().Type() + " " + ssh.FingerprintSHA256(key.Main.PublicKey())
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
	windows := bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n"))
	utf16 := func(order unicode.Endianness) []byte {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(windows)
		return text
	}

	for _, c := range []struct {
		text []byte
		want string
	}{
		{good, ""}, {append([]byte("\ufeff"), windows...), ""}, {utf16(unicode.LittleEndian), ""}, {utf16(unicode.BigEndian), ""},
		{[]byte("PuTTY-User-Key-File-3: ssh-ed25519\r\nEncryption: none\r\n"), "PuTTY's format"},
		{nil, "damaged"}, {good[:150], "damaged"}, {pem.EncodeToMemory(block), "damaged"}, {pem.EncodeToMemory(locked), "passphrase"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(Path(dir), c.text, 0o600); err != nil {
			t.Fatal(err)
		}
		key, err := Load(dir)
		if c.want == "" && (err != nil || !bytes.HasSuffix(key.Main.PublicKey().Marshal(), public)) {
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

func TestTheECDSAKeyFollowsFromTheMainKeyAlone(t *testing.T) {
	derived := func(seed byte, comment string) string {
		block, _ := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32)), comment)
		keys, err := parse(pem.EncodeToMemory(block))
		if err != nil {
			t.Fatal(err)
		}
		return ssh.FingerprintSHA256(keys.ECDSA.PublicKey())
	}
	const remembered = "SHA256:HU2IdsgxlAETr6zgpPykF1xrmGnN5LwokXSH30Y2JMQ"
	if first, again := derived(1, ""), derived(1, "another file"); first != remembered || again != remembered {
		t.Errorf("got %s and %s, but clients remember %s", first, again, remembered)
	}
	if derived(2, "") == remembered {
		t.Error("two servers share a key")
	}
}
