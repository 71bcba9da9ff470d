package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// The phases of the trials that have bystanders.
const (
	quiet       = "quiet"
	exported    = "exported"
	linked      = "linked"
	forgotten   = "forgotten"
	loopedBoard = "looped board"
	loopedPage  = "looped page"
	roomLoaded  = "room loaded"
	roomEnded   = "room ended"
)

// window is the least time for which a phase is watched. It takes in the work
// that follows a command's answer.
const window = 3 * time.Second

// These players' numbers lie above those of the seeded ones.
const (
	veteran = 5_000_000 + iota
	veteransOtherKey
	bystandersHost
)

// bystanders are 300 players in a room and 100 in casual games. Each guesses
// about once a second, and notes how long the hint takes.
type bystanders struct {
	*probe
	mu      sync.Mutex
	replies []float64
	// restingShare is the share of a core that the server needs for them alone.
	restingShare float64
}

// withBystanders runs a load while bystanders play, after a quiet phase.
func withBystanders(load func(*bystanders) error) func(*probe) error {
	return func(p *probe) error {
		b := &bystanders{probe: p}
		r, err := p.openRoom(bystandersHost, scaled(300), 100, "")
		if err != nil {
			return err
		}
		casual := make([]*player, scaled(100))
		err = inParallel(len(casual), aFew, func(i int) (err error) {
			casual[i], err = ordinary.arrive(p, bystandersHost+len(r.players)+1+i)
			return err
		})
		if err != nil {
			return err
		}
		for _, player := range slices.Concat(r.players, casual) {
			player.onReply = b.note
		}
		stopped, stop := context.WithCancelCause(p.ctx)
		defer stop(nil)
		// They play until the end of the trial closes their connections.
		keep := func(act func() error) {
			for stopped.Err() == nil {
				if err := act(); err != nil {
					stop(fmt.Errorf("a bystander: %w", err))
				}
			}
		}
		go keep(func() error {
			_, err := r.playRound(func(int) func() { return ponder })
			return err
		})
		for _, player := range casual {
			go keep(func() error {
				ponder()
				return player.playOn()
			})
		}
		time.Sleep(window) // for the first games to end, and the boards to load
		err = b.during(quiet, func() error { return nil })
		if err == nil {
			err = load(b)
		}
		return errors.Join(err, context.Cause(stopped))
	}
}

func ponder() { time.Sleep(500*time.Millisecond + rand.N(time.Second)) }

func (b *bystanders) note(reply time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.replies = append(b.replies, reply.Seconds())
}

// takeReplies returns the replies since the last call, sorted.
func (b *bystanders) takeReplies() []float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	replies := b.replies
	b.replies = nil
	slices.Sort(replies)
	return replies
}

// during records what some work costs, and how long the bystanders wait meanwhile.
func (b *bystanders) during(phase string, work func() error) error {
	return b.profileCPU(phase, func() error {
		b.takeReplies()
		cost, err := b.cost(func() (int, error) {
			began := time.Now()
			peak, err := peakPSS(b.nodes[0].Process.Pid, work)
			b.record(phase, wall, time.Since(began).Seconds())
			b.record(phase, memory, peak)
			time.Sleep(max(window-time.Since(began), window/10))
			return 1, err
		})
		replies := b.takeReplies()
		if err != nil || len(replies) == 0 {
			return cmp.Or(err, errors.New("no bystander got a reply"))
		}
		if phase == quiet {
			b.restingShare = cost[cpu] / cost[wall]
		}
		b.record(phase, share, cost[cpu]/cost[wall]-b.restingShare)
		b.record(phase, slowReply, replies[len(replies)*99/100])
		b.record(phase, worstReply, replies[len(replies)-1])
		return nil
	})
}

// looping has four connections of one client repeat a request as fast as they may.
func (b *bystanders) looping(phase string, request func() error) error {
	return b.during(phase, func() error {
		var loops errgroup.Group
		began := time.Now()
		for range 4 {
			loops.Go(func() (err error) {
				for err == nil && time.Since(began) < window {
					err = request()
				}
				return err
			})
		}
		return loops.Wait()
	})
}

// greed loops the longest board, in the terminal and as a page.
func greed(b *bystanders) error {
	err := b.looping(loopedBoard, func() error {
		_, err := b.output(host, "top --limit 10000 --json", `"rank":10,`)
		return err
	})
	if err != nil {
		return err
	}
	return b.looping(loopedPage, func() error { return b.page("/api/top?limit=10000", `"rank":10,`) })
}

var linkCommand = regexp.MustCompile(`link [0-9A-Z-]{8,}`)

// farewell exports the veteran's games, merges them into another player's, and forgets that one.
func farewell(b *bystanders) error {
	games := b.trial.setup.veteranGames
	err := b.during(exported, func() error { return b.download(veteran, "history --csv", games) })
	if err != nil {
		return err
	}
	offer, err := b.output(veteransOtherKey, "link", "link")
	if err != nil {
		return err
	}
	lobby, err := b.lobby(veteran)
	if err != nil {
		return err
	}
	confirmed := func(command, want string) func() error {
		return func() error {
			_, err := lobby.do(command+lobby.enter+"yes", want)
			return err
		}
	}
	if err := b.during(linked, confirmed(string(linkCommand.Find(offer)), "now belongs")); err != nil {
		return err
	}
	if _, err := lobby.do("stats --json", fmt.Sprintf(`"classic":{"games":%d,`, games)); err != nil {
		return err
	}
	return b.during(forgotten, confirmed("forget", "is forgotten"))
}

// finale loads the seeded room, ends it and exports it.
func finale(b *bystanders) error {
	// It is seeded as finished, or the server would load it at the start, with nobody there to wait.
	if err := b.runSQL(`UPDATE rooms SET finished = 0 WHERE code = '` + seededRoom + `'`); err != nil {
		return err
	}
	for _, step := range []struct{ phase, command, want string }{
		{roomLoaded, "standings --json", `"rank"`},
		{roomEnded, "end", "Done"},
	} {
		err := b.during(step.phase, func() error {
			_, err := b.output(host, "room "+seededRoom+" "+step.command, step.want)
			return err
		})
		if err != nil {
			return err
		}
	}
	return b.during(exported, func() error { return b.download(host, "room "+seededRoom+" export", 1) })
}
