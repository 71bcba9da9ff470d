// Command echo plays the classic game on bare TCP.
package main

import "guess.example.org/guess/bench/peers/classic"

func main() {
	for listener := classic.Listen(); ; {
		conn := classic.Must(listener.Accept())
		go func() {
			defer conn.Close()
			classic.Serve(conn, false)
		}()
	}
}
