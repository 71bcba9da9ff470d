package hub

import (
	"errors"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"guess.example.org/guess/server/metrics"
)

func TestAnAddressWithManyWrongCodesWaitsBeforeEachTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const wrong Refusal = "wrong"
		h := &Hub{metrics: metrics.New(), quotas: quotaBook{used: map[usage]int{}}}
		try := func(address string, answer error) (waited time.Duration) {
			began := time.Now()
			err := h.tryCode(t.Context(), &Asker{Addr: netip.MustParseAddr(address)}, wrong, func() error {
				waited = time.Since(began)
				return answer
			})
			if !errors.Is(err, answer) {
				t.Fatalf("got %v, want %v", err, answer)
			}
			return waited
		}
		for miss := range freeMisses {
			if waited := try("2001:db8::1", wrong); waited != 0 {
				t.Fatalf("waited %v after %d misses", waited, miss)
			}
		}
		if same, other := try("2001:db8::2", nil), try("2001:db8:1::1", nil); same != 2*time.Second || other != 0 {
			t.Errorf("a right code waited %v in the guesser's /64, and %v outside it", same, other)
		}
		if h.quotas.reset(); try("2001:db8::1", nil) != 0 {
			t.Error("the wait outlasts the hour")
		}
	})
}

func TestTheQueueOfUnsavedGamesIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stalled recorder
		var last *receipt
		for i := range maxUnsaved {
			if last = stalled.add(unsavedGame{}); last == nil {
				t.Fatalf("refused after %d games", i)
			}
		}
		if <-last.done; last.saved {
			t.Error("a game that nothing stored has a receipt")
		}
		if stalled.add(unsavedGame{}) != nil || len(stalled.queue) != maxUnsaved {
			t.Errorf("the queue holds %d games, and should refuse more", len(stalled.queue))
		}
	})
}
