package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A goal is met by a ratio to the peer, or by a figure that is under a bound.
// Zero stands for no such way. Plus is allowed on top of the ratio.
type goal struct{ ratio, plus, under float64 }

// longestReply bounds the worst reply, in a row of the bystanders' reply times.
const longestReply = 0.25

func (g goal) describe(m metric) string {
	var ways []string
	if g.ratio > 0 {
		ways = append(ways, fmt.Sprintf("at most %gx", g.ratio))
	}
	if g.plus > 0 {
		ways[0] += " plus " + m.format(g.plus)
	}
	if g.under > 0 {
		ways = append(ways, "under "+m.format(g.under))
	}
	return strings.Join(ways, ", or ")
}

func (g goal) verdict(ours, peer, worst float64) string {
	switch {
	case g == goal{}:
		return ""
	case worst >= longestReply:
		return "**missed**"
	case g.ratio > 0 && ours <= g.ratio*peer+g.plus, g.under > 0 && ours < g.under:
		return "met"
	default:
		return "**missed**"
	}
}

func (m metric) format(value float64) string {
	switch {
	case m == share:
		return threeDigits(100*value) + "%"
	case (m == memory || m == size) && value < 1<<20:
		return threeDigits(value/(1<<10)) + " KB"
	case m == memory || m == size:
		return threeDigits(value/(1<<20)) + " MB"
	case value < 1e-3:
		return threeDigits(value*1e6) + " us"
	case value < 1:
		return threeDigits(value*1e3) + " ms"
	default:
		return threeDigits(value) + " s"
	}
}

func threeDigits(x float64) string {
	return strconv.FormatFloat(x, 'f', max(2-int(math.Log10(max(x, 1))), 0), 64)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

type results struct {
	values   map[figure][]float64
	failures map[*trial]error
}

// report fails if a trial did. A missed goal is only a result.
func (all results) report(rows []row, dir string) (failure error) {
	measured := map[string]string{}
	fmt.Println("| row | guess | beside | ratio | goal | result |\n| --- | ---: | --- | ---: | --- | --- |")
	for _, r := range rows {
		var ours, beside, ratio, verdict string
		switch err := cmp.Or(all.failures[r.ours.trial], all.failures[r.peer.trial]); {
		case errors.Is(err, exec.ErrNotFound):
			verdict = "skipped: " + err.Error()
		case err != nil:
			verdict, failure = "**failed**", errors.New("some trials failed")
		default:
			value, peer := median(all.values[r.ours]), 0.0
			ours = all.describe(r.ours)
			if r.peer.trial != nil {
				peer = median(all.values[r.peer])
				beside, ratio = r.beside+": "+all.describe(r.peer), threeDigits(value/peer)+"x"
			}
			verdict = r.goal.verdict(value, peer, all.worstBeside(r.ours))
			measured[r.name] = tableLine(r.name, ours, beside, ratio)
		}
		fmt.Println(tableLine(r.name, ours, beside, ratio, r.goal.describe(r.ours.metric), verdict))
	}
	machine, err := hardware(dir)
	measured[machineRow] = tableLine(machineRow, machine)
	measured[runsRow] = tableLine(runsRow, strconv.Itoa(*runs))
	fmt.Printf("\n%s. Runs: %d, of which each figure is the median.\n", machine, *runs)
	if *manual != "" {
		err = errors.Join(err, updateManual(measured))
	}
	if *scale != 1 {
		fmt.Printf("Counts and times were %g of those that the rows name.\n", *scale)
	}
	return errors.Join(failure, err)
}

func (all results) describe(f figure) string {
	text := f.metric.format(median(all.values[f]))
	if database := all.values[figure{f.trial, f.phase, postgresCPU}]; f.metric == cpu && database != nil {
		text += " (and PostgreSQL " + cpu.format(median(database)) + ")"
	}
	if worst := all.worstBeside(f); worst > 0 {
		text += " (worst " + worstReply.format(worst) + ")"
	}
	return text
}

// worstBeside is the worst reply that goes with a figure of slow replies, or else 0.
func (all results) worstBeside(f figure) float64 {
	if f.metric != slowReply {
		return 0
	}
	return median(all.values[figure{f.trial, f.phase, worstReply}])
}

func hardware(dir string) (string, error) {
	kilobytes, memoryErr := procNumber("/proc/meminfo", "MemTotal")
	kernel, kernelErr := os.ReadFile("/proc/sys/kernel/osrelease")
	model, _ := procField("/proc/cpuinfo", "model name") // ARM has none
	sync, syncErr := syncTime(filepath.Join(dir, "sync"))
	return fmt.Sprintf("%d cores of %s, %.0f GB, fsync in %s, Linux %s, %s; SSH with %s and %s",
		runtime.NumCPU(), cmp.Or(model, runtime.GOARCH), kilobytes/(1<<20), wall.format(sync),
		strings.TrimSpace(string(kernel)), runtime.Version(), algorithms.KeyExchanges[0], algorithms.Ciphers[0],
	), errors.Join(memoryErr, kernelErr, syncErr)
}

// syncTime is what the disk takes to make a page durable.
func syncTime(path string) (float64, error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	times := make([]float64, 21)
	for i := range times {
		began := time.Now()
		_, err := file.WriteAt(make([]byte, 4096), 0)
		if err = errors.Join(err, file.Sync()); err != nil {
			return 0, err
		}
		times[i] = time.Since(began).Seconds()
	}
	return median(times), nil
}
