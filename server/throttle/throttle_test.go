package throttle

import (
	"io"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var hall, elsewhere = netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")

// query works for a time before each part of its answer, and returns how long it took.
func query(t *testing.T, throttle *Throttle, from netip.Addr, to io.Writer, parts int, work time.Duration) time.Duration {
	began := time.Now()
	job := throttle.Begin(t.Context(), from)
	defer job.End()
	for range parts {
		time.Sleep(work)
		if _, err := job.Write(to, nil); err != nil {
			t.Error(err)
		}
	}
	return time.Since(began)
}

func TestALoopGetsASmallShareAndOthersAllOfTheirs(t *testing.T) {
	for _, parts := range []int{1, 1000} {
		synctest.Test(t, func(t *testing.T) {
			const work = 5 * time.Millisecond
			throttle := &Throttle{}
			var took time.Duration
			for range 1000 / parts {
				took += query(t, throttle, hall, io.Discard, parts, work)
			}
			if share := float64(1000*work) / float64(took); share > 0.16 || share < 0.13 {
				t.Errorf("in %d parts, it had %.2f of the time", parts, share)
			}
			if took := query(t, throttle, elsewhere, io.Discard, 20, work); took != 20*work {
				t.Errorf("another address took %v", took)
			}
		})
	}
}

func TestManyConnectionsGetNoMoreThanOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work, connections, queries = 30 * time.Millisecond, 8, 200
		throttle, began := &Throttle{}, time.Now()
		var loops sync.WaitGroup
		for range connections {
			loops.Go(func() {
				for range queries {
					query(t, throttle, hall, io.Discard, 1, work)
				}
			})
		}
		loops.Wait()
		if share := float64(connections*queries*work) / float64(time.Since(began)); share > 0.2 {
			t.Errorf("they had %.2f of a core", share)
		}
	})
}

type slowReader struct{}

func (slowReader) Write(p []byte) (int, error) {
	time.Sleep(time.Second)
	return len(p), nil
}

func TestWaitingIsNotHeldAgainstAnAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := &Throttle{}
		if took := query(t, throttle, hall, slowReader{}, 10, 0); took != 10*time.Second {
			t.Errorf("a slow reader took %v", took)
		}
		var crowd sync.WaitGroup
		for range 300 {
			crowd.Go(func() {
				if took := query(t, throttle, hall, io.Discard, 1, 2*time.Second); took > 2*time.Second+10*leastRest {
					t.Errorf("one of a crowd that waited for storage took %v", took)
				}
			})
		}
		crowd.Wait()
	})
}
