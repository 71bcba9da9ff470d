package sshd

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	gossh "golang.org/x/crypto/ssh"

	"guess.example.org/guess/hostkeys"
)

// No list has SHA-1 or CBC. The plain MAC is for Dropbear, and the CTR ciphers for paramiko.
var (
	keyExchanges = []string{gossh.KeyExchangeMLKEM768X25519, gossh.KeyExchangeCurve25519, "curve25519-sha256@libssh.org"}
	// fipsKeyExchanges are not shown to a client that has one of the others.
	fipsKeyExchanges = []string{gossh.KeyExchangeECDHP256, gossh.KeyExchangeECDHP384, gossh.KeyExchangeECDHP521, gossh.KeyExchangeDH14SHA256}
	ciphers          = []string{
		gossh.CipherChaCha20Poly1305, gossh.CipherAES128GCM, gossh.CipherAES256GCM, gossh.CipherAES128CTR, gossh.CipherAES256CTR,
	}
	macs                = []string{gossh.HMACSHA256ETM, gossh.HMACSHA512ETM, gossh.HMACSHA256}
	clientKeyAlgorithms = gossh.SupportedAlgorithms().PublicKeyAuths
)

const (
	// offerTime is how long we wait for a client's algorithms. Java on a busy
	// machine takes seconds to list them, and a rare client waits for ours.
	offerTime = 15 * time.Second
	maxOffer  = 16 << 10
)

// An offer is the start of a client's KEXINIT message (RFC 4253).
type offer struct {
	Cookie                 [16]byte `sshtype:"20"`
	KeyExchanges, HostKeys []string
	Rest                   []byte `ssh:"rest"`
}

// peekOffer sends our version, reads the client's offer, and puts it back for
// x/crypto, which also reports any error. It returns nil if there is none.
func (c *conn) peekOffer() *offer {
	_, _ = io.WriteString(c.Conn, versionLine)
	var seen bytes.Buffer
	offered := readOffer(c.Conn, &seen)
	c.Unread(seen.Bytes())
	return offered
}

func readOffer(client net.Conn, seen io.Writer) *offer {
	in := bufio.NewReaderSize(io.TeeReader(io.LimitReader(client, maxOffer), seen), 512)
	line, err := in.ReadSlice('\n')
	if err != nil || !strings.HasPrefix(string(line), "SSH-") {
		return nil
	}
	_ = client.SetReadDeadline(time.Now().Add(offerTime)) // a dead connection shows at the next read
	defer func() { _ = client.SetReadDeadline(time.Time{}) }()
	var header struct {
		Length  uint32
		Padding uint8
	}
	if binary.Read(in, binary.BigEndian, &header) != nil || header.Length == 0 || header.Length > maxOffer {
		return nil
	}
	var offered offer
	packet := make([]byte, header.Length-1)
	if _, err := io.ReadFull(in, packet); err != nil || gossh.Unmarshal(packet, &offered) != nil {
		return nil
	}
	return &offered
}

// chooseAlgorithms offers the ECDSA key only to a client that cannot use the main
// one. Many libraries prefer ECDSA, and would take it for a changed key.
func chooseAlgorithms(config *gossh.ServerConfig, keys hostkeys.Keys, offered *offer) {
	config.Config = gossh.Config{KeyExchanges: keyExchanges, Ciphers: ciphers, MACs: macs}
	config.PublicKeyAuthAlgorithms = clientKeyAlgorithms
	if offered == nil {
		config.KeyExchanges = slices.Concat(keyExchanges, fipsKeyExchanges)
	} else if !overlap(offered.KeyExchanges, keyExchanges) {
		config.KeyExchanges = fipsKeyExchanges
	}
	if offered != nil && !overlap(offered.HostKeys, keys.Main.(gossh.MultiAlgorithmSigner).Algorithms()) {
		config.AddHostKey(keys.ECDSA)
	} else {
		config.AddHostKey(keys.Main)
	}
}

func overlap(theirs, ours []string) bool {
	return slices.ContainsFunc(ours, func(name string) bool { return slices.Contains(theirs, name) })
}
