package main

import (
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"guess.example.org/guess/server/servertest"
)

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

func TestTheDeploymentHasWhatTheServerAndManualsNeed(t *testing.T) {
	for file, pattern := range map[string]string{
		"guess.service":     `(?m)^RestrictAddressFamilies=.*AF_NETLINK`,
		"package/nfpm.yaml": `src: deploy/haproxy.cfg`,
	} {
		text, err := os.ReadFile("../../deploy/" + file)
		servertest.Must(t, err)
		if !regexp.MustCompile(pattern).Match(text) {
			t.Errorf("%s lacks %s", file, pattern)
		}
	}
}

// modernc.org/sqlite is generated against one version of libc, and may corrupt data with another.
func TestLibcIsTheVersionThatSQLiteNames(t *testing.T) {
	t.Parallel()
	requiredLibc := func(goMod string) string {
		text, err := os.ReadFile(goMod)
		servertest.Must(t, err)
		return regexp.MustCompile(`modernc.org/libc v\S+`).FindString(string(text))
	}
	theirs := servertest.PipeThrough(t, exec.Command("go", "list", "-m", "-f", "{{.GoMod}}", "modernc.org/sqlite"), "")
	if got, want := requiredLibc("../../go.mod"), requiredLibc(strings.TrimSpace(theirs)); got != want || got == "" {
		t.Errorf("go.mod has %q, but SQLite needs %q", got, want)
	}
}
