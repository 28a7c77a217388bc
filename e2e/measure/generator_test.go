package measure

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/internal/baseline"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/bench"
	"github.com/hotledger/hotledger/ledger"
)

// BenchmarkHTTPClient shows what the generator's own HTTP client saves over
// net/http's, against the no-op handler.
func BenchmarkHTTPClient(b *testing.B) {
	begin(b)
	s := startBaseline(b, startPostgres(b), baseline.NoOp, 0)
	transport := &http.Transport{MaxIdleConnsPerHost: singleConnections, DisableCompression: true}
	defer transport.CloseIdleConnections()
	s.call(
		b,
		http.MethodPost,
		"/v1/batch/accounts",
		map[string]any{"accounts": []ledger.NewAccount{{ID: "plain", OpeningBalance: plenty}}},
		&struct{}{},
	)

	own := s.load(b, "own client", bench.Options{})
	own.warmUp(b)
	s.debitOver(b, transport, "plain", duration/5)
	all := []series{{name: own.name}, {name: "net/http"}}
	for range rounds {
		all[0].samples = append(all[0].samples, own.round(b))
		all[1].samples = append(all[1].samples, s.debitOver(b, transport, "plain", duration))
	}
	own.check(b)
	for _, one := range all {
		say("=> %s: %.1f µs of the generator's CPU for each request, %.0f a second",
			one.name, one.median(func(s sample) float64 { return s.generatorCPU }), one.throughput())
	}
}

// debitOver sends the generator's single requests with the least that net/http needs.
func (s *stack) debitOver(b *testing.B, transport *http.Transport, id string, length time.Duration) (result sample) {
	var acknowledged atomic.Int64
	var group errgroup.Group
	url, opening := s.service.URL+"/v1/accounts/"+id+"/debits", s.account(b, id).Balance
	before, start := cpuTimes()[os.Getpid()], time.Now()
	for range singleConnections {
		group.Go(func() error {
			for ; time.Since(start) < length; acknowledged.Add(1) {
				request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(`{"amount":1}`))
				if err != nil {
					return err
				}
				request.Header = http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {newKey()}}
				response, err := transport.RoundTrip(request)
				if err != nil {
					return err
				}
				_, err = io.Copy(io.Discard, response.Body)
				response.Body.Close()
				if err != nil {
					return err
				}
				if response.StatusCode >= http.StatusMultipleChoices {
					return fmt.Errorf("a debit got %s", response.Status)
				}
			}
			return nil
		})
	}
	testbed.Must(b, group.Wait())
	debits := acknowledged.Load()
	result.Throughput = float64(debits) / time.Since(start).Seconds()
	result.generatorCPU = float64((cpuTimes()[os.Getpid()] - before).Microseconds()) / float64(debits)
	if moved := opening - s.account(b, id).Balance; moved != debits {
		b.Fatalf("the balance fell by %d, and %d was acknowledged", moved, debits)
	}
	return result
}
