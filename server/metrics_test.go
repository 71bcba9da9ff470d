package server_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	. "guess.example.org/guess/server/servertest"
)

func TestMetricsCountWithoutNamesOrAddresses(t *testing.T) {
	t.Parallel()
	node := Start(t)
	player := node.SSHLobby(t, NewLogin(t, "lovelace"))
	player.PlayClassic(2)
	player.Do("admin bans")
	wayIn(byTelnet).lobby(t, node, otherAddress).Do("classic\n0\nquit")
	page := monitorPage(t, node, "/metrics")
	Contains(t, page,
		`guess_sessions{transport="ssh"} 1`, `guess_sessions{transport="telnet"} 1`, `guess_sessions_total{transport="ssh"} 1`,
		`guess_games_total{mode="classic",outcome="won"} 2`, `guess_games_total{mode="classic",outcome="abandoned"} 1`,
		`guess_refusals_total{reason="not_admin"} 1`, "guess_commit_failures_total 0", "guess_unsaved_games 0")
	if commits := metricOf(t, node, "guess_commit_seconds_count"); commits < 3 {
		t.Errorf("%d commits were timed", commits)
	}
	if leak := regexp.MustCompile(`lovelace|127\.0\.0\.|SHA256`).FindString(page); leak != "" {
		t.Errorf("the metrics show %q", leak)
	}
	Contains(t, monitorPage(t, node, "/debug/pprof/cmdline"), "Unknown profile") // it would show the password in --db
	player.Close()
	Eventually(t, "the gauge falls", func() bool { return metricOf(t, node, `guess_sessions{transport="ssh"}`) == 0 })
}

func TestFailedHandshakesAreCountedButOnlySampledInTheLog(t *testing.T) {
	t.Parallel()
	node, began := Start(t), time.Now()
	for range 200 {
		conn := dialFrom(t, homeAddress, node.SSH)
		Must(t, sending(conn, "GET / HTTP/1.0\r\n\r\n")())
		conn.Close()
	}
	awaitRefusals(t, node, "handshake", 200)
	logged := strings.Count(node.Log.String(), "connection failed")
	if most := 10 * (1 + int(time.Since(began)/(10*time.Second))); logged == 0 || logged > most {
		t.Errorf("%d are in the log, want 1 to %d", logged, most)
	}
}
