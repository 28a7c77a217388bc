package measure

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

func openStream(ctx context.Context, tb testing.TB, url, account string) io.ReadCloser {
	tb.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/v1/stream?account="+account, nil)
	testbed.Must(tb, err)
	response, err := http.DefaultClient.Do(request)
	testbed.Must(tb, err)
	if response.StatusCode != http.StatusOK {
		tb.Fatalf("opening a stream: %s", response.Status)
	}
	return response.Body
}

// nextEvent gives the data of the next event, or nil at the end of the stream.
func nextEvent(lines *bufio.Scanner) []byte {
	for lines.Scan() {
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			return data
		}
	}
	return nil
}

// BenchmarkStreamDelay times from sending a debit to one instance until a
// reader on another sees it.
func BenchmarkStreamDelay(b *testing.B) {
	begin(b)
	s := startLedger(b, startPostgres(b))
	s.create(b, ledger.NewAccount{ID: "watched"})
	ctx, cancel := context.WithTimeout(b.Context(), 2*testbed.Patience)
	defer cancel()
	stream := openStream(ctx, b, s.serve(b, s.storeFlags()...).URL, "watched")
	defer stream.Close()
	lines := bufio.NewScanner(stream)

	delays := make([]float64, max(scaled(100), 3))
	random := rand.New(rand.NewPCG(1, 2))
	for i := range delays {
		// An even pace could fall in step with the stream's own.
		time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond))))
		delays[i] = milliseconds(func() {
			var seen ledger.Account
			for version := s.debit(b, "watched").Version; seen.Version < version; {
				testbed.Must(b, json.Unmarshal(nextEvent(lines), &seen))
			}
		})
	}
	say("%d changes, median delay %.0f ms", len(delays), median(delays))
	atMost("longest delay", slices.Max(delays), 250, " ms")
}

func BenchmarkStreamCost(b *testing.B) {
	begin(b)
	const streams = 100
	s := startLedger(b, startPostgres(b))
	s.create(b, ledger.NewAccount{ID: "watched"})
	s.create(b, ledger.NewAccount{ID: "ignored"})
	watched := s.load(b, "100 streams", bench.Options{Existing: []string{"watched"}})
	var changes atomic.Int64
	watched.beside = func() func() {
		ctx, cancel := context.WithCancel(b.Context())
		var readers sync.WaitGroup
		for range streams {
			stream := openStream(ctx, b, s.service.URL, "watched")
			readers.Go(func() {
				defer stream.Close()
				lines := bufio.NewScanner(stream)
				for nextEvent(lines); nextEvent(lines) != nil; {
					changes.Add(1)
				}
				if ctx.Err() == nil {
					b.Error("a stream ended early:", lines.Err())
				}
			})
		}
		return func() {
			cancel()
			readers.Wait()
		}
	}
	all := inTurn(b, s.load(b, "no stream", bench.Options{Existing: []string{"ignored"}}), watched)
	if changes.Load() == 0 {
		b.Fatal("the streams carried no change")
	}
	say("the streams carried %d changes", changes.Load())
	atLeast("speed with 100 streams against none", all[1].percentOf(all[0]), 90, "%")
}
