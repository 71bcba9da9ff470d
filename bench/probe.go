package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"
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
	size
	slowReply // the 99th percentile of the bystanders' reply times
	worstReply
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
	ctx       context.Context
	dir, data string
	db        string // PostgreSQL's URL, if that is the database
	nodes     []*node
}

func (p *probe) run() (err error) {
	const trialTimeout = 5 * time.Minute
	if p.dir, err = os.MkdirTemp(p.lab.dir, "trial"); err != nil {
		return err
	}
	defer os.RemoveAll(p.dir)
	launch, err := p.prepare(p.trial.setup)
	if err != nil {
		return err
	}
	var cancel context.CancelFunc
	p.ctx, cancel = context.WithTimeout(p.lab.ctx, trialTimeout+*soakFor)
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

// clocks reads the CPU time of the servers.
func (p *probe) clocks() (map[metric]float64, error) {
	clocks := map[metric]float64{}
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
	began := time.Now()
	count, err := work()
	if err != nil {
		return nil, err
	}
	cost := map[metric]float64{wall: time.Since(began).Seconds() / float64(count)}
	after, err := p.clocks()
	for m := range after {
		cost[m] = (after[m] - before[m]) / float64(count)
	}
	return cost, err
}

// sample records a cost. Of a phase's samples, the median counts.
func (p *probe) sample(phase string, work func() (count int, err error)) error {
	cost, err := p.cost(work)
	for m, value := range cost {
		p.record(phase, m, value)
	}
	return err
}

// measure takes the one sample of a phase, if a row needs it.
func (p *probe) measure(phase string, work func() (count int, err error)) error {
	if !p.wants(phase) {
		return nil
	}
	return p.profileCPU(phase, func() error { return p.sample(phase, work) })
}

// repeat samples something quick over and over, if a row needs it.
func (p *probe) repeat(phase string, work func() error) error {
	if !p.wants(phase) {
		return nil
	}
	if err := work(); err != nil { // the first may fill a cache
		return err
	}
	length := 60 * time.Millisecond
	if p.profiling {
		length = 900 * time.Millisecond
	}
	return p.profileCPU(phase, func() (err error) {
		for began := time.Now(); err == nil && time.Since(began) < length; {
			err = p.sample(phase, func() (int, error) { return 1, work() })
		}
		return err
	})
}
