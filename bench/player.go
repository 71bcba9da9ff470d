package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"guess.example.org/guess/game"
)

const (
	thinking = "I'm thinking of a number..."
	gotIt    = "You got it right"
	stalled  = "is failing"
	paused   = "paused"
)

var classicSpan = game.Span{Low: 1, High: game.ClassicMax}

// The commands for games that are stored, and for those that are not.
var stored, practice = "classic", "classic --secrets " + randomSecrets(200)

func randomSecrets(count int) string {
	secrets := make([]string, count)
	for i := range secrets {
		secrets[i] = strconv.Itoa(1 + rand.IntN(game.ClassicMax))
	}
	return strings.Join(secrets, ",")
}

// A player hunts secrets, and fails if the hints contradict each other.
type player struct {
	*client
	style        style
	left         game.Span
	guesses, won int
	// onReply, if set, is told how long each hint took.
	onReply func(time.Duration)
}

// A style enters a guess, and leaves its hint unread.
type style func(*player) (guess int, err error)

// searching sends the median as one line.
func searching(p *player) (int, error) {
	return p.left.Median(), p.send(strconv.Itoa(p.left.Median()))
}

// keyByKey waits for the echo of each digit.
func keyByKey(p *player) (int, error) {
	for _, digit := range strconv.Itoa(p.left.Median()) {
		if err := cmp.Or(p.press(string(digit)), p.expect(string(digit))); err != nil {
			return 0, err
		}
	}
	return p.left.Median(), p.send("")
}

// pasting sends ten lines at once. Only the last can win, so none meets another prompt.
func pasting(p *player) (int, error) {
	const misses = 9
	err := p.send(strings.Repeat(strconv.Itoa(p.left.Low-1)+p.enter, misses) + strconv.Itoa(p.left.Median()))
	for range misses {
		err = cmp.Or(err, p.expect(string(game.Higher)))
	}
	p.guesses += misses
	return p.left.Median(), err
}

// sloppy guesses at random, often against the hints, with slips of the finger.
func sloppy(p *player) (int, error) {
	guess := p.left.Low + rand.IntN(p.left.Size()+2) - 1
	slips := []string{"", "", "", "", " \x7f", "7x\x7f\x7f", p.enter, "fifty" + p.enter}
	return guess, p.send(slips[rand.IntN(len(slips))] + strconv.Itoa(guess))
}

// turn makes a guess, and reports whether it has won.
func (p *player) turn() (bool, error) {
	began := time.Now()
	guess, err := p.style(p)
	if err != nil {
		return false, err
	}
	_, hint, err := p.await(string(game.Higher), string(game.Lower), gotIt, stalled, paused)
	switch {
	case err != nil:
		return false, err
	case hint == stalled || hint == paused:
		return false, fmt.Errorf("the server said %q", hint)
	case p.onReply != nil:
		p.onReply(time.Since(began))
	}
	p.guesses++
	if hint == gotIt {
		p.won++
		return true, nil
	}
	p.left = p.left.After(guess, game.Hint(hint))
	if p.left.Size() < 1 {
		return false, errors.New("the hints leave no number")
	}
	return false, nil
}

// finish plays until the game is won.
func (p *player) finish(pace func()) error {
	for {
		pace()
		if won, err := p.turn(); won || err != nil {
			return err
		}
	}
}

// playOn makes a guess, and after a win asks for another game.
func (p *player) playOn() error {
	if won, err := p.turn(); !won {
		return err
	}
	p.left = classicSpan
	return cmp.Or(p.send("y"), p.expect(thinking))
}

func flatOut() {}

// paced returns one player's wait for the next turn, in a crowd that makes
// 2,000 guesses a second in all, evenly spread.
func paced(began time.Time, place, crowd int) func() {
	gap := time.Duration(float64(time.Second) / 2000 / min(*scale, 1))
	next := began.Add(time.Duration(place) * gap)
	return func() {
		time.Sleep(time.Until(next))
		next = next.Add(time.Duration(crowd) * gap)
	}
}

// A habit is how somebody plays the classic game.
type habit struct {
	way     way
	command string
	style   style
}

// arrive connects, and waits for the first prompt.
func (h habit) arrive(p *probe, who int) (*player, error) {
	c, err := h.way(p, who, h.command)
	if err != nil {
		return nil, err
	}
	return &player{client: c, style: h.style, left: classicSpan}, c.expect(thinking, "Your guess?")
}

// gather connects a crowd, a few at a time.
func (h habit) gather(p *probe, count int) ([]*player, error) {
	crowd := make([]*player, count)
	return crowd, inParallel(count, aFew, func(i int) (err error) {
		crowd[i], err = h.arrive(p, i+1)
		return err
	})
}

const aFew = 16

// inParallel does work for each number below count, and stops at the first error.
func inParallel(count, atOnce int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(atOnce)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}

// together has all of a crowd act at once, and counts the guesses that they make.
func together(crowd []*player, act func(place int, p *player) error) (int, error) {
	before, _ := score(crowd)
	err := inParallel(len(crowd), len(crowd), func(i int) error { return act(i, crowd[i]) })
	after, _ := score(crowd)
	return after - before, err
}

func score(crowd []*player) (guesses, won int) {
	for _, p := range crowd {
		guesses, won = guesses+p.guesses, won+p.won
	}
	return guesses, won
}
