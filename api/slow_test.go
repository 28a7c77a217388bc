package api

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestStalledUploadsKeepNoOtherWriterWaiting(t *testing.T) {
	for name, stalled := range map[string]struct{ count, announced, sent int }{
		"chunked":            {2, -1, 10},
		"announced as large": {50, ledger.MaxBatchBytes, 10},
		"large":              {8, -1, 5 << 20},
		"more than may run":  {maxWrites + 1, 100, 10},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := New(newFake(), patient)
				rest, giveUp := io.Pipe()
				var uploads sync.WaitGroup
				for range stalled.count {
					r := request("POST /v1/batch", "")
					r.ContentLength, r.Body = int64(stalled.announced), io.NopCloser(io.MultiReader(strings.NewReader(strings.Repeat(" ", stalled.sent)), rest))
					uploads.Go(func() { server.ServeHTTP(httptest.NewRecorder(), r) })
				}
				synctest.Wait()
				started := time.Now()
				wantStatus(t, do(server, "POST /v1/batch", debits(1000, false)), http.StatusOK)
				wantStatus(t, do(server, "POST /v1/accounts/a/debits", `{"amount":1}`, keyHeader, "k"), http.StatusCreated)
				if waited := time.Since(started); waited > 0 {
					t.Errorf("they waited %v", waited)
				}
				giveUp.Close()
				uploads.Wait()
				if l := server.writes; !l.arriving[0].TryAcquire(arrivingMemory) || !l.arriving[1].TryAcquire(arrivingMemory) || !l.requests.TryAcquire(maxWrites) {
					t.Error("something is still set aside")
				}
			})
		})
	}
}

func TestABodyIsTheSameHoweverItArrives(t *testing.T) {
	server := New(newFake(), patient)
	for _, size := range []int{2047, 2048, 2049, 8192, 200_000} {
		body := strings.Repeat(" ", size-len(debits(3, false))) + debits(3, false)
		for _, announced := range []int64{-1, int64(size)} {
			w, r := httptest.NewRecorder(), request("POST /v1/batch", "")
			r.ContentLength, r.Body = announced, io.NopCloser(iotest.HalfReader(strings.NewReader(body)))
			server.ServeHTTP(w, r)
			if got := decode[results](t, w.Body); len(got.Results) != 3 {
				t.Errorf("%d bytes, announced as %d: got %d", size, announced, w.Code)
			}
		}
	}
}

func wantClosed(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the connection is still open")
	}
}

func TestAtTheLimitAnUnfinishedHeadGivesWay(t *testing.T) {
	config := patient
	config.MaxConnections = 2
	server := New(newFake(), config)
	l := listen(t, server, time.Hour)
	stream := l.open(t, "GET /v1/stream?account=a", 0, "")
	testbed.Eventually(t, "the stream to open", func() bool { return server.streams.count() == 1 })
	unfinished := l.open(t, "", 0, "")
	fmt.Fprint(unfinished, "GET /healthz HTTP/1.1\r\nHost: localh")

	wantReply(t, l.open(t, "GET /healthz", 0, ""), http.StatusOK, "ok")
	// Its own time limit has not passed, so only the new connection can have closed it.
	_ = unfinished.SetDeadline(time.Now().Add(headerTimeout / 2))
	wantClosed(t, unfinished)
	if server.streams.count() != 1 {
		t.Error("the stream was closed")
	}
	stream.Close()
}

func TestAtTheLimitBusyCallersTakeTurns(t *testing.T) {
	config := patient
	config.MaxConnections = 1
	l := listen(t, New(newFake(), config), time.Hour)
	busy, waiting := l.open(t, "", 0, ""), l.open(t, "GET /healthz", 0, "")
	testbed.Eventually(t, "a reply that closes the busy connection", func() bool {
		fmt.Fprint(busy, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		reply := make([]byte, 1024)
		n, err := busy.Read(reply)
		if err != nil {
			t.Fatalf("the busy connection was cut: %v", err)
		}
		return strings.Contains(string(reply[:n]), "Connection: close")
	})
	wantReply(t, waiting, http.StatusOK, "ok")
}

func TestOnlyAFewLongHeadsMayBeUnfinished(t *testing.T) {
	l := listen(t, New(newFake(), patient), time.Hour)
	closed := make(chan net.Conn, maxLongHeads+1)
	for range maxLongHeads + 1 {
		conn := l.open(t, "", 0, "")
		fmt.Fprintf(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\nPadding: %s", strings.Repeat("x", 2*ordinaryHead))
		go func() {
			_, _ = io.ReadAll(conn)
			closed <- conn
		}()
	}
	select {
	case <-closed:
	case <-time.After(headerTimeout * 9 / 10):
		t.Fatal("none gave way before the time limit of a head")
	}
	wantReply(t, l.open(t, "GET /healthz?"+strings.Repeat("x", 2*ordinaryHead), 0, ""), http.StatusOK, "ok")
}
