package faults

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/hotledger/hotledger/internal/testbed"
)

// A callKind is a sort of call to a store. Faults aim at kinds, so that rare
// calls meet them as well as common ones.
type callKind string

const (
	decidingCall callKind = "a script that decides"
	resetCall    callKind = "a reset"
	otherScript  callKind = "another script"
	commitCall   callKind = "a commit"
	fenceCall    callKind = "a fence"
	otherQuery   callKind = "another query"
)

// A mishap is what befalls one call.
type mishap struct {
	name string
	// dropped keeps the call from the store. Otherwise it arrives after early, and its reply after late.
	dropped     bool
	early, late time.Duration
	// fails gives the caller an error in place of the reply. pick chooses among those that fit.
	fails bool
	pick  int
	// abandons breaks the caller's connection before the call goes on, and cuts does so afterwards.
	abandons, cuts bool
}

// seam passes whole calls between an instance and a store, one at a time on each
// connection, and so can say to the byte whether a fault came before the effect or after it.
type seam struct {
	net.Listener
	// struck is told of each mishap that has met a call.
	struck func(mishap, callKind)

	mu    sync.Mutex
	armed map[callKind]mishap
	dead  bool
}

// A protocol follows one connection.
type protocol interface {
	// call reads the next call. It has no kind if no fault may meet it.
	call(from *bufio.Reader) ([]byte, callKind, error)
	reply(from *bufio.Reader) ([]byte, error)
	failure(m mishap) []byte
}

func newSeam(t testing.TB, store string, speak func() protocol, struck func(mishap, callKind)) *seam {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	s := &seam{Listener: listener, struck: struck, armed: map[callKind]mishap{}}
	t.Cleanup(s.sever)
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(caller, store, speak())
		}
	}()
	return s
}

// arm sets a mishap for the next call of a kind.
func (s *seam) arm(kind callKind, m mishap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.armed[kind] = m
}

func (s *seam) disarm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.armed)
}

// sever lets no further call through. Those on their way still arrive.
func (s *seam) sever() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dead = true
	_ = s.Close()
}

func (s *seam) take(kind callKind) (m mishap, dead bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m, armed := s.armed[kind]
	if armed && !s.dead {
		delete(s.armed, kind)
		s.struck(m, kind)
	}
	return m, s.dead
}

func (s *seam) serve(caller net.Conn, address string, p protocol) {
	defer caller.Close()
	store, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer store.Close()
	calls, replies := bufio.NewReader(caller), bufio.NewReader(store)
	for {
		call, kind, err := p.call(calls)
		if err != nil {
			return
		}
		m, dead := s.take(kind)
		if dead {
			return
		}
		if m.abandons {
			_ = caller.Close()
		}
		var reply []byte
		if !m.dropped {
			time.Sleep(m.early)
			_, err = store.Write(call)
			if err == nil {
				reply, err = p.reply(replies)
			}
			time.Sleep(m.late)
		}
		if m.fails {
			reply = p.failure(m)
		}
		if m.cuts {
			return
		}
		_, unsent := caller.Write(reply)
		if err != nil || unsent != nil {
			return
		}
	}
}

type redisProtocol struct{}

func speakRedis() protocol { return redisProtocol{} }

func (redisProtocol) call(from *bufio.Reader) ([]byte, callKind, error) {
	call, err := appendValue(nil, from)
	has := func(text string) bool { return bytes.Contains(call, []byte(text)) }
	switch {
	case !has("\r\nevalsha\r\n"):
		return call, "", err
	case has(`"nonce":`):
		return call, decidingCall, err
	case has(`"discard":`):
		return call, resetCall, err
	default:
		return call, otherScript, err
	}
}

func (redisProtocol) reply(from *bufio.Reader) ([]byte, error) { return appendValue(nil, from) }

func (redisProtocol) failure(m mishap) []byte {
	if !m.dropped {
		return []byte("-ERR the upstream connection was lost\r\n")
	}
	words := []string{"LOADING", "OOM", "READONLY", "BUSY", "NOREPLICAS", "TRYAGAIN", "NOSCRIPT"}
	return []byte("-" + words[m.pick%len(words)] + " not now\r\n")
}

