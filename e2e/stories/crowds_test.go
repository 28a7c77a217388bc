package stories

import (
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

// crowd sends each operation from a caller of its own, and counts the outcomes.
func (s *stage) crowd(ops []op, want map[string]int) {
	s.t.Helper()
	var mu sync.Mutex
	var callers sync.WaitGroup
	got := map[string]int{}
	for _, o := range ops {
		callers.Go(func() {
			outcome, name := s.Apply(s.ctx, []ledger.Operation{ledger.Operation(o)}, ledger.AckDatabase)[0], "applied"
			if outcome.Problem != nil {
				name = string(outcome.Problem.Code)
			} else if outcome.Result.Replayed {
				name = "replayed"
			}
			mu.Lock()
			defer mu.Unlock()
			got[name]++
		})
	}
	callers.Wait()
	if !maps.Equal(got, want) {
		s.t.Fatalf("got %v, want %v", got, want)
	}
}

func debitsOfOne(count int) []op {
	return many(count, func(key string, _ int) op { return debit(key, 1) })
}

func TestACrowdGetsExactlyTheCap(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 1000, capped("day:100")), ok}})
		s.forget()
		s.crowd(debitsOfOne(300), map[string]int{"applied": 100, "cap_exceeded": 200})
		s.forget()
		s.crowd(debitsOfOne(300), map[string]int{"replayed": 100, "cap_exceeded": 200})
		s.play([]step{{read("a"), shows("balance=900 caps.0.spent=100 version=101")}})
		s.finish()
	})
}

func TestACrowdRefundsADebitOnce(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 100), ok}, {debit("d1", 50), ok}})
		s.forget()
		s.crowd(
			many(100, func(key string, _ int) op { return refund(key, "d1", 7) }),
			map[string]int{"applied": 7, "exceeds_remaining": 93},
		)
		s.crowd(
			many(100, func(string, int) op { return debit("same", 1) }),
			map[string]int{"applied": 1, "replayed": 99},
		)
		s.play([]step{{read("a"), balance(98)}})
		s.finish()
	})
}

func TestACrowdEmptiesASplitAccountExactly(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{{open("a", 100, `"shards":4`), ok}})
		s.forget()
		s.crowd(
			many(60, func(key string, _ int) op { return debit(key, 3) }),
			map[string]int{"applied": 33, "insufficient_funds": 27},
		)
		s.play([]step{{read("a"), balance(1)}})
		s.finish()
	})
}

func TestChangesAtOnceLoseNoSetting(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 0), ok}})
		var callers sync.WaitGroup
		for _, setting := range []string{`"overdraft":1`, `"rate_limit":2`, `"metadata":{"n":"3"}`} {
			callers.Go(func() {
				if _, err := change("a", setting).do(s); err != nil {
					s.t.Error(err)
				}
			})
		}
		callers.Wait()
		s.play([]step{{read("a"), shows("overdraft=1 rate_limit=2 metadata.n=3 version=4")}})
	}, embedded, servers)
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	for _, kind := range []stores{embedded, servers} {
		t.Run(string(kind), func(t *testing.T) {
			if kind == servers {
				// The goroutine that watches the shared Postgres must be there first.
				testbed.Database(t)
			}
			before := goleak.IgnoreCurrent()
			t.Cleanup(func() { goleak.VerifyNone(t, before) })
			s := newStage(t, kind, 4)
			s.play([]step{{open("a", 100), ok}, {open("b", 0), ok}, {transfer("t1", "b", 50), ok}})
			s.crowd(debitsOfOne(60), map[string]int{"applied": 50, "insufficient_funds": 10})
		})
	}
}

func TestDebitsThatRaceAnExpirySpendOrLapseEachUnitOnce(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		s.play([]step{{open("a", 500), ok}, {grant("g", 100, time.Minute), ok}})
		s.forget()
		var callers sync.WaitGroup
		var done, drawn atomic.Int64
		for caller := range 8 {
			callers.Go(func() {
				for i := range 15 {
					outcome := s.Apply(s.ctx, []ledger.Operation{ledger.Operation(debit(fmt.Sprint(caller, "-", i), 1))}, ledger.AckDatabase)[0]
					if outcome.Problem != nil {
						s.t.Error(outcome.Problem)
					}
					drawn.Add(int64(len(outcome.Result.Grants)))
					if done.Add(1) == 40 {
						s.clock.Add(time.Minute.Milliseconds())
						callers.Go(func() { _, _ = scheduledJob.do(s) })
					}
				}
			})
		}
		callers.Wait()
		spent := drawn.Load()
		if spent < 40 || spent >= 100 {
			s.t.Fatalf("the debits drew %d of the grant, so they did not race its expiry", spent)
		}
		s.play([]step{
			{
				usageOf("a", "grant"),
				lists(
					fmt.Sprint("group= lapsed=0 spent=", 120-spent),
					fmt.Sprint("group=g spent=", spent, " lapsed=", 100-spent),
				),
			},
			{read("a"), shows(fmt.Sprint("version=123 balance=", 500-(120-spent)))},
		})
		s.finish()
	})
}
