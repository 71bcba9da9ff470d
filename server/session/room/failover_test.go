package room_test

import (
	"testing"
	"time"

	"guess.example.org/guess/server/hub/worker"
	. "guess.example.org/guess/server/servertest"
)

func TestAGuessIsRefusedWhileStorageFails(t *testing.T) {
	t.Parallel()
	r := Start(t).NewRoom(t, "")
	ada, _ := r.Seat("ada")
	r.Control("start")
	ada.Miss()
	r.ChangeDatabase(t, "ALTER TABLE room_events RENAME TO away")
	ada.Send("100")
	ada.Expect("Storage is failing")
	r.ChangeDatabase(t, "ALTER TABLE away RENAME TO room_events")
}

func TestNextTakesEffectExactlyWhenItSaysSo(t *testing.T) {
	t.Parallel()
	const slow = worker.StorageTimeout + 300*time.Millisecond
	for name, fail := range map[string]func(*testing.T, *Relay){
		"slow answers":             func(t *testing.T, relay *Relay) { t.Cleanup(thawAfter(relay, slow)) },
		"the event's answer lost":  func(_ *testing.T, relay *Relay) { relay.LoseAnswer(`"kind":"next"`) },
		"the commit's answer lost": func(_ *testing.T, relay *Relay) { relay.LoseCommitAnswer(`"kind":"next"`, false) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			relay := StartRelay(t, NewDatabase(t))
			r := StartOn(t, relay.URL).NewRoom(t, "")
			host := r.Join(r.Host)
			host.Send("start")
			host.Expect(`Round 1 of[\s\S]*Your guess`)
			fail(t, relay)
			host.Send("next")
			want := 1
			if host.Expect(`(ended the round early)|[Tt]ry that again|try again`)[1] != "" {
				want = 2
			}
			Eventually(t, "storage works", func() bool { return r.Run(t, r.Host, "room end", "").Status == 0 })
			if got := len(r.Export().Rounds); got != want || !relay.Lost() {
				t.Errorf("%d rounds began, after:\n%s", got, host.Output())
			}
		})
	}
}

func thawAfter(relay *Relay, wait time.Duration) (thaw func()) {
	thaw = relay.Freeze()
	time.AfterFunc(wait, thaw)
	return thaw
}

func TestScreensStartAgainAfterAFailoverToAReplicaThatLags(t *testing.T) {
	t.Parallel()
	primary := StartPostgres(t)
	db := primary.NewDatabase(t)
	relay := StartRelay(t, db)
	r := StartOn(t, relay.URL).NewRoom(t, "--rounds 1")
	ada, _ := r.Seat("ada")
	watcher, err := r.DialSSH(t, Login{}, "xterm", "watch "+r.Code)
	Must(t, err)
	replica := primary.Replica(t, db)
	r.Control("start")
	ada.Miss()
	watcher.Expect("Round 1/1")

	relay.SwitchTo(t, replica)
	ada.Expect(`gone back a little[\s\S]*Waiting for the host to start`)
	watcher.Expect("Waiting for the host to start")
	r.Control("start")
	ada.WinRound()
	Contains(t, watcher.ExpectEnd(), "Gold", r.Export().Digest)
}
