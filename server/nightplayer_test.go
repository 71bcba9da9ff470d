package server_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"guess.example.org/guess/game"
	"guess.example.org/guess/server/servertest"
)

// A nightPlayer plays through a night, and comes back whenever it is cut off.
type nightPlayer struct {
	night    *night
	index    int
	name     string
	login    servertest.Login // without a key, it uses telnet
	passcode string
	random   *rand.Rand
	// It comes for firstRound. After two guesses it reconnects in dropRound, and
	// gives up quitRound.
	firstRound, dropRound, quitRound int

	rounds  [nightRounds + 1]seenRound
	through int // the last round that it has nothing more to do in
}

// A seenRound is what a player was shown of a round.
type seenRound struct {
	span    game.Span
	rule    string
	guesses []int
	hints   []game.Hint
}

func (r seenRound) won() bool { return slices.Contains(r.hints, game.Correct) }

func newNightPlayer(n *night, i int) *nightPlayer {
	p := &nightPlayer{night: n, index: i, name: fmt.Sprint("p", i), random: rand.New(rand.NewPCG(1, uint64(i))), firstRound: 1}
	if i%2 == 0 {
		p.login = servertest.NewLogin(n.t, p.name)
	}
	switch round := 1 + p.random.IntN(nightRounds-1); {
	case i < nightDeaf:
	case i%15 == 0:
		p.firstRound = 2 + i/15%2
	case i%7 == 0:
		p.quitRound = round
	case i%3 == 0:
		p.dropRound = round
	}
	return p
}

var errHintsChanged = errors.New("the hints changed")

func (p *nightPlayer) play(ctx context.Context) error {
	p.finish(p.firstRound - 1)
	for absentUpTo := p.through; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if absentUpTo > 0 && int(p.night.round.Load()) <= absentUpTo {
			continue
		}
		err := p.visit(ctx)
		if err == nil || errors.Is(err, errHintsChanged) {
			return err
		}
		if p.through == p.quitRound {
			absentUpTo = p.quitRound
		}
	}
	return ctx.Err()
}

func (p *nightPlayer) finish(round int) {
	for ; p.through < round; p.through++ {
		p.night.through[p.through+1].Add(1)
	}
}

func (p *nightPlayer) dial() (*servertest.Client, error) {
	nodes := *p.night.nodes.Load()
	node := nodes[p.index%len(nodes)]
	if p.login.Key == nil {
		return node.DialTelnet(p.night.t)
	}
	return node.DialSSH(p.night.t, p.login, "", "")
}

const nightCues = `Round (\d+) of \d+: between (\d+) and (\d+),|(?:Toll|Lives|Odds): .*\.\r?\n|Not counted|` +
	`You guessed -?\d+: \w+\r?\n|Passcode: \S+\r\n|Passcode for|Your name\?|new or take|` +
	`Your guess\? |(?:higher|lower)\r?\n|You got it|The room is paused, so|Storage is failing|Final standings|has finished|` + servertest.Lobby

// visit plays on one connection. It returns nil at the end of the tournament.
func (p *nightPlayer) visit(ctx context.Context) error {
	c, err := p.dial()
	if err != nil {
		return err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, c.Close)()
	var round, replayed, guess int
	var joined, unanswered bool
	for {
		match, err := c.Await("(" + nightCues + ")")
		if err != nil {
			return err
		}
		cue, saw := strings.TrimSpace(match[1]), &p.rounds[round]
		switch words := strings.Fields(cue); {
		case cue == "guess>" && !joined:
			joined = true
			fmt.Fprintln(c, "join", p.night.Code)
		case cue == "Your name?":
			fmt.Fprintln(c, p.name)
		case words[0] == "Passcode:":
			p.passcode = words[1]
		case cue == "Passcode for":
			fmt.Fprintln(c, p.passcode)
		case cue == "new or take":
			fmt.Fprintln(c, "take")
		case words[0] == "Round":
			round, _ = strconv.Atoi(match[2])
			low, _ := strconv.Atoi(match[3])
			high, _ := strconv.Atoi(match[4])
			p.rounds[round].span, replayed = game.Span{Low: low, High: high}, 0
		case words[0] == "Toll:" || words[0] == "Lives:" || words[0] == "Odds:":
			saw.rule = cue
		case cue == "Not counted":
			unanswered = false
		case strings.HasPrefix(cue, "You guessed"):
			old, _ := strconv.Atoi(strings.TrimSuffix(words[2], ":"))
			replayed++
			if replayed > len(saw.guesses) { // stored, but the answer was lost
				p.note(round, old, game.Hint(words[3]))
			} else if saw.guesses[replayed-1] != old || saw.hints[replayed-1] != game.Hint(words[3]) {
				return fmt.Errorf("%w: %s, after %+v", errHintsChanged, cue, saw)
			}
		case cue == "Your guess?" && !unanswered:
			if err := p.beforeGuess(ctx, round); err != nil {
				return err
			}
			guess, unanswered = p.choose(*saw), true
			fmt.Fprintln(c, guess)
		case cue == "Your guess?": // again, after a notice
		case cue == "higher" || cue == "lower":
			unanswered = false
			p.note(round, guess, game.Hint(cue))
		case cue == "You got it":
			unanswered = false
			p.note(round, guess, game.Correct)
		case cue == "The room is paused, so":
			unanswered = false
			time.Sleep(200 * time.Millisecond)
		case cue == "Final standings" || cue == "has finished":
			return nil
		default:
			return errors.New(cue)
		}
	}
}

func (p *nightPlayer) note(round, guess int, hint game.Hint) {
	saw := &p.rounds[round]
	saw.guesses, saw.hints = append(saw.guesses, guess), append(saw.hints, hint)
	if d := p.night.disasters[round]; d != nil {
		d.guesses.Add(1)
	}
	if hint == game.Correct {
		p.finish(round)
	}
}

// beforeGuess fails if the player leaves instead.
func (p *nightPlayer) beforeGuess(ctx context.Context, round int) error {
	made := len(p.rounds[round].guesses)
	switch d := p.night.disasters[round]; {
	case made == 2 && round == p.dropRound:
		p.dropRound = 0
		return errors.New("dropped")
	case made >= 2 && round == p.quitRound:
		p.finish(round)
		return errors.New("gave up")
	case made >= 3 && d != nil:
		select {
		case <-d.struck:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// choose halves for one player in five. The others stray, or guess junk, which may be out of range.
func (p *nightPlayer) choose(saw seenRound) int {
	left := saw.span
	for i, guess := range saw.guesses {
		left = left.After(guess, saw.hints[i])
	}
	switch luck := p.random.IntN(20); {
	case luck >= 2*(p.index%5):
		return left.Median()
	case luck == 0:
		return left.High + 1
	default:
		return left.Low + p.random.IntN(left.Size())
	}
}
