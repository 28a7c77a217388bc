package api

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// listening is Serve on a free port.
type listening struct {
	addr    string
	stop    context.CancelFunc
	stopped chan error
	// patience is how long a connection that open makes may be used.
	patience time.Duration
}

func listen(t *testing.T, server *Server) *listening {
	t.Helper()
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	l := &listening{socket.Addr().String(), stop, make(chan error, 1), testbed.Patience}
	go func() { l.stopped <- server.Serve(ctx, socket, time.Hour) }()
	return l
}

// open connects and sends the start of a request, if there is one.
func (l *listening) open(t *testing.T, line string, length int, body string) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", l.addr)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
		err = conn.SetDeadline(time.Now().Add(l.patience))
	}
	if err == nil && line != "" {
		const headers = "Host: localhost\r\nIdempotency-Key: k\r\n"
		_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\n%sContent-Length: %d\r\n\r\n%s", line, headers, length, body)
	}
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func wantReply(t *testing.T, conn net.Conn, status int, text string) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(body), text) {
		t.Fatalf("got %d %.300s (%v), want %d with %q", response.StatusCode, body, err, status, text)
	}
}

func TestAnOversizedBodyIsRefusedWhetherOrNotItIsSent(t *testing.T) {
	l := listen(t, New(newFake(), Config{RequestTimeout: time.Hour}))
	announced := l.open(t, "POST /v1/accounts/a/debits", ledger.MaxBodyBytes+1, "")
	wantReply(t, announced, http.StatusRequestEntityTooLarge, "65536")
	body := strings.Repeat(" ", 2*ledger.MaxBatchBytes)
	wantReply(t, l.open(t, "POST /v1/batch", len(body), body), http.StatusRequestEntityTooLarge, "8388608")
}

func TestASlowBodyTimesOut(t *testing.T) {
	l := listen(t, New(newFake(), Config{RequestTimeout: 50 * time.Millisecond}))
	unfinished := l.open(t, "POST /v1/accounts/a/debits", 12, `{"amount"`)
	wantReply(t, unfinished, http.StatusRequestTimeout, "did not arrive within 50ms")
}

func TestAStreamThatIsNotReadIsClosed(t *testing.T) {
	fake := newFake()
	server := New(fake, Config{RequestTimeout: time.Second})
	conn := listen(t, server).open(t, "GET /v1/stream?account=a", 0, "")
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	// No real account is this large; it fills the sockets' buffers in a few polls.
	large := ledger.Account{ID: "a"}
	large.Currency = strings.Repeat("X", 4<<20)
	testbed.Eventually(t, "the stream to be closed", func() bool {
		large.Version++
		fake.with(func() { fake.accounts["a"] = large })
		return server.streams.count() == 0
	})
}

func TestShutdownFinishesRequestsAndWaitsForNothingElse(t *testing.T) {
	fake, arrived, proceed := newFake(), make(chan struct{}), make(chan struct{})
	fake.decide = func(context.Context, ledger.Operation) ledger.Outcome {
		close(arrived)
		<-proceed
		return ledger.Outcome{}
	}
	server := New(fake, patient)
	l := listen(t, server)
	unused := l.open(t, "", 0, "")
	stream := l.open(t, "GET /v1/stream?account=a", 0, "")
	debit := l.open(t, "POST /v1/accounts/a/debits", 12, `{"amount":1}`)
	<-arrived
	testbed.Eventually(t, "the stream to open", func() bool { return server.streams.count() == 1 })

	l.stop()
	wantReply(t, stream, http.StatusOK, "event: balance")
	if _, err := io.ReadAll(unused); err != nil {
		t.Errorf("the unused connection was not closed: %v", err)
	}
	close(proceed)
	wantReply(t, debit, http.StatusCreated, "")
	if err := <-l.stopped; err != nil {
		t.Error(err)
	}
}

func TestAStreamEndsWithItsCallerAlsoOnAConnectionThatHasWritten(t *testing.T) {
	server := New(newFake(), Config{})
	conn := listen(t, server).open(t, "POST /v1/accounts/a/debits", 0, "")
	wantReply(t, conn, http.StatusBadRequest, "invalid_request")
	if _, err := io.WriteString(conn, "GET /v1/stream?account=a HTTP/1.1\r\nHost: localhost\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "the stream to open", func() bool { return server.streams.count() == 1 })
	// Writes to a half-closed connection succeed, so only a read can notice this.
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "the stream to end", func() bool { return server.streams.count() == 0 })
}
