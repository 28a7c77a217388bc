package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// reader is the other end of a stream. It takes nothing until it is asked to.
type reader struct {
	*httptest.ResponseRecorder
	ctx    context.Context
	events chan string
	ended  chan struct{}
}

func (r *reader) Write(event []byte) (int, error) {
	select {
	case r.events <- string(event):
		return len(event), nil
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// watch opens a stream until the end of a synctest bubble.
func watch(t *testing.T, server *Server, ids ...string) *reader {
	r := &reader{httptest.NewRecorder(), t.Context(), make(chan string), make(chan struct{})}
	go func() {
		defer close(r.ended)
		server.ServeHTTP(r, request("GET /v1/stream?account="+strings.Join(ids, "&account="), "").WithContext(r.ctx))
	}()
	t.Cleanup(func() { time.Sleep(2 * pollInterval) }) // The poller stops at its next tick.
	synctest.Wait()
	return r
}

func (r *reader) next(t *testing.T) ledger.Account {
	t.Helper()
	event := <-r.events
	data, ok := strings.CutPrefix(event, "event: balance\ndata: ")
	if !ok || strings.Index(data, "\n") != len(data)-2 {
		t.Fatalf("got %q", event)
	}
	return decode[ledger.Account](t, strings.NewReader(data))
}

func (f *fakeLedger) setVersion(id string, version int64) {
	f.with(func() { f.accounts[id] = ledger.Account{ID: id, Version: version} })
}

func TestAStreamSendsTheStateThenChangesThenHeartbeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake, started := newFake(), time.Now()
		stream := watch(t, New(fake, patient), "b", "a", "b")
		if first, second := stream.next(t), stream.next(t); first.ID != "b" || second.ID != "a" {
			t.Fatalf("began with %s and %s", first.ID, second.ID)
		}
		fake.setVersion("a", 1)
		fake.setVersion("a", 2)
		if got := stream.next(t); got.ID != "a" || got.Version != 2 || time.Since(started) != pollInterval {
			t.Fatalf("got %+v after %v", got, time.Since(started))
		}
		if got := <-stream.events; got != ": heartbeat\n\n" || time.Since(started) != heartbeatInterval {
			t.Errorf("got %q after %v", got, time.Since(started))
		}
	})
}

func TestASlowReaderSkipsStatesAndHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFake()
		server := New(fake, patient)
		slow, quick := watch(t, server, "a"), watch(t, server, "a")
		quick.next(t)
		const changes = 20
		for version := int64(1); version <= changes; version++ {
			fake.setVersion("a", version)
			if got := quick.next(t).Version; got != version {
				t.Fatalf("the quick reader got version %d, want %d", got, version)
			}
		}
		synctest.Wait()
		if first, second := slow.next(t), slow.next(t); first.Version != 0 || second.Version != changes {
			t.Errorf("the slow reader got versions %d and %d", first.Version, second.Version)
		}
		fake.with(func() {
			if want := 2 + changes; fake.polls != want {
				t.Errorf("two streams cost %d reads, want %d", fake.polls, want)
			}
		})
	})
}

func TestAStreamOutlivesAnOutageAndEndsOnDrain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFake()
		server := New(fake, Config{RequestTimeout: time.Second})
		stream := watch(t, server, "a")
		stream.next(t)
		fake.with(func() { fake.failure = errors.New("down") })
		time.Sleep(3 * time.Second)
		fake.setVersion("a", 9)
		fake.with(func() { fake.failure = nil })
		if got := stream.next(t).Version; got != 9 {
			t.Errorf("got version %d", got)
		}
		server.Drain()
		<-stream.ended
		wantProblem(t, do(server, "GET /v1/stream?account=a", ""), ledger.Unavailable, "shutting down")
	})
}

func TestStreamsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFake()
		ids := make([]string, maxWatched)
		for i := range ids {
			ids[i] = fmt.Sprint("n", i)
			fake.setVersion(ids[i], 1)
		}
		server := New(fake, patient)
		tooMany := do(server, "GET /v1/stream?account="+strings.Join(ids[:101], "&account="), "")
		wantProblem(t, tooMany, ledger.InvalidRequest, "at most 100")
		for i := 0; i < len(ids); i += ledger.MaxStreamAccounts {
			watch(t, server, ids[i:i+ledger.MaxStreamAccounts]...)
		}
		wantProblem(t, do(server, "GET /v1/stream?account=a", ""), ledger.Unavailable, "accounts over all streams")
		for range maxStreams - maxWatched/ledger.MaxStreamAccounts {
			watch(t, server, "n0")
		}
		wantProblem(t, do(server, "GET /v1/stream?account=n0", ""), ledger.Unavailable, "1000 streams")
		wantStatus(t, do(server, "GET /v1/status", ""), http.StatusOK)
	})
}
