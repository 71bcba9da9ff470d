package worker

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

func TestEveryOutlivesAPanicAndEndsWithItsGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		group, runs := NewGroup(zerolog.New(&log)), 0
		group.Every(time.Minute, "trying", func() error {
			runs++
			panic("broken")
		})
		time.Sleep(150 * time.Second)
		group.Stop()
		if logged := strings.Count(log.String(), "panic: broken"); runs != 3 || logged != 3 {
			t.Errorf("it ran %d times, and %d were logged", runs, logged)
		}
		if group.Go(func() {}) {
			t.Error("a stopped group took work")
		}
	})
}

func TestWithTimeoutGivesUpOnWorkThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		_, err := WithTimeout(func() (int, error) {
			<-t.Context().Done()
			return 1, nil
		})
		if !errors.Is(err, ErrTimeout) || time.Since(began) != StorageTimeout {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
