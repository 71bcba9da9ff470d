package main

import (
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"testing"

	"guess.example.org/guess/server/servertest"
)

// The server ignores a variable that it does not know, so a misspelt or renamed one would go unnoticed.
func TestDeploymentNamesRealSettings(t *testing.T) {
	known := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[serveCommand]()) {
		known[field.Tag.Get("env")] = true
	}
	for _, file := range []string{"deploy/guess.env", "deploy/guess.service", "deploy/Containerfile", "deploy/compose.yaml", "docs/deploying.md"} {
		text, err := os.ReadFile("../../" + file)
		servertest.Must(t, err)
		names := regexp.MustCompile(`GUESS_\w+`).FindAllString(string(text), -1)
		if len(names) == 0 {
			t.Errorf("%s names no setting", file)
		}
		for _, name := range names {
			if !known[name] {
				t.Errorf("%s names %s, which guess serve does not read", file, name)
			}
		}
	}
}

func TestUnitExposureIsUnderTwo(t *testing.T) {
	t.Parallel()
	// The threshold is in tenths.
	analyze := exec.Command(servertest.Need(t, "systemd-analyze"), "security", "--offline=true", "--threshold=19", "../../deploy/guess.service")
	if report, err := analyze.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, report)
	}
}
