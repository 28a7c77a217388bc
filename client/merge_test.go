package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// instant stands in for the network and the service. It applies every operation
// of a batch, at almost no cost beside the client's own.
type instant struct {
	// latency is how long each reply takes.
	latency                       time.Duration
	requests, operations, largest atomic.Int64
}

func (s *instant) RoundTrip(r *http.Request) (*http.Response, error) {
	body := make([]byte, r.ContentLength)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		return nil, err
	}
	reply := append(make([]byte, 0, 3*len(body)), `{"results":[`...)
	count := int64(0)
	for ; ; count++ {
		var found bool
		_, body, found = bytes.Cut(body, []byte(`"key":"`))
		if !found {
			break
		}
		reply = append(append(reply, `{"account":"acme","key":"`...), body[:bytes.IndexByte(body, '"')]...)
		reply = append(
			reply,
			`","type":"debit","amount":1,"balance":999999999,"held":0,"available":999999999,`+
				`"version":1234567,"at":"2026-01-02T03:04:05.678901Z"},`...)
	}
	s.requests.Add(1)
	s.operations.Add(count)
	for seen := s.largest.Load(); count > seen && !s.largest.CompareAndSwap(seen, count); {
		seen = s.largest.Load()
	}
	time.Sleep(s.latency)
	reply = append(reply[:len(reply)-1], "]}"...)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, r.Body.Close()
}

// debitConcurrently has the callers debit singly until they have made that many debits between them.
func (s *instant) debitConcurrently(tb testing.TB, callers, debits int) {
	c, err := client.New("http://127.0.0.1", client.Config{Merge: true, Transport: s})
	if err != nil {
		tb.Fatal(err)
	}
	var made atomic.Int64
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for made.Add(1) <= int64(debits) {
				if _, err := c.Debit(context.Background(), "acme", 1); err != nil {
					tb.Error(err)
				}
			}
		})
	}
	group.Wait()
	if sent := s.operations.Load(); sent != int64(debits) {
		tb.Errorf("%d debits were sent as %d", debits, sent)
	}
}

// BenchmarkMerge is the client's own cost for each merged debit.
func BenchmarkMerge(b *testing.B) {
	b.ReportAllocs()
	s := &instant{latency: 100 * time.Microsecond}
	s.debitConcurrently(b, 256, b.N)
	b.ReportMetric(float64(b.N)/float64(s.requests.Load()), "debits/request")
}

func TestManyCallersTravelInAFewLargeBatches(t *testing.T) {
	// On one thread the order in which goroutines run does not depend on the machine.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	synctest.Test(t, func(t *testing.T) {
		const callers, turns = 256, 20
		s := &instant{latency: time.Second}
		start := time.Now()
		s.debitConcurrently(t, callers, callers*turns)
		if requests, largest := s.requests.Load(), s.largest.Load(); requests > 3*turns || largest > callers/2 {
			t.Errorf("%d turns took %d requests, the largest with %d debits", turns, requests, largest)
		}
		if took := time.Since(start); took > (turns+2)*s.latency {
			t.Errorf("%d turns took %v round trips", turns, took.Seconds())
		}
	})
}

func TestALoneMergedCallWaitsForNoOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &instant{latency: time.Second}
		start := time.Now()
		s.debitConcurrently(t, 1, 3)
		if took := time.Since(start); took != 3*s.latency {
			t.Errorf("three calls took %v", took)
		}
	})
}

func TestACancelledMergedCallIsInDoubtOnlyIfItLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &instant{latency: time.Minute}
		c := connect(t, "http://127.0.0.1", client.Config{Merge: true, Transport: s, Timeout: time.Hour})
		ctx, cancel := context.WithCancel(t.Context())
		failures := make([]error, 10)
		for i := range failures {
			go func() { _, failures[i] = c.Debit(ctx, "acme", 1, client.Key(fmt.Sprint("k", i))) }()
			synctest.Wait()
		}
		cancel()
		time.Sleep(3 * s.latency)
		synctest.Wait()
		sent := int(s.operations.Load())
		if sent == 0 || sent == len(failures) {
			t.Fatalf("%d of %d calls were sent", sent, len(failures))
		}
		for i, err := range failures {
			if !errors.Is(err, context.Canceled) || errors.Is(err, ledger.OutcomeUnknown) != (i < sent) {
				t.Errorf("call %d, with %d sent: %v", i, sent, err)
			}
		}
		if _, err := c.Debit(t.Context(), "acme", 1); err != nil {
			t.Errorf("a later call: %v", err)
		}
	})
}

func TestAMergedCallTakesNoOtherKeysResult(t *testing.T) {
	c, _ := scripted(t, client.Config{Merge: true, Attempts: 1}, plain(http.StatusOK, `{"results":[{"key":"other"}]}`))
	if result, err := c.Debit(t.Context(), "acme", 1, client.Key("k")); !errors.Is(err, ledger.OutcomeUnknown) {
		t.Fatalf("got %+v, %v", result, err)
	}
}

func TestMergedCallsShareRequestsButNotVerdicts(t *testing.T) {
	const callers = 200
	var started, finished sync.WaitGroup
	started.Add(callers)
	answer := verdicts(map[string]ledger.Code{"k7": ledger.InsufficientFunds})
	// The first replies are held back, so that the other calls must queue.
	release := make(chan struct{})
	c, s := scripted(t, client.Config{Merge: true}, func(w http.ResponseWriter, r seen) { <-release; answer(w, r) })
	for i := range int64(callers) {
		finished.Go(func() {
			started.Done()
			result, err := c.Debit(t.Context(), "acme", i+1, client.Key(fmt.Sprint("k", i)))
			if i == 7 && !errors.Is(err, ledger.InsufficientFunds) || i != 7 && (err != nil || result.Amount != i+1) {
				t.Errorf("caller %d got %+v, %v", i, result, err)
			}
		})
	}
	started.Wait()
	testbed.Eventually(t, "a first batch", func() bool { return len(s.requests()) > 0 })
	close(release)
	finished.Wait()
	var operations int
	for _, r := range s.requests() {
		operations += len(r.operations())
	}
	if requests := len(s.requests()); operations != callers || requests > callers/4 {
		t.Errorf("%d operations went in %d requests", operations, requests)
	}
}

func TestAMergedCallRetriesAlone(t *testing.T) {
	c, s := scripted(
		t,
		client.Config{Merge: true},
		dropped,
		verdicts(map[string]ledger.Code{"k": ledger.AccountFrozen}),
	)
	_, err := c.Debit(t.Context(), "acme", 1, client.Key("k"))
	doubt, ok := errors.AsType[*client.DoubtError](err)
	if !ok || doubt.Key != "k" || !errors.Is(doubt.Last, ledger.AccountFrozen) || len(s.requests()) != 2 {
		t.Fatalf("got %v", err)
	}
}
