package access

import (
	"errors"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"guess.example.org/guess/server/hub/refusal"
	"guess.example.org/guess/server/metrics"
)

func TestAnAddressWithManyWrongCodesWaitsBeforeEachTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wrong := refusal.New(refusal.WrongCode, "wrong")
		limiter := NewLimiter(nil, zerolog.Nop(), metrics.New())
		try := func(address string, answer error) (waited time.Duration) {
			began := time.Now()
			err := limiter.TryCode(t.Context(), &Attempts{Addr: netip.MustParseAddr(address)}, wrong.Code, func() error {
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
		limiter.Reset()
		if try("2001:db8::1", nil) != 0 {
			t.Error("the wait outlasts the hour")
		}
	})
}
