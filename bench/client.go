package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"

	"golang.org/x/crypto/ssh"
)

const lobbyPrompt = "guess> "

// A client is one side of a conversation. It has no goroutine and no timer, to
// leave the cores to the server: the end of the trial wakes one that is stuck.
type client struct {
	in     io.Writer
	out    io.Reader
	enter  string
	hangUp func()
	unread []byte
}

func (c *client) send(line string) error { return c.press(line + c.enter) }

func (c *client) press(keys string) error {
	_, err := io.WriteString(c.in, keys)
	return err
}

// await reads up to the first of some marks. It returns the mark, and the text before it.
func (c *client) await(marks ...string) (before, mark string, err error) {
	for {
		first := len(c.unread)
		for _, m := range marks {
			if at := bytes.Index(c.unread, []byte(m)); at >= 0 && at < first {
				first, mark = at, m
			}
		}
		if mark != "" {
			before = string(c.unread[:first])
			c.unread = append(c.unread[:0], c.unread[first+len(mark):]...)
			return before, mark, nil
		}
		c.unread = slices.Grow(c.unread, 512)
		n, err := c.out.Read(c.unread[len(c.unread):cap(c.unread)])
		if c.unread = c.unread[:len(c.unread)+n]; n == 0 && err != nil {
			return "", "", fmt.Errorf("%w before %q, after %q", err, marks, c.unread[max(len(c.unread)-300, 0):])
		}
	}
}

// expect reads past each mark in turn.
func (c *client) expect(marks ...string) error {
	for _, mark := range marks {
		if _, _, err := c.await(mark); err != nil {
			return err
		}
	}
	return nil
}

// do runs a command in the lobby, and checks that its output has what it should.
func (c *client) do(command, want string) (string, error) {
	if err := c.send(command); err != nil {
		return "", err
	}
	output, _, err := c.await(lobbyPrompt)
	return output, cmp.Or(err, mustHave(command, []byte(output), want))
}

func mustHave(what string, output []byte, want string) error {
	if !bytes.Contains(output, []byte(want)) {
		return fmt.Errorf("%s: no %q in %.300q", what, want, output)
	}
	return nil
}

// A way connects as a numbered player, and gives a command. Peers ignore it.
type way func(p *probe, who int, command string) (*client, error)

// algorithms are in the order of OpenSSH 10. Every server must agree to the first.
var algorithms = ssh.Config{
	KeyExchanges: []string{ssh.KeyExchangeMLKEM768X25519},
	Ciphers:      []string{ssh.CipherChaCha20Poly1305, ssh.CipherAES128GCM, ssh.CipherAES256GCM, ssh.CipherAES128CTR},
}

// host is the player who hosts rooms and asks for boards.
const host = 0

func nameOf(who int) string {
	if who == host {
		return "host"
	}
	return "p" + strconv.Itoa(who)
}

var keySalt = rand.Text()

func keyOf(who int) ssh.Signer {
	seed := sha256.Sum256([]byte(keySalt + nameOf(who)))
	key, _ := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:])) // it knows this type
	return key
}

func overSSH(p *probe, who int, command string) (*client, error) { return p.ssh(who, command, true) }

func withoutPTY(p *probe, who int, command string) (*client, error) {
	return p.ssh(who, command, false)
}

func (p *probe) ssh(who int, command string, pty bool) (*client, error) {
	conn, hangUp, err := p.dial(p.nodeOf(who).SSH)
	if err != nil {
		return nil, err
	}
	secured, channels, requests, err := ssh.NewClientConn(conn, "", &ssh.ClientConfig{
		Config: algorithms, User: nameOf(who), Auth: []ssh.AuthMethod{ssh.PublicKeys(keyOf(who))},
		HostKeyAlgorithms: []string{ssh.KeyAlgoED25519}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		return nil, err
	}
	if cipher := secured.(ssh.AlgorithmsConnMetadata).Algorithms().Read.Cipher; cipher != algorithms.Ciphers[0] {
		return nil, fmt.Errorf("the server agreed to %s, so its figures would not compare", cipher)
	}
	session, err := ssh.NewClient(secured, channels, requests).NewSession()
	if err != nil {
		return nil, err
	}
	in, inErr := session.StdinPipe()
	out, outErr := session.StdoutPipe()
	c, err := &client{in: in, out: out, enter: "\n", hangUp: hangUp}, errors.Join(inErr, outErr)
	if pty {
		c.enter, err = "\r", errors.Join(err, session.RequestPty("xterm-256color", 24, 80, nil))
	}
	if command == "" {
		return c, errors.Join(err, session.Shell())
	}
	return c, errors.Join(err, session.Start(command))
}

func overTelnet(p *probe, who int, command string) (*client, error) {
	conn, hangUp, err := p.dial(p.nodeOf(who).Telnet)
	if err != nil {
		return nil, err
	}
	c := &client{in: conn, out: conn, enter: "\r\n", hangUp: hangUp}
	if p.trial.setup.peer != "" {
		return c, nil
	}
	return c, cmp.Or(c.expect(lobbyPrompt), c.send(command))
}

// lobby opens a player's lobby over SSH.
func (p *probe) lobby(who int) (*client, error) {
	c, err := overSSH(p, who, "")
	if err != nil {
		return nil, err
	}
	return c, c.expect(lobbyPrompt)
}

func (p *probe) dial(address string) (conn net.Conn, hangUp func(), err error) {
	if conn, err = new(net.Dialer).DialContext(p.ctx, "tcp", address); err != nil {
		return nil, nil, err
	}
	return conn, p.closing(conn.Close), nil
}

// closing returns what closes a connection. The end of the trial does too.
func (p *probe) closing(shut func() error) func() {
	forget := context.AfterFunc(p.ctx, func() { _ = shut() })
	return func() {
		forget()
		_ = shut()
	}
}

// output runs one command, and checks that its output has what it should.
func (p *probe) output(who int, command, want string) ([]byte, error) {
	c, err := withoutPTY(p, who, command)
	if err != nil {
		return nil, err
	}
	defer c.hangUp()
	output, err := io.ReadAll(c.out)
	return output, cmp.Or(err, mustHave(command, output, want))
}

// download runs a command whose output is large, and must have at least so many lines.
func (p *probe) download(who int, command string, least int) error {
	c, err := withoutPTY(p, who, command)
	if err != nil {
		return err
	}
	defer c.hangUp()
	var lines lineCounter
	if _, err := io.Copy(&lines, c.out); err != nil {
		return err
	}
	if int(lines) < least {
		return fmt.Errorf("%s gave %d lines, and should give %d", command, lines, least)
	}
	return nil
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
