package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"guess.example.org/guess/game"
)

// playing has 1,000 players play on and on, in the phases paced and flat out.
func playing(h habit) func(*probe) error {
	return func(p *probe) error {
		crowd, err := h.gather(p, scaled(1000))
		if err != nil {
			return err
		}
		// This makes the players, and leaves each somewhere else in a game.
		_, err = together(crowd, func(_ int, player *player) (err error) {
			for turns := 7 + rand.IntN(6); turns > 0 && err == nil; turns-- {
				err = player.playOn()
			}
			return err
		})
		settle := func() error { return nil }
		if err == nil && h.command == stored && p.trial.setup.peer == "" {
			settle, err = p.bookkeeper(crowd)
		}
		phase := func(name string, play func(began time.Time, place int, player *player) error) {
			if err != nil {
				return
			}
			err = p.measure(name, func() (int, error) {
				began := time.Now()
				guesses, err := together(crowd, func(place int, player *player) error { return play(began, place, player) })
				return guesses, cmp.Or(err, settle())
			})
		}
		time.Sleep(time.Second) // for each server to get over the arrivals
		phase("paced", func(began time.Time, place int, player *player) (err error) {
			for pace, turns := paced(began, place, len(crowd)), 8; turns > 0 && err == nil; turns-- {
				pace()
				err = player.playOn()
			}
			return err
		})
		phase("flat out", func(began time.Time, _ int, player *player) (err error) {
			for err == nil && time.Since(began) < 1500*time.Millisecond {
				err = player.playOn()
			}
			return err
		})
		return err
	}
}

// bookkeeper returns what ends a phase of stored play. Asking for a board has
// the server add up the totals that it has put off, so that their cost counts.
// It also checks that every game that was won is stored.
func (p *probe) bookkeeper(crowd []*player) (settle func() error, err error) {
	lobby, err := p.lobby(host)
	if err != nil {
		return nil, err
	}
	settle = func() error {
		_, won := score(crowd)
		_, boardErr := lobby.do("top --by games --json", "[")
		totals, err := lobby.do("stats --global --json", "classic")
		totals = strings.Join(strings.Fields(totals), "")
		return cmp.Or(boardErr, err, mustHave("stats", []byte(totals), fmt.Sprintf(`"classic":{"games":%d,`, won)))
	}
	return settle, settle()
}

// visiting has new players come, a few at a time, do something and hang up.
func visiting(visit func(who int, player *player) error) func(*probe) error {
	return func(p *probe) error {
		visits := func(first, count int) (int, error) {
			return count, inParallel(count, aFew, func(i int) error {
				player, err := ordinary.arrive(p, first+i)
				if err != nil {
					return err
				}
				defer player.hangUp()
				return visit(i, player)
			})
		}
		warm, err := visits(1, scaled(100))
		if err != nil {
			return err
		}
		return p.measure("visit", func() (int, error) {
			defer time.Sleep(100 * time.Millisecond) // for the server to see the last ones off
			return visits(1+warm, scaled(1000))
		})
	}
}

func justLooking(int, *player) error { return nil }

// oneGame is played to its end, but one visitor in four leaves after a guess.
func oneGame(who int, player *player) error {
	if who%4 == 0 {
		_, err := player.turn()
		return err
	}
	return player.finish(flatOut)
}

// rush has 300 arrive at once, and times the last one's first prompt.
func rush(p *probe) error {
	return p.measure("rush", func() (int, error) {
		return 1, inParallel(scaled(300), scaled(300), func(i int) error {
			_, err := ordinary.arrive(p, i+1)
			return err
		})
	})
}

// idling takes the growth in memory that 2,000 sessions at their first prompt bring.
func idling(h habit) func(*probe) error {
	return func(p *probe) error {
		pid := p.nodes[0].Process.Pid
		_, warmErr := h.gather(p, aFew) // the first sessions page the program in
		before, err := pss(pid)
		if err = errors.Join(warmErr, err); err != nil {
			return err
		}
		crowd, err := h.gather(p, scaled(2000))
		if err != nil {
			return err
		}
		time.Sleep(500 * time.Millisecond)
		after, err := pss(pid)
		p.record("idle", memory, (after-before)/float64(len(crowd)))
		return cmp.Or(err, p.profileHeap("idle"))
	}
}

// holding keeps 10,000 sessions idle, and then has each show that it is alive.
// Go collects garbage every two minutes even when idle. The wait is too short
// to meet that, so one collection is forced, and its share is added.
func holding(p *probe) error {
	const collectEvery = 2 * time.Minute
	crowd, err := ordinary.gather(p, scaled(10_000))
	if err != nil {
		return err
	}
	collection, err := p.cost(func() (int, error) {
		_, err := p.fetchProfile("heap?gc=1")
		return 1, err
	})
	if err != nil {
		return err
	}
	time.Sleep(500 * time.Millisecond)
	err = p.profileCPU("idle", func() error {
		idle, err := p.cost(func() (int, error) {
			time.Sleep(scaled(4 * time.Second))
			return 1, nil
		})
		p.record("idle", share, idle[cpu]/idle[wall]+collection[cpu]/collectEvery.Seconds())
		return err
	})
	size, sizeErr := pss(p.nodes[0].Process.Pid)
	p.record("idle", memory, size)
	if err = cmp.Or(err, sizeErr, p.profileHeap("idle")); err != nil {
		return err
	}
	return inParallel(len(crowd), aFew, func(i int) error { return crowd[i].playOn() })
}

// playingAlone runs guess play on pipes.
func playingAlone(p *probe) error {
	command := p.command(p.guess, "play", "classic")
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	began := time.Now()
	if err := errors.Join(inErr, outErr, command.Start()); err != nil {
		return err
	}
	p.nodes = append(p.nodes, &node{Cmd: command})
	local := func(*probe, int, string) (*client, error) { return &client{in: in, out: out, enter: "\n"}, nil }
	player, err := habit{way: local, style: searching}.arrive(p, host)
	p.record("start", wall, time.Since(began).Seconds())
	if err != nil {
		return err
	}
	cost, err := p.cost(func() (_ int, err error) {
		for err == nil && player.guesses < scaled(5000) {
			err = player.playOn()
		}
		return player.guesses, err
	})
	p.record("flat out", cpu, cost[cpu])
	return err
}

// twisting times the start of games with a fresh twist, each of which has to be solved.
func twisting(p *probe) error {
	return p.measure("start", func() (int, error) {
		const games = 100
		return games, inParallel(games, 1, func(int) error {
			c, err := overTelnet(p, host, "twist")
			if err != nil {
				return err
			}
			defer c.hangUp()
			return cmp.Or(c.expect("Your guess?"), c.send("0"), c.expect(string(game.Higher)))
		})
	})
}
