package sshd_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"guess.example.org/guess/hostkeys"
	"guess.example.org/guess/server"
	. "guess.example.org/guess/server/servertest"
)

func keysOf(t *testing.T, node *Node) hostkeys.Keys {
	t.Helper()
	keys, err := hostkeys.Load(node.Data)
	Must(t, err)
	return keys
}

// knownHosts returns a file that has only one key for the node.
func knownHosts(t *testing.T, node *Node, key ssh.Signer) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "known_hosts")
	Must(t, os.WriteFile(path, []byte(knownhosts.Line([]string{node.SSH}, key.PublicKey())+"\n"), 0o600))
	return path
}

func dialWith(node *Node, hostKey ssh.Signer, exchanges, keyAlgorithms []string) error {
	config := Login{}.Config()
	config.KeyExchanges, config.HostKeyAlgorithms = exchanges, keyAlgorithms
	config.HostKeyCallback = ssh.FixedHostKey(hostKey.PublicKey())
	client, err := ssh.Dial("tcp", node.SSH, config)
	if err != nil {
		return err
	}
	return client.Close()
}

func TestEachClientGetsTheMainKeyIfItCanUseIt(t *testing.T) {
	t.Parallel()
	node := Start(t)
	keys := keysOf(t, node)
	prefersECDSA, onlyECDSA := []string{ssh.KeyAlgoECDSA256, ssh.KeyAlgoED25519}, []string{ssh.KeyAlgoECDSA256, ssh.KeyAlgoRSA}
	for _, exchange := range []string{
		ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519,
		ssh.KeyExchangeECDHP256, ssh.KeyExchangeECDHP384, ssh.KeyExchangeECDHP521, ssh.KeyExchangeDH14SHA256,
	} {
		Must(t, dialWith(node, keys.Main, []string{exchange}, prefersECDSA))
		Must(t, dialWith(node, keys.ECDSA, []string{exchange}, onlyECDSA))
	}
	if dialWith(node, keys.Main, ssh.InsecureAlgorithms().KeyExchanges, nil) == nil {
		t.Error("SHA-1 is accepted")
	}
}

func TestAnRSAHostKeyNeverSignsWithSHA1(t *testing.T) {
	t.Parallel()
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	Must(t, err)
	block, err := ssh.MarshalPrivateKey(private, "")
	Must(t, err)
	node := Start(t, func(c *server.Config) { Must(t, os.WriteFile(hostkeys.Path(c.Data), pem.EncodeToMemory(block), 0o600)) })
	keys := keysOf(t, node)
	Must(t, dialWith(node, keys.Main, nil, nil))
	Must(t, dialWith(node, keys.ECDSA, nil, []string{ssh.KeyAlgoRSA, ssh.KeyAlgoECDSA256}))
}

func TestAClientWhoseOfferIsUnknownGetsEveryExchangeAndTheMainKey(t *testing.T) {
	t.Parallel()
	c := TalkOver(t, DialFrom(t, HomeAddress, Start(t).SSH))
	c.Type("SSH-2.0-chatty\r\n\x00\x00\x00\x0c\x06\x02\x00\x00\x00\x00padded") // SSH_MSG_IGNORE
	c.Expect(`(?s)\ASSH-2.0-Guess\r\n\x00.*curve25519-sha256.*ecdh-sha2-nistp256.*ssh-ed25519`)
}

func TestOpenSSHKnowsItsKeyWithAndWithout25519(t *testing.T) {
	t.Parallel()
	node := Start(t)
	keys := keysOf(t, node)
	_, port, _ := net.SplitHostPort(node.SSH)
	fips := []string{"-oKexAlgorithms=ecdh-sha2-nistp256", "-oHostKeyAlgorithms=ecdsa-sha2-nistp256,rsa-sha2-256", "-oCiphers=aes256-ctr"}
	for key, options := range map[ssh.Signer][]string{keys.Main: nil, keys.ECDSA: fips} {
		options = append(options, "-F", "none", "-p", port, "-oStrictHostKeyChecking=yes", "-oUserKnownHostsFile="+knownHosts(t, node, key))
		said, err := RealClient(t, "ssh", append(options, "guest@127.0.0.1", "whoami")...).CombinedOutput()
		Must(t, err)
		WantText(t, string(said), "You are a guest.\n")
	}
}

