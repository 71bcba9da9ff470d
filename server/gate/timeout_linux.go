package gate

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// setAckTimeout sets TCP_USER_TIMEOUT, which a listener's connections inherit.
// Linux sends no keepalives while data such as a heartbeat is unacknowledged,
// and would retransmit that for a quarter of an hour.
func setAckTimeout(socket syscall.RawConn, timeout time.Duration) error {
	return socket.Control(func(fd uintptr) {
		// An emulated kernel that lacks the option can still serve.
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(timeout.Milliseconds()))
	})
}
