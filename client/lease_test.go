package client_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// lender is a service on the clock of a synctest bubble. It gives every slice, unless it has a budget.
type lender struct {
	sync.Mutex
	// budget is shown as available unless it is a cap. covered has what each hold has used and reserves.
	budget  int64
	isCap   bool
	covered map[string]int64
	delay   time.Duration
	away    bool
	// lockedBefore has it refuse what is dated earlier.
	lockedBefore time.Time
	batches      [][]ledger.Operation
}

func (s *lender) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	operations := seen{body: string(body)}.operations()
	at := time.Now()
	s.Lock()
	s.batches = append(s.batches, operations)
	away := s.away
	s.Unlock()
	if time.Sleep(s.delay); away || r.Header.Get("Hotledger-Ack") != "database" {
		return nil, errors.New("away")
	}
	var results []any
	for _, op := range operations {
		results = append(results, s.decide(op, at))
	}
	body, _ = json.Marshal(map[string]any{"results": results})
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func (s *lender) decide(op ledger.Operation, at time.Time) any {
	s.Lock()
	defer s.Unlock()
	result := ledger.Result{Account: op.Account, Key: op.Key, Amount: op.Amount, Reserved: &op.Amount, At: at}
	if s.covered == nil {
		return result
	}
	if !op.OccurredAt.IsZero() && op.OccurredAt.Before(s.lockedBefore) {
		return map[string]any{"error": ledger.Refuse(ledger.PeriodLocked, "scripted")}
	}
	hold := cmp.Or(op.Ref, op.Key)
	used := *cmp.Or(op.Used, new(int64))
	room := s.budget + s.covered[hold] - used
	if op.Amount > room && (!op.Partial || op.Type == ledger.Hold && room == 0) {
		return map[string]any{"error": ledger.Refuse(ledger.InsufficientFunds, "scripted")}
	}
	op.Amount = min(op.Amount, room)
	s.budget, s.covered[hold] = room-op.Amount, used+op.Amount
	result.Amount = op.Amount
	if !s.isCap {
		result.Available = s.budget
	}
	return result
}

func (s *lender) goes(away bool) {
	s.Lock()
	defer s.Unlock()
	s.away = away
}

// taken returns the batches since the last call.
func (s *lender) taken() (batches [][]ledger.Operation) {
	s.Lock()
	defer s.Unlock()
	batches, s.batches = s.batches, nil
	return batches
}

func (s *lender) client(t testing.TB) *client.Client {
	c, err := client.New("http://lender", client.Config{Transport: s, Ack: ledger.AckJournal})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func lease(t testing.TB, c *client.Client, account string, config client.LeaseConfig) *client.Lease {
	l, err := c.Lease(t.Context(), account, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return l
}

func TestALeaseStopsBeforeItsHoldCanExpireAndAtTheTurnOfAMinute(t *testing.T) {
	// A bubble starts on a whole minute. The reply's delay must not add to the time.
	for start, stop := range map[time.Duration]time.Duration{0: 27 * time.Second, 50 * time.Second: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(start)
			s := &lender{delay: time.Second}
			asked := time.Now()
			l := lease(t, s.client(t), "a", client.LeaseConfig{Least: 1 << 20})
			for s.goes(true); l.Spend(1); {
				time.Sleep(100 * time.Millisecond)
			}
			if time.Since(asked) != stop || start == 0 && l.Err() == nil {
				t.Errorf("from %s it spent for %s, want %s; its error is %v", start, time.Since(asked), stop, l.Err())
			}
			s.goes(false)
			if time.Sleep(10 * time.Second); !l.Spend(1) || l.Err() != nil {
				t.Errorf("it did not start again: %v", l.Err())
			}
		})
	}
}

func TestASliceFollowsTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &lender{delay: 5 * time.Millisecond}
		l := lease(t, s.client(t), "a", client.LeaseConfig{})
		for _, perSecond := range []int64{100_000, 1000, 30_000} {
			for i := range 1500 {
				if i == 1000 {
					s.taken()
				}
				if time.Sleep(10 * time.Millisecond); !l.Spend(perSecond/100) && i >= 200 {
					t.Fatalf("at %d a second, spend %d was refused", perSecond, i)
				}
			}
			batches := s.taken()
			slice := batches[len(batches)-1][0].Amount
			if len(batches) > 7 || slice < perSecond*3/2 || slice > perSecond*5/2 {
				t.Errorf("at %d a second it renewed %d times in 5 s, last for %d", perSecond, len(batches), slice)
			}
		}
	})
}

func TestTwentyBiddersShareASmallBudget(t *testing.T) {
	// Each wants about 1,000 a second, so these last one second and ten.
	for _, budget := range []int64{20_000, 200_000} {
		for _, isCap := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				s := &lender{delay: 5 * time.Millisecond, budget: budget, isCap: isCap, covered: map[string]int64{}}
				leases := make([]*client.Lease, 20)
				spent := make([]int64, 20)
				for i := range leases {
					leases[i] = lease(t, s.client(t), "a", client.LeaseConfig{})
				}
				random := rand.New(rand.NewPCG(1, 2))
				total := int64(0)
				for range budget/10 + 6000 {
					time.Sleep(500 * time.Microsecond)
					if i, price := random.IntN(len(leases)), 5+random.Int64N(11); leases[i].Spend(price) {
						spent[i], total = spent[i]+price, total+price
					}
				}
				t.Logf(
					"of %d (a cap: %t), %d was spent, from %d to %d each",
					budget,
					isCap,
					total,
					slices.Min(spent),
					slices.Max(spent),
				)
				// The auctions fall to the bidders by chance, and a cap does not show how much is left.
				apart := map[int64]int64{20_000: 500, 200_000: 1500}[budget]
				if isCap {
					apart *= 2
				}
				if total > budget || total < budget*99/100 || slices.Max(spent)-slices.Min(spent) > apart {
					t.Error("that is not a fair share of nearly all")
				}
			})
		}
	}
}

func TestLeasesRenewTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &lender{delay: 5 * time.Millisecond}
		c := s.client(t)
		var leases []*client.Lease
		for i := range 50 {
			leases = append(leases, lease(t, c, "a"+strconv.Itoa(i), client.LeaseConfig{Least: 100}))
		}
		s.taken()
		time.Sleep(12 * time.Second)
		for _, l := range leases {
			l.Spend(60)
		}
		time.Sleep(100 * time.Millisecond)
		// The first to run low may leave alone.
		if batches := s.taken(); len(batches) < 2 || len(batches) > 3 || len(batches[0]) != len(leases) {
			t.Errorf("got %d batches: %v", len(batches), batches)
		}
	})
}

func TestSpendingAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lease(t, new(lender).client(t), "a", client.LeaseConfig{Least: 100})
		// The clock stands still, so the renewer does. The slice runs low, and then out.
		if allocations := testing.AllocsPerRun(1, func() {
			for range 80 {
				l.Spend(1)
			}
		}); allocations != 0 || l.Spent() != 100 || l.Spend(-1) {
			t.Errorf("%v allocations, and %d spent", allocations, l.Spent())
		}
	})
}