// A securityKey signs as a FIDO key does (OpenSSH's PROTOCOL.u2f).
type securityKey struct {
	private ed25519.PrivateKey
	public  ssh.PublicKey
	touched byte
}

func newSecurityKey(t *testing.T) *securityKey {
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	key := &securityKey{private: private}
	key.public, err = ssh.ParsePublicKey(ssh.Marshal(struct{ Type, Key, Application string }{ssh.KeyAlgoSKED25519, string(public), "ssh:"}))
	Must(t, err)
	return key
}

func (k *securityKey) PublicKey() ssh.PublicKey { return k.public }

func (k *securityKey) Sign(_ io.Reader, data []byte) (*ssh.Signature, error) {
	application, message := sha256.Sum256([]byte("ssh:")), sha256.Sum256(data)
	flagsAndCounter := []byte{k.touched, 0, 0, 0, 1}
	signed := ed25519.Sign(k.private, slices.Concat(application[:], flagsAndCounter, message[:]))
	return &ssh.Signature{Format: ssh.KeyAlgoSKED25519, Blob: signed, Rest: flagsAndCounter}, nil
}

func TestAFIDOKeyNeedsNoTouch(t *testing.T) {
	t.Parallel()
	node, key := Start(t), newSecurityKey(t)
	ada := Login{User: "ada", Key: &Key{Signer: key}}
	node.SSHLobby(t, ada).PlayClassic(1)
	key.touched = 1
	WantText(t, node.Output(t, ada, "whoami"), "You are ada.\n")
}

func TestAnAdminsFIDOKeyMustBeTouchedUnlessItsLineSaysOtherwise(t *testing.T) {
	t.Parallel()
	key, admins := newSecurityKey(t), filepath.Join(t.TempDir(), "admins")
	line := string(ssh.MarshalAuthorizedKey(key.public))
	Must(t, os.WriteFile(admins, []byte(line), 0o600))
	node := Start(t, func(c *server.Config) { c.Admins = admins })
	boss := Login{User: "boss", Key: &Key{Signer: key}}
	if _, err := node.DialSSH(t, boss, "", ""); err == nil {
		t.Error("the key came in untouched")
	}
	waiver := &ssh.Certificate{Key: key.public, CertType: ssh.UserCert, ValidPrincipals: []string{"boss"}}
	waiver.Extensions = map[string]string{"no-touch-required": ""}
	Must(t, waiver.SignCert(rand.Reader, NewKey(t).Signer))
	certified, err := ssh.NewCertSigner(waiver, key)
	Must(t, err)
	WantFailure(t, node.Run(t, Login{User: "boss", Key: &Key{Signer: certified}}, "admin bans", ""), 1, "Only an admin")

	key.touched = 1
	node.Output(t, boss, "admin bans")
	key.touched = 0
	Must(t, os.WriteFile(admins, []byte("no-touch-required "+line), 0o600))
	node.Output(t, boss, "admin bans")
}

func TestASilentSessionGetsKeepalives(t *testing.T) {
	t.Parallel()
	node := Start(t, func(c *server.Config) { c.Limits.Keepalive = time.Millisecond })
	conn, channels, requests, err := ssh.NewClientConn(DialFrom(t, HomeAddress, node.SSH), "", Login{}.Config())
	Must(t, err)
	c := TalkOver(t, OpenChannel(t, ssh.NewClient(conn, channels, make(chan *ssh.Request)), "shell"))
	c.Expect(Lobby)
	for range 3 {
		select {
		case request := <-requests:
			if !strings.HasPrefix(request.Type, "keepalive") || !request.WantReply {
				t.Fatalf("got %+v", request)
			}
			Must(t, request.Reply(false, nil))
		case <-time.After(Patience):
			t.Fatal("no keepalive came")
		}
	}
	c.PlayClassic(1)
}
