package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// A trial puts one kind of load on one kind of server, in one or more phases.
type trial struct {
	name  string
	setup setup
	load  func(*probe) error
}

// A metric is in seconds, or bytes, for each thing that a phase does.
type metric int

const (
	cpu metric = iota
	postgresCPU
	wall
	memory
	share // of one core
)

// A figure is one number that a trial yields.
type figure struct {
	trial  *trial
	phase  string
	metric metric
}

func (t *trial) of(phase string, m metric) figure { return figure{t, phase, m} }

// A probe is one run of a trial.
type probe struct {
	*lab
	trial     *trial
	rows      []row
	values    map[figure][]float64
	profiling bool

	// ctx ends with the trial, and with it the trial's servers and clients.
	ctx   context.Context
	dir   string
	nodes []*node
}

func (p *probe) run() (err error) {
	const patience = 3 * time.Minute
	if p.dir, err = os.MkdirTemp(p.lab.dir, "trial"); err != nil {
		return err
	}
	defer os.RemoveAll(p.dir)
	launch, err := p.prepare(p.trial.setup)
	if err != nil {
		return err
	}
	var cancel context.CancelFunc
	p.ctx, cancel = context.WithTimeout(p.lab.ctx, patience+*soakFor)
	defer func() {
		cancel()
		for _, n := range p.nodes {
			_ = n.Wait() // it has been killed
		}
	}()
	for range max(p.trial.setup.postgresNodes, 1) {
		if err := p.startNode(launch); err != nil {
			return err
		}
	}
	return errors.Join(p.trial.load(p), p.ctx.Err())
}

// wants reports whether a row needs the phase.
func (p *probe) wants(phase string) bool {
	return slices.ContainsFunc(p.rows, func(r row) bool {
		return r.ours == p.trial.of(phase, r.ours.metric) || r.peer == p.trial.of(phase, r.peer.metric)
	})
}

func (p *probe) record(phase string, m metric, value float64) {
	f := p.trial.of(phase, m)
	p.values[f] = append(p.values[f], value)
}

// clocks reads the time of day, and the CPU time of the servers.
func (p *probe) clocks() (map[metric]float64, error) {
	clocks := map[metric]float64{wall: time.Since(p.opened).Seconds()}
	for _, n := range p.nodes {
		used, err := cpuTime(n.Process.Pid)
		if err != nil {
			return nil, err
		}
		clocks[cpu] += used
	}
	var err error
	if p.trial.setup.postgresNodes > 0 {
		clocks[postgresCPU], err = p.postgresTime()
	}
	return clocks, err
}

// cost is what work takes on each clock, for each thing that it counts.
func (p *probe) cost(work func() (count int, err error)) (map[metric]float64, error) {
	before, err := p.clocks()
	if err != nil {
		return nil, err
	}
	count, err := work()
	if err != nil {
		return nil, err
	}
	cost, err := p.clocks()
	for m := range cost {
		cost[m] = (cost[m] - before[m]) / float64(count)
	}
	return cost, err
}

// measure records the cost of a phase. If it is measured again, the median counts.
func (p *probe) measure(phase string, work func() (count int, err error)) error {
	return p.profileCPU(phase, func() error {
		cost, err := p.cost(work)
		for m, value := range cost {
			p.record(phase, m, value)
		}
		return err
	})
}

// profileCPU covers work with profiles of a second each, since pprof must be
// told the length at the start.
func (p *probe) profileCPU(phase string, work func() error) error {
	paths := p.profilePaths(phase, false)
	if len(paths) == 0 {
		return work()
	}
	done := make(chan error, 1)
	time.AfterFunc(50*time.Millisecond, func() { done <- work() }) // once the first is under way
	var parts []*profile.Profile
	for len(done) == 0 {
		part, err := p.fetchProfile("profile?seconds=1")
		if err != nil {
			return errors.Join(err, <-done)
		}
		parts = append(parts, part)
	}
	return errors.Join(<-done, saveProfile(paths, parts...))
}

func (p *probe) profileHeap(phase string) error {
	paths := p.profilePaths(phase, true)
	if len(paths) == 0 {
		return nil
	}
	heap, err := p.fetchProfile("heap?gc=1")
	if err != nil {
		return err
	}
	return saveProfile(paths, heap)
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

func (p *probe) profilePaths(phase string, heap bool) (paths []string) {
	for _, r := range p.rows {
		if p.profiling && r.ours == p.trial.of(phase, r.ours.metric) && (r.ours.metric == memory) == heap {
			name := notInFileNames.ReplaceAllString(strings.ToLower(r.name), "-")
			paths = append(paths, filepath.Join(*profiles, strings.Trim(name, "-")+".pprof"))
		}
	}
	return paths
}

func (p *probe) fetchProfile(query string) (*profile.Profile, error) {
	body, err := p.get(p.nodes[0].Metrics, "/debug/pprof/"+query)
	if err != nil {
		return nil, err
	}
	return profile.ParseData(body)
}

func saveProfile(paths []string, parts ...*profile.Profile) error {
	whole, err := profile.Merge(parts)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	err = errors.Join(whole.Write(&packed), os.MkdirAll(*profiles, 0o755))
	for _, path := range paths {
		err = errors.Join(err, os.WriteFile(path, packed.Bytes(), 0o644))
	}
	return err
}

func (p *probe) get(address, path string) ([]byte, error) {
	body, err := p.stream(address, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer body.Close()
	return io.ReadAll(body)
}
