package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"guess.example.org/guess/server/servertest"
)

func TestMain(m *testing.M) { servertest.Main(m) }

// TestScripts runs the transcripts in testdata/script against the real binary.
func TestScripts(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	t.Cleanup(func() { taken.Close() })
	binary := servertest.Binary(t)
	v1, err := filepath.Abs("testdata/v1/guess.db")
	servertest.Must(t, err)
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.Dir(binary))
		env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
		env.Setenv("V1", v1)
		env.Setenv("TAKEN", taken.Addr().String())
		return nil
	}})
}

func TestPlayGivesTheClassicLog(t *testing.T) {
	play := func() *exec.Cmd {
		return exec.Command(servertest.Binary(t), strings.Fields("play "+servertest.ClassicCommand)...)
	}
	piped := play()
	piped.Stdin = strings.NewReader(servertest.ClassicInput())
	if output, err := piped.CombinedOutput(); err != nil || string(output) != servertest.ClassicOutput() {
		t.Errorf("over a pipe: got %q, %v", output, err)
	}

	onTerminal := play()
	terminal, err := pty.Start(onTerminal)
	servertest.Must(t, err)
	c := servertest.NewClient(t, terminal, terminal, terminal.Close)
	c.Expect(`Your guess\? `)
	c.Type(servertest.ClassicInput())
	c.ExpectEnd()
	if err := onTerminal.Wait(); err != nil || c.Output() != servertest.CRLF(servertest.ClassicLog) {
		t.Errorf("on a terminal: got %q, %v", c.Output(), err)
	}
}

func TestPlayTakesSIGINTAsCtrlC(t *testing.T) {
	play := exec.Command(servertest.Binary(t), "play", "classic", "--secrets", "5")
	in, err := play.StdinPipe()
	servertest.Must(t, err)
	out, err := play.StdoutPipe()
	servertest.Must(t, err)
	servertest.Must(t, play.Start())
	c := servertest.NewClient(t, in, out, in.Close)
	c.Send("5")
	c.Expect(`again\? `)
	servertest.Must(t, play.Process.Signal(os.Interrupt))
	servertest.Contains(t, c.ExpectEnd(), "total games   = 1")
	servertest.Must(t, play.Wait())
}

func TestServeSaysHowToConnectAndKeepsItsKey(t *testing.T) {
	data := filepath.Join(t.TempDir(), "a new folder?#%")
	var fingerprints [2]string
	for i := range fingerprints {
		process := servertest.Spawn(t, data)
		process.Stop()
		_, ssh, _ := net.SplitHostPort(process.SSH)
		_, telnet, _ := net.SplitHostPort(process.Telnet)
		_, web, _ := net.SplitHostPort(process.Web)
		banner := process.Stdout.String()
		servertest.Contains(t, banner, "ssh -p "+ssh+" localhost\n", "telnet localhost "+telnet+"\n", "http://localhost:"+web+"\n", "SHA256:", "--public")
		fingerprints[i] = regexp.MustCompile(`SHA256:\S+`).FindString(banner)
		if !process.ProcessState.Success() {
			t.Errorf("it ended with %v", process.ProcessState)
		}
	}
	if info, err := os.Stat(filepath.Join(data, "guess.db")); err != nil || info.Size() == 0 || fingerprints[0] != fingerprints[1] {
		t.Errorf("the database is %v (%v), and the keys are %q", info, err, fingerprints)
	}
}
