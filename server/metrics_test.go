package server_test

import (
	"regexp"
	"testing"

	. "guess.example.org/guess/server/servertest"
)

func TestMetricsCountWithoutNamesOrAddresses(t *testing.T) {
	t.Parallel()
	node := Start(t)
	player := node.SSHLobby(t, NewLogin(t, "lovelace"))
	player.PlayClassic(2)
	player.Do("admin bans")
	Transport(ByTelnet).Lobby(t, node, OtherAddress).Do("classic\n0\nquit")
	page := MonitorPage(t, node, "/metrics")
	Contains(t, page,
		`guess_sessions{transport="ssh"} 1`, `guess_sessions{transport="telnet"} 1`, `guess_sessions_total{transport="ssh"} 1`,
		`guess_games_total{mode="classic",outcome="won"} 2`, `guess_games_total{mode="classic",outcome="abandoned"} 1`,
		`guess_refusals_total{reason="not_admin"} 1`, "guess_commit_failures_total 0", "guess_unsaved_games 0")
	if commits := MetricOf(t, node, "guess_commit_seconds_count"); commits < 3 {
		t.Errorf("%d commits were timed", commits)
	}
	if leak := regexp.MustCompile(`lovelace|127\.0\.0\.|SHA256`).FindString(page); leak != "" {
		t.Errorf("the metrics show %q", leak)
	}
	Contains(t, MonitorPage(t, node, "/debug/pprof/cmdline"), "Unknown profile") // it would show the password in --db
	player.Close()
	Eventually(t, "the gauge falls", func() bool { return MetricOf(t, node, `guess_sessions{transport="ssh"}`) == 0 })
}
