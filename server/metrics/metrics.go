// Package metrics counts what the server does, for Prometheus. Labels come from
// fixed lists: none carries a name or an address.
package metrics

import (
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"
)

// Metrics are one server's counters.
type Metrics struct {
	Sessions       *prometheus.GaugeVec   // by transport
	SessionsTotal  *prometheus.CounterVec // by transport
	Games          *prometheus.CounterVec // by mode and outcome
	Refusals       *prometheus.CounterVec // by reason
	CommitSeconds  prometheus.Histogram
	CommitFailures prometheus.Counter
	UnsavedGames   prometheus.Gauge

	registry *prometheus.Registry
}

// LogDropped counts the events that stderr did not take. Like stderr, it belongs
// to the process.
var LogDropped = prometheus.NewCounter(prometheus.CounterOpts{
	Name: "guess_log_dropped_total", Help: "Log events lost because nothing read them.",
})

// New returns counters at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), LogDropped)
	with := promauto.With(registry)
	return &Metrics{
		registry: registry,
		Sessions: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "guess_sessions", Help: "Open sessions.",
		}, []string{"transport"}),
		SessionsTotal: with.NewCounterVec(prometheus.CounterOpts{
			Name: "guess_sessions_total", Help: "Sessions started.",
		}, []string{"transport"}),
		Games: with.NewCounterVec(prometheus.CounterOpts{
			Name: "guess_games_total", Help: "Games ended, practice included.",
		}, []string{"mode", "outcome"}),
		Refusals: with.NewCounterVec(prometheus.CounterOpts{
			Name: "guess_refusals_total", Help: "Times that a client met a limit or a ban.",
		}, []string{"reason"}),
		CommitSeconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "guess_commit_seconds", Help: "Time of each write transaction.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}),
		CommitFailures: with.NewCounter(prometheus.CounterOpts{
			Name: "guess_commit_failures_total", Help: "Write transactions that failed.",
		}),
		UnsavedGames: with.NewGauge(prometheus.GaugeOpts{
			Name: "guess_unsaved_games", Help: "Games that wait for storage to come back.",
		}),
	}
}

// Refused counts a refusal.
func (m *Metrics) Refused(reason string) { m.Refusals.WithLabelValues(reason).Inc() }

// Sample returns a log for things that strangers can cause without end. It keeps
// ten warnings in ten seconds, and ten errors apart, so that noise hides none.
func Sample(log zerolog.Logger) zerolog.Logger {
	burst := func() zerolog.Sampler { return &zerolog.BurstSampler{Burst: 10, Period: 10 * time.Second} }
	return log.Sample(zerolog.LevelSampler{WarnSampler: burst(), ErrorSampler: burst()})
}

// Handler serves /metrics and /debug/pprof/. It leaves out pprof's cmdline,
// which would show the password in --db.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
