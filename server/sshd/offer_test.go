package sshd

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	gossh "golang.org/x/crypto/ssh"
)

func clientHello() (version string, packet []byte) {
	payload := gossh.Marshal(offer{KeyExchanges: fipsKeyExchanges, HostKeys: []string{gossh.KeyAlgoECDSA256}})
	packet = binary.BigEndian.AppendUint32(nil, uint32(1+len(payload)))
	return "SSH-2.0-JSCH-0.1.54\r\n", append(append(packet, 0), payload...)
}

func TestASlowClientsOfferIsReadAndOneThatWaitsForOursGoesOn(t *testing.T) {
	for delay, wantOffer := range map[time.Duration]bool{0: true, 10 * time.Second: true, time.Minute: false} {
		synctest.Test(t, func(t *testing.T) {
			client, server := net.Pipe()
			version, packet := clientHello()
			go func() {
				_, _ = io.WriteString(client, version)
				time.Sleep(delay)
				_, _ = client.Write(packet)
				client.Close()
			}()
			var seen bytes.Buffer
			began, offered := time.Now(), readOffer(server, &seen)
			if (offered != nil) != wantOffer || time.Since(began) != min(delay, offerTime) {
				t.Errorf("sent after %v: got %v after %v", delay, offered, time.Since(began))
			}
			if _, err := seen.ReadFrom(server); err != nil || seen.String() != version+string(packet) {
				t.Errorf("sent after %v: x/crypto would get %q, %v", delay, &seen, err)
			}
		})
	}
}

func FuzzOffer(f *testing.F) {
	version, packet := clientHello()
	f.Add(append([]byte(version), packet...))
	f.Fuzz(func(t *testing.T, sent []byte) {
		client, server := net.Pipe()
		go func() {
			_, _ = client.Write(sent)
			client.Close()
		}()
		var seen bytes.Buffer
		readOffer(server, &seen)
		if seen.Len() > maxOffer {
			t.Errorf("%d bytes are held", seen.Len())
		}
		if _, err := seen.ReadFrom(server); err != nil || !bytes.Equal(seen.Bytes(), sent) {
			t.Errorf("x/crypto would get %q, %v", &seen, err)
		}
	})
}
