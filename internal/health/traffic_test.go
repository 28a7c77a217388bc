package health

import (
	"fmt"
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// send counts so many requests of one debit each.
func (t *traffic) send(account string, times int, problem *ledger.Problem) {
	for range times {
		t.count([]ledger.Operation{{Account: account}}, []ledger.Outcome{{Problem: problem}})
	}
}

func (t *traffic) nextSecond() ledger.Traffic { return t.endSecond(t.since.Add(time.Second)) }

func TestTheHottestAccountLeadsInACrowd(t *testing.T) {
	for _, crowd := range []int{1_500, 50_000} {
		counter := newTraffic()
		for range 3 {
			for i := range crowd {
				counter.send(fmt.Sprint("small-", i), 1, nil)
			}
			counter.send("hot", 400, nil)
			counter.send("hot", 100, ledger.Refuse(ledger.CapExceeded, ""))
			// The first debit may have gone to winning the bucket.
			got := counter.nextSecond()
			if hot := got.Busiest[0]; hot.Account != "hot" || hot.OperationsPerSecond < 499 ||
				hot.OperationsPerSecond > 500 ||
				int(hot.RefusalsPerSecond+0.5) != 100 ||
				got.OperationsPerSecond != float64(crowd+500) ||
				len(got.Busiest) != busiestShown {
				t.Fatalf("among %d: %+v", crowd, got)
			}
		}
	}
}

func TestTheBusiestAreThoseOfTheWindow(t *testing.T) {
	counter := newTraffic()
	counter.nextSecond()
	counter.send("burst", 60, nil)
	counter.nextSecond()
	counter.send("later", 2, nil)
	if got := fmt.Sprint(counter.nextSecond()); got != "{2 0 [{burst 30 0} {later 1 0}]}" {
		t.Errorf("a second after the burst: %s", got)
	}
	other := persist.Instance{
		Traffic: ledger.Traffic{
			Busiest: []ledger.Busy{{Account: "later", OperationsPerSecond: 40, RefusalsPerSecond: 5}},
		},
	}
	if sum, _ := counter.sumWith([]persist.Instance{other}); fmt.Sprint(sum.Busiest) != "[{later 41 5} {burst 30 0}]" {
		t.Errorf("with another instance: %v", sum)
	}
	for range busiestSeconds - 2 {
		counter.nextSecond()
	}
	if got := counter.nextSecond().Busiest; len(got) != 1 || got[0].Account != "later" {
		t.Errorf("once the burst has left the window: %v", got)
	}
}

func TestOnlyAccountsThatExistAreAmongTheBusiest(t *testing.T) {
	counter := newTraffic()
	counter.send("ghost", 5, ledger.NoAccount("ghost"))
	counter.send("unjudged", 3, ledger.Refuse(ledger.Unavailable, ""))
	batch := []ledger.Operation{{Account: "empty"}, {Account: "never-reached"}}
	counter.countRefused(batch, ledger.Refuse(ledger.InsufficientFunds, "").At(0))
	counter.countRefused(batch, ledger.Refuse(ledger.CrossPartition, "").At(1))
	if got := fmt.Sprint(counter.nextSecond()); got != "{12 12 [{empty 1 1}]}" {
		t.Error(got)
	}
}

func BenchmarkCountingTraffic(b *testing.B) {
	counter, ops := newTraffic(), make([]ledger.Operation, 100_000)
	for i := range ops {
		ops[i].Account = fmt.Sprint("customer-", i)
	}
	applied := make([]ledger.Outcome, 1)
	b.ReportAllocs()
	for i := 0; b.Loop(); i = (i + 1) % len(ops) {
		counter.count(ops[i:i+1], applied)
	}
}