// appendValue reads one value of RESP.
func appendValue(value []byte, from *bufio.Reader) ([]byte, error) {
	line, err := from.ReadBytes('\n')
	if err != nil {
		return value, err
	}
	value = append(value, line...)
	n, _ := strconv.Atoi(string(line[1 : len(line)-2]))
	switch line[0] {
	case '$', '=':
		if n >= 0 {
			return appendBytes(value, from, n+2)
		}
	case '%':
		n *= 2
		fallthrough
	case '*', '~':
		for ; n > 0 && err == nil; n-- {
			value, err = appendValue(value, from)
		}
	}
	return value, err
}

func appendBytes(to []byte, from io.Reader, n int) ([]byte, error) {
	to = append(to, make([]byte, n)...)
	read, err := io.ReadFull(from, to[len(to)-n:])
	return to[:len(to)-n+read], err
}

type postgresProtocol struct {
	// kinds has the kind of each prepared statement.
	kinds map[string]callKind
	// status is the transaction's, and zero before the first reply.
	status byte
	// fencing says that the open transaction is a fence.
	fencing bool
}

func speakPostgres() protocol { return &postgresProtocol{kinds: map[string]callKind{}} }

// appendMessage reads a length and a body, and returns the body too.
func appendMessage(to []byte, from io.Reader, header int) (all, body []byte, err error) {
	to, err = appendBytes(to, from, header)
	if err != nil {
		return to, nil, err
	}
	start := len(to)
	to, err = appendBytes(to, from, int(binary.BigEndian.Uint32(to[start-4:]))-4)
	return to, to[start:], err
}

func (p *postgresProtocol) call(from *bufio.Reader) (call []byte, kind callKind, err error) {
	if p.status == 0 {
		call, _, err = appendMessage(nil, from, 4) // the start-up message has no type byte
		return call, "", err
	}
	for {
		start := len(call)
		var body []byte
		call, body, err = appendMessage(call, from, 5)
		if err != nil {
			return nil, "", err
		}
		fields := bytes.SplitN(body, []byte{0}, 3)
		switch call[start] {
		case 'P':
			p.kinds[string(fields[0])] = kindOfStatement(fields[1])
		case 'B':
			if kind == "" || kind == otherQuery {
				kind = p.kinds[string(fields[1])]
			}
		case 'S', 'Q', 'X':
			return call, p.aim(kind, body), nil
		}
	}
}

// aim spares the statements inside a transaction, where a made-up error would
// leave the server in another state than a real one. A fence is met at its COMMIT.
func (p *postgresProtocol) aim(kind callKind, body []byte) callKind {
	switch {
	case p.status == 'I':
		p.fencing = false
		return kind
	case p.fencing && bytes.HasPrefix(body, []byte("commit")):
		return fenceCall
	default:
		p.fencing = p.fencing || kind == fenceCall
		return ""
	}
}

func kindOfStatement(sql []byte) callKind {
	switch {
	case bytes.Contains(sql, []byte("UPDATE partition_cursors SET sequence")):
		return commitCall
	case bytes.Contains(sql, []byte(`UPDATE "partition_cursors" SET "fenced"`)):
		return fenceCall
	default:
		return otherQuery
	}
}

func (p *postgresProtocol) reply(from *bufio.Reader) (reply []byte, err error) {
	for {
		start := len(reply)
		var body []byte
		reply, body, err = appendMessage(reply, from, 5)
		if err != nil {
			return reply, err
		}
		if reply[start] == 'Z' {
			p.status = body[0]
			return reply, nil
		}
	}
}

func (p *postgresProtocol) failure(m mishap) []byte {
	// Out of memory, a full disk, a time-out, a deadlock and an I/O error.
	codes := []string{"53200", "53100", "57014", "40P01", "58030"}
	if !m.dropped {
		codes = []string{"40003"} // statement_completion_unknown
	}
	// Messages this short always encode.
	reply, _ := (&pgproto3.ErrorResponse{Severity: "ERROR", Code: codes[m.pick%len(codes)], Message: "not now"}).Encode(
		nil,
	)
	// Inside a transaction the status makes the caller drop the connection, which rolls it back.
	reply, _ = (&pgproto3.ReadyForQuery{TxStatus: p.status}).Encode(reply)
	return reply
}
