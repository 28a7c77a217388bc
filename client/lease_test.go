package client_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/ledger"
)

// lender is a service that gives every slice, after a delay, on the clock of a synctest bubble.
type lender struct {
	sync.Mutex
	delay   time.Duration
	away    bool
	batches [][]ledger.Operation
}

func (s *lender) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	operations, at := seen{body: string(body)}.operations(), time.Now()
	s.Lock()
	s.batches = append(s.batches, operations)
	away := s.away
	s.Unlock()
	if time.Sleep(s.delay); away || r.Header.Get("Hotledger-Ack") != "database" {
		return nil, errors.New("away")
	}
	var results []ledger.Result
	for _, op := range operations {
		results = append(results, ledger.Result{Key: op.Key, Amount: op.Amount, Reserved: &op.Amount, At: at})
	}
	body, _ = json.Marshal(map[string]any{"results": results})
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body))}, nil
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
			s, asked := &lender{delay: time.Second}, time.Now()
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
			if slice := batches[len(batches)-1][0].Amount; len(batches) > 7 || slice < perSecond*3/2 || slice > perSecond*5/2 {
				t.Errorf("at %d a second it renewed %d times in 5 s, last for %d", perSecond, len(batches), slice)
			}
		}
	})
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
		// The clock stands still, so the keeper does. The slice runs low, and then out.
		if allocations := testing.AllocsPerRun(1, func() {
			for range 80 {
				l.Spend(1)
			}
		}); allocations != 0 || l.Spent() != 100 || l.Spend(-1) {
			t.Errorf("%v allocations, and %d spent", allocations, l.Spent())
		}
	})
}
