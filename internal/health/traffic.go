package health

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// traffic counts this instance's operations, a second at a time.
type traffic struct {
	// instance is the id under which this instance reports.
	instance string

	mutex                sync.Mutex
	since                time.Time
	operations, refusals int
	busiest              busiest
	// last is the traffic of the last whole second.
	last ledger.Traffic
}

func newTraffic() *traffic {
	host, _ := os.Hostname()
	return &traffic{
		instance: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:6]),
		since:    time.Now(),
		busiest:  busiest{seed: maphash.MakeSeed()},
	}
}

// provesAccount reports whether a refusal shows that the operation's account exists.
func provesAccount(refusal *ledger.Problem) bool {
	switch refusal.Status {
	case http.StatusPaymentRequired, http.StatusNotFound, http.StatusConflict,
		http.StatusUnprocessableEntity, http.StatusTooManyRequests:
		return refusal.Code != ledger.AccountNotFound && refusal.Code != ledger.CrossPartition
	default:
		return false
	}
}

// count adds operations to the present second. Only accounts that exist can be among the busiest.
func (t *traffic) count(ops []ledger.Operation, outcomes []ledger.Outcome) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.operations += len(ops)
	for i := 0; i < len(ops); {
		// Consecutive operations on one account are counted together, which spares a hash for each.
		counted := accountCount{account: ops[i].Account}
		exists := false
		for ; i < len(ops) && ops[i].Account == counted.account; i++ {
			refusal := outcomes[i].Problem
			counted.operations++
			if refusal != nil {
				counted.refusals++
			}
			exists = exists || refusal == nil || provesAccount(refusal)
		}
		t.refusals += counted.refusals
		if exists {
			t.busiest.count(counted)
		}
	}
}

// countRefused counts an atomic batch that was refused. Only the account at fault is known to exist.
func (t *traffic) countRefused(ops []ledger.Operation, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.operations += len(ops)
	t.refusals += len(ops)
	refusal, ok := errors.AsType[*ledger.Problem](err)
	if ok && refusal.Index != nil && provesAccount(refusal) {
		t.busiest.count(accountCount{account: ops[*refusal.Index].Account, operations: 1, refusals: 1})
	}
}

// endSecond returns one second's traffic, and starts to count the next. It has one caller at a time.
func (t *traffic) endSecond(now time.Time) ledger.Traffic {
	t.mutex.Lock()
	length := max(now.Sub(t.since), time.Millisecond)
	last := ledger.Traffic{
		OperationsPerSecond: float64(t.operations) / length.Seconds(),
		RefusalsPerSecond:   float64(t.refusals) / length.Seconds(),
	}
	counts := t.busiest.take()
	t.since = now
	t.operations = 0
	t.refusals = 0
	t.mutex.Unlock()

	// Writes wait for the lock, so the sorting is done without it.
	last.Busiest = t.busiest.rank(counts, length)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.last = last
	return last
}

// sumWith adds the other instances' traffic to this one's, and counts the instances.
func (t *traffic) sumWith(instances []persist.Instance) (sum ledger.Traffic, count int) {
	t.mutex.Lock()
	all := []ledger.Traffic{t.last}
	t.mutex.Unlock()
	for _, instance := range instances {
		if instance.ID != t.instance {
			all = append(all, instance.Traffic)
		}
	}

	byAccount := rates{}
	for _, one := range all {
		sum.OperationsPerSecond += one.OperationsPerSecond
		sum.RefusalsPerSecond += one.RefusalsPerSecond
		for _, busy := range one.Busiest {
			byAccount.add(busy)
		}
	}
	sum.Busiest = byAccount.top()
	return sum, len(all)
}
