// Command floor plays the classic game on bare x/crypto/ssh. The user host does
// not play: each line that it sends is written to every player.
package main

import (
	"bufio"
	"net"
	"sync"

	"golang.org/x/crypto/ssh"

	"guess.example.org/guess/bench/peers/classic"
)

var players = struct {
	sync.Mutex
	all map[ssh.Channel]bool
}{all: map[ssh.Channel]bool{}}

func main() {
	config := &ssh.ServerConfig{
		PublicKeyCallback: func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil },
	}
	config.AddHostKey(classic.HostKey())
	for listener := classic.Listen(); ; {
		go serve(classic.Must(listener.Accept()), config)
	}
}

func serve(conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	client, offers, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	run := play
	if client.User() == "host" {
		run = announce
	}
	for offer := range offers {
		channel, requests, err := offer.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			_ = request.Reply(true, nil)
			if request.Type == "shell" || request.Type == "exec" {
				go run(channel)
			}
		}
	}
}

func play(channel ssh.Channel) {
	defer channel.Close()
	players.Lock()
	players.all[channel] = true
	players.Unlock()
	classic.Serve(channel, true)
	players.Lock()
	delete(players.all, channel)
	players.Unlock()
}

func announce(host ssh.Channel) {
	for lines := bufio.NewScanner(host); lines.Scan(); {
		line := []byte(lines.Text() + "\r\n")
		players.Lock()
		for player := range players.all {
			_, _ = player.Write(line) // one who has left misses it
		}
		players.Unlock()
	}
}
