package groups

import (
	"fmt"
	"testing"
	"time"

	"guess.example.org/guess/server/hub/cluster"
	"guess.example.org/guess/server/store"
)

func TestWhoNeedsHelpComesFirst(t *testing.T) {
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	session := func(activity string, guesses int, ago time.Duration) cluster.Session {
		return cluster.Session{Activity: activity, Guesses: guesses, MovedAt: now.Add(-ago)}
	}
	var table Table
	for _, member := range []struct {
		name     string
		sessions []cluster.Session
	}{
		{"away", nil},
		{"busy", []cluster.Session{session("classic", 11, time.Second)}},
		{"waiting", []cluster.Session{session("tournament", 5, time.Hour)}},
		{"idle", []cluster.Session{session("classic", 2, 3*time.Minute)}},
		{"lounging", []cluster.Session{session("lobby", 0, 2*time.Minute)}},
		{"stuck", []cluster.Session{session("classic", 12, 3*time.Minute), session("lobby", 0, 0)}},
	} {
		doing := activities{}
		for _, s := range member.sessions {
			doing.note(s, true)
		}
		table.Members = append(table.Members, newRow(store.Member{Name: member.name}, nil, doing[0], now))
	}
	var got string
	for _, row := range table.ByUrgency() {
		got += fmt.Sprintln(row.Name, row.NeedsHelp(), row.Playing)
	}
	const want = `stuck true &{classic 12 180}
idle true &{classic 2 180}
lounging true <nil>
busy false &{classic 11 1}
waiting false &{tournament 5 3600}
away false <nil>
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
