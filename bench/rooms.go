package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

// A room is a tournament whose host opens each round.
type room struct {
	code              string
	host              *client
	players, watchers []*player
	round, rounds     int
}

// openRoom seats the players whose numbers follow the host's.
func (p *probe) openRoom(hostedBy, seats, rounds int, options string) (*room, error) {
	lobby, err := p.lobby(hostedBy)
	if err != nil {
		return nil, err
	}
	reply, err := lobby.do(fmt.Sprintf("host --rounds %d --seconds 600 --break 600 --json %s", rounds, options), "{")
	if err != nil {
		return nil, err
	}
	code, err := codeIn(reply)
	if err != nil {
		return nil, err
	}
	r := &room{code: code, host: lobby, players: make([]*player, seats), rounds: rounds}
	return r, inParallel(seats, aFew, func(i int) (err error) {
		r.players[i], err = p.join(hostedBy+1+i, r.code)
		return err
	})
}

// codeIn reads the code of a new room or group from a lobby's output.
func codeIn(reply string) (string, error) {
	_, object, _ := strings.Cut(reply, "{") // after the echo
	var made struct{ Code string }
	err := json.NewDecoder(strings.NewReader("{" + object)).Decode(&made)
	return made.Code, err
}

func (p *probe) join(who int, code string) (*player, error) {
	c, err := overSSH(p, who, "join "+code)
	if err != nil {
		return nil, err
	}
	return &player{client: c, style: searching}, c.expect("You play as")
}

func (p *probe) addWatchers(r *room, count int) error {
	r.watchers = make([]*player, count)
	return inParallel(count, aFew, func(i int) error {
		c, err := p.watch(i, r.code)
		r.watchers[i] = &player{client: c}
		return err
	})
}

// reach waits until all of a crowd have read a mark.
func reach(crowd []*player, mark string) error {
	return inParallel(len(crowd), len(crowd), func(i int) error { return crowd[i].expect(mark) })
}

func (r *room) control(command string) error {
	_, err := r.host.do("room "+r.code+" "+command, "Done")
	return err
}

// openRound returns when the last player and watcher has heard.
func (r *room) openRound() error {
	var err error
	r.round++
	if r.round == 1 {
		err = r.control("start") // which only begins a countdown
	}
	if err = cmp.Or(err, r.control("next")); err != nil {
		return err
	}
	return reach(slices.Concat(r.players, r.watchers), fmt.Sprintf("Round %d of %d", r.round, r.rounds))
}

// awaitResults returns when the last player and watcher has the round's results.
func (r *room) awaitResults() error {
	if r.round == r.rounds {
		return reach(slices.Concat(r.players, r.watchers), "Final standings")
	}
	return cmp.Or(reach(r.players, fmt.Sprint("After round ", r.round)), reach(r.watchers, fmt.Sprintf("Round %d starts", r.round+1)))
}

func (r *room) playRound(paceOf func(place int) func()) (guesses int, err error) {
	if err := r.openRound(); err != nil {
		return 0, err
	}
	guesses, err = together(r.players, func(place int, p *player) error {
		span, _, err := p.await("Your guess?")
		if err != nil {
			return err
		}
		if _, err := fmt.Sscanf(span, ": between %d and %d", &p.left.Low, &p.left.High); err != nil {
			return fmt.Errorf("no range in %q: %w", span, err)
		}
		return p.finish(paceOf(place))
	})
	if err != nil {
		return 0, err
	}
	return guesses, r.awaitResults()
}

var roomPages = []string{"/rooms/", "/api/rooms/"}

// contest plays 1,000 games at the pace of the other trials, in as many rounds
// as that takes. Then it opens some more rounds, only to time that.
func contest(seats, watchers int, options string) func(*probe) error {
	return func(p *probe) error {
		r, err := p.openRoom(host, scaled(seats), 100, options)
		if err == nil && watchers > 0 {
			err = p.addWatchers(r, scaled(watchers))
		}
		if err != nil {
			return err
		}
		err = p.measure("play", func() (total int, _ error) {
			for range 1000 / seats {
				began := sync.OnceValue(time.Now)
				guesses, err := r.playRound(func(place int) func() { return paced(began(), place, len(r.players)) })
				if err != nil {
					return 0, err
				}
				total += guesses
			}
			return total, nil
		})
		if err != nil {
			return err
		}
		err = p.timeStarts(r.openRound, func() error {
			if err := r.control("next"); err != nil {
				return err
			}
			return r.awaitResults()
		})
		for _, path := range roomPages {
			err = cmp.Or(err, p.repeat(path, func() error { return p.page(path+r.code, "ound") }))
		}
		return err
	}
}

// announcing has floor write one line to each of 1,000 sessions.
func announcing(p *probe) error {
	const line = "Round 2 of 10: between 348 and 447, 60 seconds."
	crowd, err := ordinary.gather(p, scaled(1000))
	if err != nil {
		return err
	}
	announcer, err := withoutPTY(p, host, "")
	if err != nil {
		return err
	}
	return p.timeStarts(func() error { return cmp.Or(announcer.send(line), reach(crowd, line)) }, func() error { return nil })
}

// timeStarts lets the server come to rest before each start.
func (p *probe) timeStarts(start, end func() error) error {
	if !p.wants("round start") {
		return nil
	}
	starts := 5
	if p.profiling {
		starts = 40
	}
	return p.profileCPU("round start", func() (err error) {
		for ; starts > 0 && err == nil; starts-- {
			time.Sleep(100 * time.Millisecond)
			if err = p.sample("round start", func() (int, error) { return 1, start() }); err == nil {
				err = end()
			}
		}
		return err
	})
}
