package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// regulars is how many players come again and again. Each player takes room on
// the boards, so with no such bound memory would rightly grow.
const regulars = 200

// A pastime is one visit to the server, by the one of many who has this number.
type pastime func(p *probe, who int) error

// soak keeps joins, games, rooms and drops going over all transports, and
// judges whether the server's memory is flat.
func soak(p *probe) error {
	const samples, rooms = 20, 2
	pastimes := slices.Repeat([]pastime{
		dropIn(habit{overSSH, stored, sloppy}), dropIn(habit{overSSH, stored, keyByKey}), dropIn(habit{withoutPTY, stored, pasting}),
		dropIn(habit{overTelnet, stored, searching}), dropIn(habit{inBrowser, stored, searching}),
	}, regulars/5)
	pastimes = append(append(pastimes, browse), slices.Repeat([]pastime{holdTournament}, rooms)...)
	rested, err := p.vitals()
	if err != nil {
		return err
	}
	var visits atomic.Int64
	group, ctx := errgroup.WithContext(p.ctx)
	began := time.Now()
	for i, visit := range pastimes {
		group.Go(func() (err error) {
			for ; err == nil && ctx.Err() == nil && time.Since(began) < *soakFor; visits.Add(1) {
				think()
				err = visit(p, i+1)
			}
			return err
		})
	}
	fmt.Println("| after | visits | PSS | heap | goroutines |\n| ---: | ---: | ---: | ---: | ---: |")
	var sizes []float64
	group.Go(func() error {
		for len(sizes) < samples {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(*soakFor/samples*time.Duration(len(sizes)+1) - time.Since(began)):
			}
			now, err := p.vitals()
			if err != nil {
				return err
			}
			sizes = append(sizes, now.pss)
			fmt.Printf("| %s | %d | %s | %s | %.0f |\n",
				time.Since(began).Round(time.Second), visits.Load(), memory.format(now.pss), memory.format(now.heap), now.goroutines)
		}
		return nil
	})
	if err := cmp.Or(group.Wait(), p.ctx.Err()); err != nil {
		return err
	}
	return p.judge(sizes, rested.goroutines)
}

// judge compares the last quarter of the soak with the second: in the first, caches fill.
func (p *probe) judge(sizes []float64, rested float64) error {
	const noise, spare = 1.15, 10
	quarter := len(sizes) / 4
	early, late := median(sizes[quarter:2*quarter]), median(sizes[3*quarter:])
	end, err := p.vitals()
	for wait := time.Minute; wait > 0 && err == nil && end.goroutines > rested+spare; wait -= time.Second {
		time.Sleep(time.Second) // a room stays loaded for a while after its last player has left
		end, err = p.vitals()
	}
	if err != nil {
		return err
	}
	fmt.Printf("\nPSS went from %s in the second quarter to %s in the last. Goroutines: %.0f before anyone came, %.0f after all had left.\n",
		memory.format(early), memory.format(late), rested, end.goroutines)
	if late > noise*early || end.goroutines > rested+spare {
		return errors.New("memory is not flat")
	}
	fmt.Println("Memory is flat.")
	return nil
}

type vitals struct{ pss, heap, goroutines float64 }

func (p *probe) vitals() (v vitals, err error) {
	page, err := p.get(p.nodes[0].Metrics, "/metrics")
	for name, value := range map[string]*float64{"go_memstats_heap_inuse_bytes": &v.heap, "go_goroutines": &v.goroutines} {
		_, rest, _ := strings.Cut(string(page), "\n"+name+" ")
		_, missing := fmt.Sscan(rest, value)
		err = cmp.Or(err, missing)
	}
	size, sizeErr := pss(p.nodes[0].Process.Pid)
	v.pss = size
	return v, cmp.Or(err, sizeErr)
}

func think() { time.Sleep(rand.N(200 * time.Millisecond)) }

// dropIn plays for a while, and hangs up wherever that leaves it.
func dropIn(h habit) pastime {
	return func(p *probe, who int) error {
		player, err := h.arrive(p, who)
		if err != nil {
			return err
		}
		defer player.hangUp()
		for turns := rand.IntN(30); turns > 0 && err == nil; turns-- {
			think()
			err = player.playOn()
		}
		return err
	}
}

func browse(p *probe, who int) error {
	lobby, err := p.lobby(who)
	if err != nil {
		return err
	}
	defer lobby.hangUp()
	for _, q := range append(queries(), query{text: "who"}) {
		if err := p.ask(lobby, query{text: strings.Replace(q.text, nameOf(host), nameOf(who), 1)}); err != nil {
			return err
		}
	}
	return nil
}

// holdTournament has a watcher and a player drop out before the last round.
func holdTournament(p *probe, who int) error {
	const seats = 20
	r, err := p.openRoom(who*(seats+1), seats, 2, "")
	if err != nil {
		return err
	}
	defer r.host.hangUp()
	if err := p.addWatchers(r, 5); err != nil {
		return err
	}
	for _, guest := range slices.Concat(r.players, r.watchers) {
		defer guest.hangUp()
	}
	if _, err := r.playRound(func(int) func() { return think }); err != nil {
		return err
	}
	r.players[0].hangUp()
	r.watchers[0].hangUp()
	r.players, r.watchers = r.players[1:], r.watchers[1:]
	return cmp.Or(r.openRound(), r.control("end"), r.awaitResults())
}
