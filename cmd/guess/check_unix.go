//go:build unix

package main

import (
	"os/exec"
	"syscall"
)

// isolate gives a program a session of its own: it cannot write to our
// terminal, and cancelling it kills its children too.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
