//go:build !linux

package gate

import (
	"syscall"
	"time"
)

// setAckTimeout leaves the system's own limit on retransmission.
func setAckTimeout(syscall.RawConn, time.Duration) error { return nil }
