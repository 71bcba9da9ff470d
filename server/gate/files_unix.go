//go:build unix

package gate

import (
	"math"
	"syscall"
)

// openFileLimit is the soft limit, which Go has raised to the hard one at start.
func openFileLimit() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // fails only for an unknown resource
	return int(min(limit.Cur, math.MaxInt32))
}
