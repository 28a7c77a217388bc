package httpserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func sameSize(size int64) int64 { return size }

// post serves a request whose Content-Length is announced, or absent if that is -1.
func post(limits *Limits, announced int, body io.Reader) (string, *ledger.Problem) {
	r := httptest.NewRequest(http.MethodPost, "/", body)
	r.ContentLength = int64(announced)
	var e Exchange
	ctx := e.Begin(limits, httptest.NewRecorder(), r)
	defer e.End()
	buffer, problem := e.ReadBody(ctx, ledger.MaxBatchBytes, sameSize)
	if problem != nil {
		return "", problem
	}
	return buffer.String(), nil
}

func wantNothingHeld(t *testing.T, l *Limits) {
	t.Helper()
	for pool, capacity := range map[*Pool]int64{
		l.writes.requests: maxWrites,
		l.writes.memory:   writeMemory,
		l.ordinaryUploads: uploadMemory,
		l.longUploads:     uploadMemory,
	} {
		if pool.free != capacity {
			t.Errorf("a pool of %d has %d free", capacity, pool.free)
		}
	}
}

func TestStalledUploadsKeepNoOtherWriterWaiting(t *testing.T) {
	for name, stalled := range map[string]struct{ count, announced, sent int }{
		"chunked":            {2, -1, 10},
		"announced as large": {50, ledger.MaxBatchBytes, 10},
		"large":              {8, -1, 5 << 20},
		"more than may run":  {maxWrites + 1, 100, 10},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				limits := NewLimits(time.Minute, 0)
				rest, giveUp := io.Pipe()
				var uploads sync.WaitGroup
				for range stalled.count {
					body := io.MultiReader(strings.NewReader(strings.Repeat(" ", stalled.sent)), rest)
					uploads.Go(func() { _, _ = post(limits, stalled.announced, body) })
				}
				synctest.Wait()

				// These are the sizes of a debit, and of a batch of 1,000.
				start := time.Now()
				for _, size := range []int{12, 100_000} {
					if _, problem := post(limits, size, strings.NewReader(strings.Repeat(" ", size))); problem != nil {
						t.Error(problem)
					}
				}
				if waited := time.Since(start); waited > 0 {
					t.Errorf("they waited %v", waited)
				}
				giveUp.Close()
				uploads.Wait()
				wantNothingHeld(t, limits)
			})
		})
	}
}

func TestABodyIsTheSameHoweverItArrives(t *testing.T) {
	limits := NewLimits(time.Minute, 0)
	for _, size := range []int{2047, 2048, 2049, 8192, 200_000} {
		body := strings.Repeat("0123456", size)[:size]
		for _, announced := range []int{-1, size} {
			got, problem := post(limits, announced, iotest.HalfReader(strings.NewReader(body)))
			if got != body {
				t.Errorf("%d bytes, announced as %d: got %d bytes, and %v", size, announced, len(got), problem)
			}
		}
	}
	wantNothingHeld(t, limits)
}

func TestABodyPastItsLimitIsTooLarge(t *testing.T) {
	limits := NewLimits(time.Minute, 0)
	body := strings.Repeat(" ", ledger.MaxBatchBytes+1)
	for _, announced := range []int{-1, len(body)} {
		_, problem := post(limits, announced, strings.NewReader(body))
		if problem == nil || problem.Code != ledger.TooLarge {
			t.Errorf("announced as %d: got %v", announced, problem)
		}
	}
	wantNothingHeld(t, limits)
}
