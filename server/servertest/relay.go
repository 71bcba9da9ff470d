package servertest

import (
	"bytes"
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// A Relay stands between nodes and PostgreSQL, or browsers and a node, and fails as a network does.
type Relay struct {
	// Address is the relay's own, and URL leads to the database through it.
	Address, URL string

	target atomic.Pointer[string] // nil while the database cannot be reached
	lose   atomic.Pointer[loss]
	frozen sync.RWMutex

	mu    sync.Mutex
	conns []net.Conn
}

type loss struct {
	after, answer []byte
	andEnd        bool
}

// StartRelay relays to the server of a database.
func StartRelay(t testing.TB, db string) *Relay {
	t.Helper()
	address, err := url.Parse(db)
	Must(t, err)
	r := RelayTo(t, address.Host)
	address.Host = r.Address
	r.URL = address.String()
	return r
}

// RelayTo relays to a TCP address.
func RelayTo(t testing.TB, target string) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	r := &Relay{Address: listener.Addr().String()}
	r.target.Store(&target)
	t.Cleanup(func() {
		listener.Close()
		r.Disconnect()
	})
	go func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			go r.serve(node)
		}
	}()
	return r
}

// LoseCommitAnswer hangs up instead of passing on the answer to a COMMIT: the
// first one on a connection that has sent the database a text. With andEnd, the
// database cannot be reached from then on.
func (r *Relay) LoseCommitAnswer(after string, andEnd bool) {
	r.lose.Store(&loss{[]byte(after), []byte("COMMIT\x00"), andEnd})
}

// LoseAnswer hangs up instead of passing on the answer to the next request that holds a text.
func (r *Relay) LoseAnswer(after string) { r.lose.Store(&loss{after: []byte(after)}) }

// Lost reports whether the answer that is to be lost has been.
func (r *Relay) Lost() bool { return r.lose.Load() == nil }

// Freeze holds back the answers until thaw is called.
func (r *Relay) Freeze() (thaw func()) {
	r.frozen.Lock()
	return sync.OnceFunc(r.frozen.Unlock)
}

// Disconnect ends the connections that are open.
func (r *Relay) Disconnect() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.conns = nil
}

// SwitchTo ends the open connections, and leads new ones to the server of a database.
func (r *Relay) SwitchTo(t testing.TB, db string) {
	t.Helper()
	address, err := url.Parse(db)
	Must(t, err)
	r.target.Store(&address.Host)
	r.Disconnect()
}

func (r *Relay) serve(node net.Conn) {
	defer node.Close()
	target := r.target.Load()
	if target == nil {
		return
	}
	database, err := net.Dial("tcp", *target)
	if err != nil {
		return
	}
	r.mu.Lock()
	r.conns = append(r.conns, node, database)
	r.mu.Unlock()

	var due atomic.Pointer[loss]
	go pass(database, node, func(request []byte) bool {
		if l := r.lose.Load(); l != nil && bytes.Contains(request, l.after) {
			due.Store(l)
		}
		return r.target.Load() == target // Disconnect takes a moment to reach every connection
	})
	pass(node, database, func(reply []byte) bool {
		r.frozen.RLock()
		defer r.frozen.RUnlock()
		l := due.Load()
		if l == nil || !bytes.Contains(reply, l.answer) || !r.lose.CompareAndSwap(l, nil) {
			return true
		}
		if l.andEnd {
			r.target.Store(nil)
			r.Disconnect()
		}
		return false
	})
}

func pass(to, from net.Conn, allow func([]byte) bool) {
	defer to.Close()
	defer from.Close()
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil || !allow(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// Replica starts a copy of the server as it is now, which learns of nothing
// later, and returns the URL of a database's copy on it.
func (p *Postgres) Replica(t testing.TB, db string) string {
	t.Helper()
	port, err := FreePort()
	Must(t, err)
	replica := &Postgres{programs: p.programs, dir: filepath.Join(os.TempDir(), "guess-postgres-"+rand.Text()), port: port}
	t.Cleanup(replica.Remove)
	Must(t, replica.run("pg_basebackup", "--host=127.0.0.1", "--port="+strconv.Itoa(p.port), "--username=guess", "--checkpoint=fast", "--no-sync", "--no-manifest"))
	Must(t, replica.Start())
	address, err := url.Parse(db)
	Must(t, err)
	address.Host = net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	return address.String()
}
