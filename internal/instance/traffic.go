package instance

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

const (
	busiestShown = 10
	// maxCounted bounds the accounts that are counted in one second. A busy one
	// is all but certain to be among the first so many.
	maxCounted = 1024
)

// traffic counts this instance's operations, and reports them through SQL, so
// that any instance can show the load on all.
type traffic struct {
	instance string

	mu                   sync.Mutex
	since                time.Time
	operations, refusals int
	byAccount            map[string]int
	last                 ledger.Traffic
}

func instanceID() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:6])
}

// count takes no outcomes for operations that were all refused.
func (t *traffic) count(ops []ledger.Operation, outcomes []ledger.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.operations += len(ops)
	for i := 0; i < len(ops); {
		id, from := ops[i].Account, i
		for ; i < len(ops) && ops[i].Account == id; i++ {
			if outcomes == nil || outcomes[i].Problem != nil {
				t.refusals++
			}
		}
		if len(t.byAccount) < maxCounted || t.byAccount[id] > 0 {
			t.byAccount[id] += i - from
		}
	}
}

// roll ends one second's count and starts the next.
func (t *traffic) roll() ledger.Traffic {
	t.mu.Lock()
	defer t.mu.Unlock()
	seconds := time.Since(t.since).Seconds()
	rates := make(map[string]float64, len(t.byAccount))
	for id, count := range t.byAccount {
		rates[id] = float64(count) / seconds
	}
	t.last = ledger.Traffic{
		OperationsPerSecond: float64(t.operations) / seconds, RefusalsPerSecond: float64(t.refusals) / seconds, Busiest: busiest(rates),
	}
	t.since, t.operations, t.refusals, t.byAccount = time.Now(), 0, 0, map[string]int{}
	return t.last
}

func busiest(rates map[string]float64) []ledger.Busy {
	all := make([]ledger.Busy, 0, len(rates))
	for id, rate := range rates {
		all = append(all, ledger.Busy{Account: id, OperationsPerSecond: rate})
	}
	slices.SortFunc(all, func(a, b ledger.Busy) int {
		return cmp.Or(cmp.Compare(b.OperationsPerSecond, a.OperationsPerSecond), cmp.Compare(a.Account, b.Account))
	})
	return all[:min(len(all), busiestShown)]
}

// with adds the other instances' traffic to this one's, and counts the instances.
func (t *traffic) with(instances []persist.Instance) (sum ledger.Traffic, count int) {
	t.mu.Lock()
	all := []ledger.Traffic{t.last}
	t.mu.Unlock()
	for _, instance := range instances {
		if instance.ID != t.instance {
			all = append(all, instance.Traffic)
		}
	}
	rates := map[string]float64{}
	for _, one := range all {
		sum.OperationsPerSecond += one.OperationsPerSecond
		sum.RefusalsPerSecond += one.RefusalsPerSecond
		for _, busy := range one.Busiest {
			rates[busy.Account] += busy.OperationsPerSecond
		}
	}
	sum.Busiest = busiest(rates)
	return sum, len(all)
}
