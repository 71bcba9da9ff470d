package gate

import (
	"errors"
	"net"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestHeartbeatsDoNotHideAPeerWhosePacketsAreDropped(t *testing.T) {
	t.Parallel()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := listen("127.0.0.1:0", 300*time.Millisecond)
	must(err)
	defer listener.Close()
	client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	must(err)
	defer client.Close()
	server, err := listener.Accept()
	must(err)
	defer server.Close()

	socket, err := client.SyscallConn()
	must(err)
	dropAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET}}
	must(socket.Control(func(fd uintptr) {
		err = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &dropAll)
	}))
	must(err)

	_, err = server.Write([]byte("heartbeat"))
	must(err)
	must(server.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := server.Read(make([]byte, 1)); !errors.Is(err, syscall.ETIMEDOUT) {
		t.Errorf("reading ended with %v", err)
	}
}

func TestTheTimeoutsKeepTheManualsPromises(t *testing.T) {
	if defaultKeepalive >= time.Minute || defaultKeepalive+ackTimeout >= 2*time.Minute {
		t.Errorf("a keepalive every %v, and %v for its acknowledgement", defaultKeepalive, ackTimeout)
	}
}
