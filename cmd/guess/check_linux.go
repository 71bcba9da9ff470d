package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptStrays makes this process the parent of any descendant that has left the
// program's process group and lost its own parent. Kill ends all its children.
func adoptStrays() (kill func()) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return func() {
		for killChildren() { // each one that dies hands its own children over
		}
	}
}

func killChildren() (killed bool) {
	ours := fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())
	paths, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range paths {
		status, _ := os.ReadFile(path)
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if bytes.Contains(status, ours) && unix.Kill(pid, unix.SIGKILL) == nil {
			_, _ = unix.Wait4(pid, nil, 0, nil)
			killed = true
		}
	}
	return killed
}
