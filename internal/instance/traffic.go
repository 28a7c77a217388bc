package instance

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

// traffic counts this instance's operations, and reports them through SQL, so
// that any instance can show the load on all.
type traffic struct {
	instance string

	mu                   sync.Mutex
	since                time.Time
	operations, refusals int
	busiest              busiest
	last                 ledger.Traffic
}

func newTraffic() *traffic {
	host, _ := os.Hostname()
	return &traffic{
		instance: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), rand.Text()[:6]),
		since:    time.Now(),
		busiest:  busiest{seed: maphash.MakeSeed()},
	}
}

// judged reports whether a refusal shows that the operation's account exists.
func judged(p *ledger.Problem) bool {
	switch p.Status {
	case http.StatusPaymentRequired, http.StatusConflict, http.StatusUnprocessableEntity, http.StatusTooManyRequests, http.StatusNotFound:
		return p.Code != ledger.AccountNotFound && p.Code != ledger.CrossPartition
	default:
		return false
	}
}

func (t *traffic) count(ops []ledger.Operation, outcomes []ledger.Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.operations += len(ops)
	for i := 0; i < len(ops); {
		run, exists := tally{account: ops[i].Account}, false
		for ; i < len(ops) && ops[i].Account == run.account; i++ {
			run.operations++
			problem := outcomes[i].Problem
			if problem != nil {
				run.refusals++
			}
			exists = exists || problem == nil || judged(problem)
		}
		if t.refusals += run.refusals; exists {
			t.busiest.count(run)
		}
	}
}

// countRefused counts an atomic batch that was refused. Only the account at fault is known to exist.
func (t *traffic) countRefused(ops []ledger.Operation, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.operations, t.refusals = t.operations+len(ops), t.refusals+len(ops)
	if p, ok := errors.AsType[*ledger.Problem](err); ok && p.Index != nil && judged(p) {
		t.busiest.count(tally{ops[*p.Index].Account, 1, 1})
	}
}

// roll ends one second's count and starts the next. It has one caller at a time.
func (t *traffic) roll(now time.Time) ledger.Traffic {
	t.mu.Lock()
	length := max(now.Sub(t.since), time.Millisecond)
	last := ledger.Traffic{OperationsPerSecond: float64(t.operations) / length.Seconds(), RefusalsPerSecond: float64(t.refusals) / length.Seconds()}
	tallies := t.busiest.take()
	t.since, t.operations, t.refusals = now, 0, 0
	t.mu.Unlock()

	// Writes wait for the lock, so the sorting is done without it.
	last.Busiest = t.busiest.rank(tallies, length)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = last
	return last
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
