package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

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
