// Command bench measures guess beside its peers, and prints a Markdown table of
// each ratio and its goal. It needs Linux. From the root of the repository:
//
//	go run -C bench .                               # every row
//	go run -C bench . -rows 'stored|memory'         # some rows; -list names them
//	go run -C bench . -update ../docs/performance.md # the rows in the manual
//	go run -C bench . -rows room -profile /tmp/p    # and a profile for each
//	go run -C bench . -runs 1 -scale 0.05           # only see that they work
//	go run -C bench . -soak 10m                     # is memory flat?
//
// A trial starts a server, puts a load on it and takes some figures. A row
// compares two figures, and rows share the trials that they have in common. Data
// and logs go to $TMPDIR, which should be on a real disk.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

var (
	pattern  = flag.String("rows", "", "run the rows whose names match this `regexp`")
	list     = flag.Bool("list", false, "name the rows, and run nothing")
	runs     = flag.Int("runs", 3, "take the median of this many runs")
	scale    = flag.Float64("scale", 1, "multiply all counts and times by this")
	binary   = flag.String("guess", "", "measure this `binary`, and build none")
	profiles = flag.String("profile", "", "in one more run, save a CPU or heap profile of guess serve for each row in this `folder`")
	manual   = flag.String("update", "", "run the rows that the tables in this Markdown `file` have, and put the new figures in")
	soakFor  = flag.Duration("soak", 0, "instead of the rows, keep a mixed load up for this long")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		return err
	}
	rows := slices.DeleteFunc(allRows(), func(r row) bool { return !wanted.MatchString(r.name) })
	if *manual != "" {
		if rows, err = inManual(rows); err != nil {
			return err
		}
	}
	switch {
	case *manual != "" && *scale != 1:
		return errors.New("the manual's rows name their sizes, so -update takes no -scale")
	case flag.NArg() > 0 || *runs < 1 || *scale <= 0:
		return errors.New("-runs and -scale are above 0, and there are no arguments; see -help")
	case len(rows) == 0:
		return errors.New("no row matches; see -list")
	case *list:
		for _, r := range rows {
			fmt.Println(r.name)
		}
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := newLab(ctx)
	if err != nil {
		return err
	}
	defer l.close()
	if *soakFor > 0 {
		return (&probe{lab: l, trial: &trial{"soak", guess, soak}}).run()
	}
	results := l.runAll(rows)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return results.report(rows, l.dir)
}

// runAll runs each trial once a run, so that a drift in the machine's speed
// falls on both sides of a row.
func (l *lab) runAll(rows []row) results {
	var trials []*trial
	for _, r := range rows {
		for _, t := range []*trial{r.ours.trial, r.peer.trial} {
			if t != nil && !slices.Contains(trials, t) {
				trials = append(trials, t)
			}
		}
	}
	all := results{values: map[figure][]float64{}, failures: map[*trial]error{}}
	attempt := func(label string, p *probe) {
		if all.failures[p.trial] != nil || l.ctx.Err() != nil {
			return
		}
		began := time.Now()
		err := p.run()
		log.Printf("%s: %s (%.1f s)", label, p.trial.name, time.Since(began).Seconds())
		if err != nil {
			all.failures[p.trial] = err
			log.Print("  ", err)
		}
	}
	for run := range *runs {
		for _, t := range trials {
			attempt(fmt.Sprintf("run %d of %d", run+1, *runs), &probe{lab: l, trial: t, rows: rows, values: all.values})
		}
	}
	for _, t := range trials {
		if *profiles != "" && slices.ContainsFunc(rows, func(r row) bool { return r.ours.trial == t }) {
			attempt("profile", &probe{lab: l, trial: t, rows: rows, values: map[figure][]float64{}, profiling: true})
		}
	}
	return all
}

func scaled[N int | time.Duration](n N) N { return max(N(float64(n)**scale), 1) }
