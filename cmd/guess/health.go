package main

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"guess.example.org/guess/server"
)

// healthCommand is for a container that has no other program to ask with.
type healthCommand struct {
	Web server.Address `env:"GUESS_WEB" placeholder:"[HOST:]PORT" default:"2280" help:"The server's web port (${default})."`
}

func (c *healthCommand) Run() error {
	if c.Web == "" {
		return errors.New("the health check needs the web port, which is off")
	}
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{}} // never through a proxy
	response, err := client.Get("http://" + c.Web.Resolve(false) + "/healthz")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answers %s", response.Status)
	}
	fmt.Println("ok")
	return nil
}
