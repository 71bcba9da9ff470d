package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"guess.example.org/guess/game/check"
	"guess.example.org/guess/server/servertest"
)

// patientTimes are never reached, so no verdict in these tests depends on speed.
var patientTimes = checkTimes{start: servertest.Patience, reply: servertest.Patience, games: servertest.Patience}

// Each mistake is a set of edits to the correct solution, and a part of the report on it.
var javaMistakes = []struct {
	class  string
	edits  []string
	report string
}{
	{"Correct", nil, "OK: no difference"},
	{"Division", []string{"(double) total", "total"}, "whole-number division"},
	{"Float", []string{"(double) total", "(float) total"}, "no float"},
	{"Swapped", []string{"guess < secret", "guess > secret", "guess > secret", "guess < secret"}, "swapped"},
	{"Else", []string{" if (guess > secret)", ""}, "must get no hint"},
	{"Println", []string{`print("Your`, `println("Your`}, "with print, not println"},
	{"SecretFromZero", []string{"(MAX_GUESS) + 1", "(MAX_GUESS)"}, "secret is 0"},
	{"SecretDrawnOnce", []string{"RANDOM.nextInt", "new Random(7).nextInt"}, "never changes"},
	{"CountTooLow", []string{"int count = 0", "int count = -1"}, "one too low"},
	{"LastAsMax", []string{"Math.max(max, guesses)", "guesses"}, "largest count"},
	{"SmallYOnly", []string{".toLowerCase()", ""}, `misread "Y"`},
	{"WholeWord", []string{`startsWith("y")`, `equals("y")`}, `misread "yes"`},
	{"NextLine", []string{"console.next()", "console.nextLine()"}, "nextLine()"},
	{"Typo", []string{"I'm thinking", "Im thinking"}, "expected: I'm_thinking_of_a_number... got: Im_thinking"},
	{"Crash", []string{"console.next()", `"" + console.nextInt()`}, "InputMismatchException"},
}

func TestCheckFindsBeginnersMistakesInJava(t *testing.T) {
	t.Parallel()
	java, javac, dir := servertest.Need(t, "java"), servertest.Need(t, "javac"), t.TempDir()
	correct, err := os.ReadFile("testdata/check/Guess.java")
	servertest.Must(t, err)
	compile := exec.Command(javac, "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-XDstringConcat=inline")
	for _, mistake := range javaMistakes {
		path := filepath.Join(dir, mistake.class+".java")
		source := strings.NewReplacer(append(mistake.edits, "class Guess", "class "+mistake.class)...).Replace(string(correct))
		servertest.Must(t, os.WriteFile(path, []byte(source), 0o600))
		compile.Args = append(compile.Args, path)
	}
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for _, mistake := range javaMistakes {
		t.Run(mistake.class, func(t *testing.T) {
			t.Parallel()
			report := checkProgram(t.Context(), []string{java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", dir, mistake.class}, patientTimes)
			servertest.Contains(t, strings.Join(strings.Fields(report.String()), " "), mistake.report)
			if report.OK != (mistake.edits == nil) || (report.OK && report.Games < 1010) {
				t.Errorf("got:\n%s", report)
			}
		})
	}
}

func TestCheckGivesAVerdictOnProgramsThatDoNotEnd(t *testing.T) {
	t.Parallel()
	sh := servertest.Need(t, "sh")
	hasty := checkTimes{start: 100 * time.Millisecond}
	for script, want := range map[string]struct {
		times  checkTimes
		report string
	}{
		`sleep 60`:                             {hasty, "flush"},
		`while :; do echo oops >&2; done`:      {hasty, "hangs"},
		`while :; do printf 'and on '; done`:   {patientTimes, "without end"},
		`while :; do printf '\033[2J\n'; done`: {patientTimes, `got:      \x1b[2J`},
	} {
		report := checkProgram(t.Context(), []string{sh, "-c", script}, want.times)
		servertest.Contains(t, report.String(), want.report)
		if report.Status() != 1 || strings.Count(report.String(), "\n") > 30 {
			t.Errorf("%s: status %d, and the report:\n%s", script, report.Status(), report)
		}
	}
}

func TestCheckExitStatusAndJSON(t *testing.T) {
	t.Parallel()
	guess, sh := servertest.Binary(t), servertest.Need(t, "sh")
	for _, test := range []struct {
		command []string
		status  int
		output  string
	}{
		{[]string{guess, "play", "classic"}, 0, `"ok":true`},
		{[]string{sh, "-c", `sleep 60 & "$0" play classic`, guess}, 0, `"ok":true`},
		{[]string{guess, "play", "classic", "--max", "99"}, 1, `"line":2,"expected":"I will think of a number between 1 and 100","got":"I will think of a number between 1 and 99"`},
		{[]string{filepath.Join(t.TempDir(), "missing")}, 2, "could not be started"},
		{[]string{sh, "-c", `printf 'no \033[1mclass\n' >&2`}, 2, `"stderr":["no \\x1b[1mclass"]`},
	} {
		cmd := exec.Command(guess, append([]string{"check", "--json", "--"}, test.command...)...)
		output, _ := cmd.Output()
		servertest.Contains(t, string(output), test.output)
		if report := servertest.Decode[check.Report](t, string(output)); cmd.ProcessState.ExitCode() != test.status || report.OK != (test.status == 0) {
			t.Errorf("%v: %v: %s", test.command, cmd.ProcessState, output)
		}
	}
}

func TestCheckNeedsNoDashesBeforeAProgramWithFlags(t *testing.T) {
	t.Parallel()
	runGuess(t, "", 1, "between_1_and_99", "check", servertest.Binary(t), "play", "classic", "--max", "99")
}

func TestCheckLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	servertest.Need(t, "setsid")
	for name, last := range map[string]string{"verdict": "echo wrong", "interrupt": "kill -INT $PPID"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := `sleep 60 2>&- & echo $! > pids
				echo $(setsid sh -c 'sleep 60 >&- 2>&- & echo $!') $$ >> pids; ` + last + `; wait`
			cmd := exec.Command(servertest.Binary(t), "check", "--", "sh", "-c", script)
			cmd.Dir = t.TempDir()
			output, _ := cmd.Output()
			pids, err := os.ReadFile(filepath.Join(cmd.Dir, "pids"))
			if err != nil || len(strings.Fields(string(pids))) != 3 || cmd.ProcessState.ExitCode() < 1 {
				t.Fatalf("pids %q (%v), %v: %s", pids, err, cmd.ProcessState, output)
			}
			for pid := range strings.FieldsSeq(string(pids)) {
				if _, err := os.Stat("/proc/" + pid); err == nil {
					t.Errorf("process %s is still there", pid)
				}
			}
		})
	}
}
