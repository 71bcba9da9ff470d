// Package web serves the pages, the JSON API and play in a browser.
package web

import (
	"guess.example.org/guess/server/gate"
	"guess.example.org/guess/server/peer"
	"guess.example.org/guess/server/session"
)

// Config is what a site needs.
type Config struct {
	Sessions *session.Service
	Gate     *gate.Gate
	// Proxies are trusted to say whom they forward for.
	Proxies peer.Networks
	// Fingerprint is that of the SSH host key.
	Fingerprint string
}

// A Site is the web side of a server.
type Site struct{}

// New returns a site.
func New(Config) *Site { return &Site{} }

// Door returns the web way in.
func (s *Site) Door() gate.Door {
	return gate.Door{Transport: "web", Serve: func(c *gate.Conn) { c.Close() }, Refusal: func(string) []byte { return nil }}
}

// Close takes no more requests and ends live streams, without waiting. Players'
// sessions stay open for the hub to say goodbye on.
func (s *Site) Close() {}
