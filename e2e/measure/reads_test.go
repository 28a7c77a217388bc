package measure

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// timedReads is how many replays, and how many pages, each side is asked for.
const timedReads = 201

// filled is a ledger whose history came through the API, so in its binary's own format.
type filled struct {
	history
	// debits are some of its replies, spread evenly over the history.
	debits []*ledger.Result
}

// fill gives historyAccount its opening entry and exactly n debits of 1, in batches with UUIDv7 keys.
func (s *stack) fill(tb testing.TB, n, connections int) filled {
	s.create(tb, ledger.NewAccount{ID: historyAccount})
	c, err := client.New(s.service.URL, client.Config{})
	testbed.Must(tb, err)
	defer c.Close()
	f := filled{history{s, n + 1}, make([]*ledger.Result, min(n, timedReads))}
	step := n / len(f.debits)
	var group errgroup.Group
	group.SetLimit(connections)
	for first := 0; first < n; first += batchSize {
		group.Go(func() error {
			operations := make([]ledger.Operation, min(batchSize, n-first))
			for i := range operations {
				operations[i] = ledger.Operation{Type: ledger.Debit, Account: historyAccount, Amount: 1}
			}
			for i, outcome := range c.Batch(tb.Context(), operations) {
				if outcome.Err != nil {
					return outcome.Err
				}
				if place := first + i; place%step == 0 && place/step < len(f.debits) {
					f.debits[place/step] = outcome.Result
				}
			}
			return nil
		})
	}
	testbed.Must(tb, group.Wait())
	s.drain(tb)
	f.checkBalance(tb)
	return f
}

func (h history) checkBalance(tb testing.TB) {
	tb.Helper()
	if got := h.account(tb, historyAccount); got.Version != int64(h.entries) || got.Balance != plenty+1-got.Version {
		tb.Fatalf("after %d entries the account is %+v", h.entries, got)
	}
}

// readers are the ledgers of the builds.
type readers []filled

func (c comparison) reads(b *testing.B) []score {
	r := c.fill(b)
	return []score{r.replay(b), r.page(b), r.reconcile(b)}
}

func (c comparison) fill(b *testing.B) readers {
	r := make(readers, len(c.builds))
	for i, of := range c.builds {
		r[i] = startBinary(b, of.binary, c.postgres).fill(b, max(scaled(300_000), timedReads), batchConnections)
		// Redis must not answer for the old keys, nor a vacuum run beside the reads.
		r[i].redis.Do("FLUSHALL")
		r[i].debit(b, historyAccount)
		r[i].entries++
		testbed.Exec(b, r[i].database, "VACUUM ANALYZE")
	}
	testbed.Exec(b, c.postgres.URL, "CHECKPOINT")
	return r
}

// inTurn scores the median of n timings on each side.
func (r readers) inTurn(b *testing.B, what string, n int, timed func(side, turn int) float64) score {
	times := make([][]float64, len(r))
	for turn := range n {
		for side := range r {
			times[side] = append(times[side], timed(side, turn))
		}
	}
	result := score{what: what, target: noWorse}
	for side, f := range r {
		f.checkBalance(b)
		result.figures = append(result.figures, median(times[side]))
	}
	return result
}

func (r readers) replay(b *testing.B) score {
	return r.inTurn(b, "replay ms", timedReads, func(side, turn int) float64 {
		var got ledger.Result
		want := r[side].debits[turn]
		took := milliseconds(func() {
			r[side].callWithKey(
				b,
				want.Key,
				http.MethodPost,
				"/v1/accounts/"+historyAccount+"/debits",
				ledger.Operation{Amount: 1},
				&got,
			)
		})
		if got.Version != want.Version || got.Balance != want.Balance {
			b.Fatalf("%+v was replayed as %+v", want, got)
		}
		return took
	})
}

// page follows the history in pages of the default size, and starts again at its end.
func (r readers) page(b *testing.B) score {
	after := make([]string, len(r))
	return r.inTurn(b, "page ms", timedReads, func(side, _ int) float64 {
		var reply json.RawMessage
		took := milliseconds(func() {
			r[side].call(b, http.MethodGet, "/v1/accounts/"+historyAccount+"/entries"+after[side], nil, &reply)
		})
		var page ledger.Page[ledger.Entry]
		testbed.Must(b, json.Unmarshal(reply, &page))
		after[side] = ""
		if page.Next != nil {
			after[side] = "?after=" + url.QueryEscape(*page.Next)
			if len(page.Data) != ledger.DefaultPage {
				b.Fatalf("a page before the last has %d entries", len(page.Data))
			}
		}
		for _, entry := range page.Data {
			if entry.Balance != plenty+1-entry.Version {
				b.Fatalf("the history holds %+v", entry)
			}
		}
		return took
	})
}

func (r readers) reconcile(b *testing.B) score {
	return r.inTurn(b, "reconcile s", rounds, func(side, _ int) float64 {
		seconds, _ := r[side].reconcile(b)
		return seconds
	})
}
