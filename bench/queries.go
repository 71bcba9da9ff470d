package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A query is a command or a path, and something that a good answer has.
type query struct{ text, want string }

func queries() []query {
	all := []query{{"stats", "classic"}, {"stats --global", "classic"}, {"review", "waste"}, {"history", "classic"}}
	for _, by := range []string{"skill", "guesses", "games"} {
		for _, period := range []string{"day", "week", "all"} {
			all = append(all, query{"top --by " + by + " --period " + period, nameOf(host)})
		}
	}
	return append(all,
		query{"/", "/players/"}, query{"/players/host", "classic"},
		query{"/api/stats", "classic"}, query{"/api/top", `"rank":10`}, query{"/api/players/host", "classic"},
	)
}

func (p *probe) ask(lobby *client, q query) error {
	if strings.HasPrefix(q.text, "/") {
		return p.page(q.text, q.want)
	}
	_, err := lobby.do(q.text, q.want)
	return err
}

// startUp lasts until a player has a prompt.
func startUp(p *probe) error {
	began := time.Now()
	_, err := p.lobby(host)
	p.record("start", wall, (p.nodes[0].startUp + time.Since(began)).Seconds())
	return err
}

// querying times each query as its asker sees it, on a connection that is open already.
func querying(p *probe) error {
	if err := startUp(p); err != nil {
		return err
	}
	lobby, err := p.lobby(host)
	if err != nil {
		return err
	}
	if err := p.measure("cold", func() (int, error) { return 1, p.ask(lobby, query{"top", nameOf(host)}) }); err != nil {
		return err
	}
	for _, q := range queries() {
		if err := p.repeat(q.text, func() error { return p.ask(lobby, q) }); err != nil {
			return err
		}
	}
	return cmp.Or(p.timePlaces(lobby), p.timeGroup(lobby))
}

const groupTable = "group CODE"

// timeGroup times the table of a new group, whose 300 members have won a game each.
func (p *probe) timeGroup(lobby *client) error {
	if !p.wants(groupTable) {
		return nil
	}
	reply, err := lobby.do("group new Class --json", "{")
	if err != nil {
		return err
	}
	code, err := codeIn(reply)
	if err != nil {
		return err
	}
	err = inParallel(scaled(300), aFew, func(i int) error {
		c, err := overSSH(p, bystandersHost+i, "join "+code)
		if err != nil {
			return err
		}
		member := &player{client: c, style: searching, left: classicSpan}
		return cmp.Or(c.expect("press Enter"), c.send(""), c.expect(lobbyPrompt), c.send(stored), c.expect(thinking), member.finish(flatOut))
	})
	if err != nil {
		return err
	}
	return cmp.Or(
		p.repeat(groupTable, func() error { return p.ask(lobby, query{"group " + code, nameOf(bystandersHost)}) }),
		lobby.send("group "+code+" delete"+lobby.enter+"yes"), lobby.expect(lobbyPrompt),
	)
}

// timePlaces times the way back to the lobby after a game. It shows the player's
// new place, so unlike the other queries it finds the board out of date.
func (p *probe) timePlaces(lobby *client) error {
	if !p.wants("place") {
		return nil
	}
	return p.profileCPU("place", func() (err error) {
		for games := 0; games < 9 && err == nil; games++ {
			player := &player{client: lobby, style: searching, left: classicSpan}
			if err := cmp.Or(lobby.send(stored), lobby.expect(thinking), player.finish(flatOut)); err != nil {
				return err
			}
			err = p.sample("place", func() (int, error) {
				_, err := lobby.do("no", "Your place")
				return 1, err
			})
		}
		return err
	})
}

// The phases that move data in bulk.
const (
	exportCSV  = "admin export --csv"
	exportJSON = "admin export --json"
	backup     = "guess backup"
	roomExport = "room export"
	verify     = "guess verify"
)

// copying exports all games, and backs the database up while it is being served.
func copying(p *probe) error {
	for _, command := range []string{exportCSV, exportJSON} {
		export := func() error { return p.download(host, command, gamesEach*p.trial.setup.players) }
		err := p.measure(command, func() (int, error) {
			peak, err := peakPSS(p.nodes[0].Process.Pid, export)
			p.record(command, memory, peak)
			return 1, cmp.Or(err, p.profileHeap(command))
		})
		if err != nil {
			return err
		}
	}
	return p.tool(backup, p.command(p.guess, "backup", "--data", p.data, "backup.db"))
}

// proving plays a tournament flat out, exports it and verifies the export.
func proving(seats int) func(*probe) error {
	return func(p *probe) error {
		const rounds = 10
		r, err := p.openRoom(host, scaled(seats), rounds, "")
		for range rounds {
			if err == nil {
				_, err = r.playRound(func(int) func() { return flatOut })
			}
		}
		if err != nil {
			return err
		}
		var export []byte
		fetch := func() (err error) {
			export, err = p.output(host, "room "+r.code+" export", "digest")
			return err
		}
		if err := cmp.Or(fetch(), p.repeat(roomExport, fetch)); err != nil {
			return err
		}
		p.record(roomExport, size, float64(len(export)))
		if err := os.WriteFile(filepath.Join(p.dir, "export.json"), export, 0o600); err != nil {
			return err
		}
		return p.tool(verify, p.command(p.guess, "verify", "export.json"))
	}
}

// tool takes the time and the peak memory of a program's run.
func (p *probe) tool(phase string, command *exec.Cmd) error {
	if !p.wants(phase) {
		return nil
	}
	var complaint strings.Builder
	command.Stderr = &complaint
	return p.sample(phase, func() (int, error) {
		if err := command.Start(); err != nil {
			return 0, err
		}
		peak, err := peakPSS(command.Process.Pid, command.Wait)
		if err != nil {
			return 0, fmt.Errorf("%s: %w: %s", phase, err, &complaint)
		}
		p.record(phase, memory, peak)
		return 1, nil
	})
}
