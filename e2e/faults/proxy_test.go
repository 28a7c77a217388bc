package faults

import (
	"bytes"
	"encoding/binary"
	"net"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
)

// proxy stands between an instance and a store. Unlike a generic fault proxy it
// reads the requests, so that a fault can hit one script call or one commit.
type proxy struct {
	addr     string
	postgres bool

	mu       sync.Mutex
	target   string
	refusing bool
	links    map[*link]bool
	trap     *trap
	// hearing is locked while replies are held back.
	hearing sync.RWMutex
	// latency is added to each piece either way, and perByte to each byte of it.
	latency, perByte atomic.Int64
}

// request is some bytes on their way to the store.
type request struct {
	bytes []byte
	// commits says that they execute the statement that moves the cursor.
	commits bool
}

func commit(r request) bool { return r.commits }
func script(r request) bool { return bytes.Contains(bytes.ToLower(r.bytes), []byte("\r\neval")) }
func naming(key string) func(request) bool {
	return func(r request) bool { return bytes.Contains(r.bytes, []byte(key)) }
}

// trap catches requests until it is released.
type trap struct {
	catches func(request) bool
	// swallows lets the first request through and drops its reply. Otherwise
	// every request that is caught waits.
	swallows         bool
	sprung, released chan struct{}
	spring           func()
	release          func()
}

func (t *trap) await(tb testing.TB, what string) {
	tb.Helper()
	testbed.Eventually(tb, what, func() bool { return isClosed(t.sprung) })
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

type link struct {
	client, store net.Conn
	deafenedBy    *trap
}

func newProxy(t testing.TB, target string, postgres bool) *proxy {
	t.Helper()
	p := &proxy{addr: testbed.FreeAddr(t), postgres: postgres, target: target, links: map[*link]bool{}}
	listener, err := net.Listen("tcp", p.addr)
	testbed.Must(t, err)
	t.Cleanup(func() {
		_ = listener.Close()
		p.refuse(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p
}

// delay holds back the requests that match, and delivers them on release even
// if their sender has given up by then.
func (p *proxy) delay(catches func(request) bool) *trap { return p.set(catches, false) }

// swallow delivers the next request that matches and drops its reply. The
// connection is silent until release, which breaks it.
func (p *proxy) swallow(catches func(request) bool) *trap { return p.set(catches, true) }

func (p *proxy) set(catches func(request) bool, swallows bool) *trap {
	t := &trap{catches: catches, swallows: swallows, sprung: make(chan struct{}), released: make(chan struct{})}
	t.spring = sync.OnceFunc(func() { close(t.sprung) })
	t.release = sync.OnceFunc(func() { close(t.released) })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = t
	return t
}

// deafen holds back all that the store says, asked or not.
func (p *proxy) deafen() (release func()) {
	p.hearing.Lock()
	return p.hearing.Unlock
}

// slow makes the link a distant or a narrow one. Zeros mend it.
func (p *proxy) slow(latency, perByte time.Duration) {
	p.latency.Store(int64(latency))
	p.perByte.Store(int64(perByte))
}

func (p *proxy) carry(bytes int) {
	time.Sleep(time.Duration(p.latency.Load() + p.perByte.Load()*int64(bytes)))
}

// refuse breaks every connection and, while on, each new one.
func (p *proxy) refuse(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refusing = on
	p.breakLinks()
}

// redirect breaks every connection and sends new ones elsewhere.
func (p *proxy) redirect(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
	p.breakLinks()
}

func (p *proxy) breakLinks() {
	for l := range p.links {
		_ = l.client.Close()
		_ = l.store.Close()
	}
}

func (p *proxy) connect(client net.Conn) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refusing {
		return nil
	}
	store, err := net.Dial("tcp", p.target)
	if err != nil {
		return nil
	}
	l := &link{client: client, store: store}
	p.links[l] = true
	return l
}

func (p *proxy) serve(client net.Conn) {
	defer client.Close()
	l := p.connect(client)
	if l == nil {
		return
	}
	go p.forwardRequests(l)
	p.forwardReplies(l)
	_ = l.store.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}

func (p *proxy) forwardRequests(l *link) {
	// Half a close lets the store act on what it has been sent.
	defer func() { _ = l.store.(*net.TCPConn).CloseWrite() }()
	buffer, wire := make([]byte, 64<<10), postgresWire{commits: map[string]bool{}}
	for {
		n, err := l.client.Read(buffer)
		if err != nil {
			return
		}
		sent := request{bytes: buffer[:n], commits: p.postgres && wire.executesCommit(buffer[:n])}
		delay := p.check(l, sent)
		if delay != nil {
			delay.spring()
			<-delay.released
		}
		p.carry(n)
		if _, err := l.store.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// check returns the trap that the request must wait for, if any.
func (p *proxy) check(l *link, r request) *trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.trap
	if t == nil || isClosed(t.released) || !t.catches(r) {
		return nil
	}
	if t.swallows {
		l.deafenedBy, p.trap = t, nil
		return nil
	}
	return t
}

func (p *proxy) forwardReplies(l *link) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := l.store.Read(buffer)
		p.mu.Lock()
		t := l.deafenedBy
		p.mu.Unlock()
		if t != nil {
			t.spring()
			<-t.released
			return
		}
		p.carry(n)
		p.hearing.RLock()
		_, werr := l.client.Write(buffer[:n])
		p.hearing.RUnlock()
		if err != nil || werr != nil {
			return
		}
	}
}

// movesCursor finds the statement of any format.
var movesCursor = regexp.MustCompile(`UPDATE (cursors|partitions|partition_cursors) SET sequence`)

// postgresWire follows what a client sends. A statement's text crosses once, in
// its Parse message; each Bind then gives only its name.
type postgresWire struct {
	pending []byte
	started bool
	commits map[string]bool
}

func (w *postgresWire) executesCommit(more []byte) (found bool) {
	w.pending = append(w.pending, more...)
	for {
		header := 5
		if !w.started {
			header = 4 // the start-up message has no type byte
		}
		if len(w.pending) < header {
			return found
		}
		end := header - 4 + int(binary.BigEndian.Uint32(w.pending[header-4:]))
		if len(w.pending) < end {
			return found
		}
		fields := bytes.SplitN(w.pending[header:end], []byte{0}, 3)
		switch w.pending[0] {
		case 'P':
			w.commits[string(fields[0])] = movesCursor.Match(fields[1])
		case 'B':
			found = found || w.commits[string(fields[1])]
		}
		w.pending = w.pending[end:]
		w.started = true
	}
}
