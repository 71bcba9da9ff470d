package main

import (
	"fmt"
	"strings"
	"testing"

	"guess.example.org/guess/server/servertest"
)

func TestABusyLogLosesNothing(t *testing.T) {
	var got servertest.Buffer
	var want strings.Builder
	log := newBatchWriter(&got)
	for i := range 20_000 {
		event := fmt.Sprintln("event", i)
		want.WriteString(event)
		fmt.Fprint(log, event)
		if i == 0 && got.String() != event {
			t.Fatal("a quiet log must be written at once")
		}
	}
	servertest.Eventually(t, "every event is written, in order", func() bool { return got.String() == want.String() })
}
