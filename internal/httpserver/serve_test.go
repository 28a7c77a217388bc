package httpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// server is Serve on a free port. It reads the body of /upload, keeps /stream
// open, and answers any other request without reading its body.
type server struct {
	t       *testing.T
	address string
	stop    context.CancelFunc
	stopped chan error
	// reached gets a value whenever a request for /upload or /stream reaches the handler.
	reached chan struct{}
}

func serve(t *testing.T, config Config) *server {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	s := &server{t, socket.Addr().String(), stop, make(chan error, 1), make(chan struct{}, 1)}
	limits := NewLimits(time.Hour, config.MaxConnections)
	handler := func(w http.ResponseWriter, r *http.Request) {
		var e Exchange
		ctx := e.Begin(limits, w, r)
		defer e.End()
		switch r.URL.Path {
		case "/upload":
			s.reached <- struct{}{}
			_, _ = e.ReadBody(ctx, 1000, sameSize)
		case "/stream":
			s.reached <- struct{}{}
			<-r.Context().Done()
		}
		e.Send(http.StatusOK, nil)
	}
	go func() { s.stopped <- Serve(ctx, socket, http.HandlerFunc(handler), config) }()
	return s
}

const (
	plainRequest  = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
	streamRequest = "GET /stream HTTP/1.1\r\nHost: localhost\r\n\r\n"
)

// send opens a connection, and writes the text to it.
func (s *server) send(text string) net.Conn {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.address)
	testbed.Must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	testbed.Must(s.t, conn.SetDeadline(time.Now().Add(testbed.Patience)))
	_, err = io.WriteString(conn, text)
	testbed.Must(s.t, err)
	return conn
}

// wantOK reads a reply, and reports whether it closes the connection.
func wantOK(t *testing.T, conn net.Conn) (closes bool) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	testbed.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("got %s", response.Status)
	}
	return response.Close
}

// isClosed reports whether the server closes the connection within a time.
func isClosed(conn net.Conn, within time.Duration) bool {
	_ = conn.SetDeadline(time.Now().Add(within))
	_, err := io.ReadAll(conn)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}

func TestAtTheLimitAStalledConnectionGivesWay(t *testing.T) {
	for name, text := range map[string]string{
		"in its headers":       "GET / HTTP/1.1\r\nHost: localh",
		"in its body":          "POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1",
		"in a body not needed": "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, Config{MaxConnections: 2})
			stream := s.send(streamRequest)
			<-s.reached
			stalled := s.send(text)

			wantOK(t, s.send(plainRequest))
			// Its own time limit has not passed, so only the new connection can have closed it.
			if !isClosed(stalled, headerTimeout/2) {
				t.Error("the stalled connection is still open")
			}
			if isClosed(stream, 10*time.Millisecond) {
				t.Error("the stream was closed")
			}
		})
	}
}

func TestAtTheLimitBusyCallersTakeTurns(t *testing.T) {
	s := serve(t, Config{MaxConnections: 1})
	busy := s.send("")
	waiting := s.send(plainRequest)
	testbed.Eventually(t, "a reply that closes the busy connection", func() bool {
		_, err := io.WriteString(busy, plainRequest)
		testbed.Must(t, err)
		return wantOK(t, busy)
	})
	wantOK(t, waiting)
}

func TestOnlyAFewLongHeadersMayBeUnfinished(t *testing.T) {
	s := serve(t, Config{})
	unfinished := "GET / HTTP/1.1\r\nHost: localhost\r\nPadding: " + strings.Repeat("x", 2*ordinaryHeaders)
	closed := make(chan struct{}, maxLongHeaders+1)
	for range maxLongHeaders + 1 {
		conn := s.send(unfinished)
		go func() {
			_, _ = io.ReadAll(conn)
			closed <- struct{}{}
		}()
	}
	select {
	case <-closed:
	case <-time.After(headerTimeout * 9 / 10):
		t.Fatal("none gave way before the time limit on headers")
	}
	wantOK(t, s.send(unfinished+"\r\n\r\n"))
}

func TestShutdownGivesUpAfterItsGrace(t *testing.T) {
	s := serve(t, Config{Grace: time.Millisecond})
	s.send(streamRequest)
	<-s.reached
	s.stop()
	if err := <-s.stopped; err == nil || !strings.Contains(err.Error(), "still running after 1ms") {
		t.Errorf("got %v", err)
	}
}
