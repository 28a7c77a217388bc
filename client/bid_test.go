package client_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func reserve(t *testing.T, l *client.Lease, most int64) client.Bid {
	t.Helper()
	bid, ok := l.Reserve(most)
	if !ok {
		t.Fatalf("%d was refused, with %d left: %v", most, l.Left(), l.Err())
	}
	return bid
}

func wantWin(t *testing.T, bid client.Bid, price int64, want error) (hold string) {
	t.Helper()
	hold, err := bid.Win(price)
	if !errors.Is(err, want) {
		t.Fatalf("a win at %d gave %v, want %v", price, err, want)
	}
	return hold
}

// figures are what a lease has left, reserved, spent and not paid.
type figures [4]int64

func wantFigures(t *testing.T, l *client.Lease, want figures) {
	t.Helper()
	if got := (figures{l.Left(), l.Reserved(), l.Spent(), l.Unpaid()}); got != want {
		t.Fatalf("left, reserved, spent and unpaid are %v, want %v", got, want)
	}
}

func budgetOf(amount int64) *lender {
	return &lender{delay: 5 * time.Millisecond, budget: amount, covered: map[string]int64{}}
}

func TestOnlyTheFirstNoticeOfABidCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lease(t, budgetOf(100).client(t), "a", client.LeaseConfig{Least: 100})
		won, lost := reserve(t, l, 10), reserve(t, l, 20)
		wantFigures(t, l, figures{70, 30, 0, 0})
		wantWin(t, won, -1, ledger.InvalidRequest)
		wantWin(t, won, 4, nil)
		lost.Lose()
		wantFigures(t, l, figures{96, 0, 4, 0})

		// These take the places of the first two.
		dearer, tooDear := reserve(t, l, 5), reserve(t, l, 5)
		wantWin(t, won, 4, client.ErrBidSettled)
		wantWin(t, lost, 4, client.ErrBidSettled)
		won.Lose()
		wantFigures(t, l, figures{86, 10, 4, 0})
		wantWin(t, dearer, 6, nil)
		wantWin(t, tooDear, 91, client.ErrUnpaid)
		wantFigures(t, l, figures{90, 0, 10, 91})

		refused, ok := l.Reserve(91)
		refused.Lose()
		wantWin(t, refused, 1, client.ErrUnpaid)
		if ok {
			t.Error("a bid that the slice does not cover was taken")
		}
	})
}

func TestABidWithNoNoticeIsFreedAndItsLateWinPaidOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := client.LeaseConfig{Least: 1000, BidTimeout: 2 * time.Second}
		s := budgetOf(1000)
		l := lease(t, s.client(t), "a", config)
		bids := make([]client.Bid, 500)
		for i := range bids {
			bids[i] = reserve(t, l, 2)
		}
		time.Sleep(config.BidTimeout - time.Millisecond)
		wantFigures(t, l, figures{0, 1000, 0, 0})
		time.Sleep(2 * time.Millisecond)
		wantFigures(t, l, figures{1000, 0, 0, 0})

		wantWin(t, bids[0], 2, nil)
		wantWin(t, bids[0], 2, client.ErrBidSettled)
		bids[300].Lose()
		wantWin(t, bids[300], 2, client.ErrBidSettled)
		wantWin(t, reserve(t, l, 998), 998, nil)
		wantWin(t, bids[499], 1, client.ErrUnpaid)
		wantWin(t, bids[499], 1, client.ErrBidSettled)

		// The next bid that falls due has the lease drop what is over an hour old.
		s.Lock()
		s.budget++
		s.Unlock()
		time.Sleep(time.Hour + time.Second)
		last := reserve(t, l, 1)
		time.Sleep(3 * time.Second)
		wantWin(t, bids[1], 1, client.ErrBidForgotten)
		wantWin(t, last, 1, nil)
		wantFigures(t, l, figures{0, 0, 1001, 1})
	})
}

func TestAnOpenBidKeepsItsHoldAndItsDayPastMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// A bubble starts at midnight.
		time.Sleep(24*time.Hour - time.Second)
		s, yesterday := budgetOf(1000), time.Now()
		l := lease(t, s.client(t), "a", client.LeaseConfig{Least: 100})
		early := reserve(t, l, 10)
		time.Sleep(2 * time.Second)
		late := reserve(t, l, 10)
		holds := l.Holds()
		s.taken()
		if paidBy := []string{wantWin(t, early, 7, nil), wantWin(t, late, 1, nil)}; !slices.Equal(paidBy, holds) {
			t.Fatalf("the wins were paid by %v, of %v", paidBy, holds)
		}

		time.Sleep(50 * time.Millisecond)
		closing := s.taken()[0][0]
		if closing.Ref != holds[0] || *closing.Used != 7 || !closing.OccurredAt.Equal(yesterday) {
			t.Errorf("the win was reported as %+v", closing)
		}
		if !slices.Equal(l.Holds(), holds[1:]) {
			t.Errorf("the holds are %v", l.Holds())
		}
	})
}

func TestCloseWaitsForTheOpenBids(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := budgetOf(100)
		l := lease(t, s.client(t), "a", client.LeaseConfig{Least: 50})
		won, silent := reserve(t, l, 10), reserve(t, l, 10)
		time.AfterFunc(4*time.Second, func() { _, _ = won.Win(8) })
		began := time.Now()
		testbed.Must(t, l.Close(t.Context()))
		if waited := time.Since(began).Truncate(time.Second); waited != 5*time.Second || s.budget != 92 {
			t.Errorf("after %s, %d is left", waited, s.budget)
		}
		wantWin(t, silent, 8, client.ErrUnpaid)
	})
}

func TestTwentyBiddersThatMostlyLoseDeliverABudget(t *testing.T) {
	const budget = 20_000
	for _, isCap := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			s := budgetOf(budget)
			s.isCap = isCap
			leases := make([]*client.Lease, 20)
			for i := range leases {
				leases[i] = lease(t, s.client(t), "a", client.LeaseConfig{Least: 100, BidTimeout: time.Second})
			}
			random := rand.New(rand.NewPCG(1, 2))
			var paid atomic.Int64
			// They would win about 1,000 a second between them. The end is slower, since what is left
			// covers ever fewer open bids.
			for range 60 * 100 {
				time.Sleep(10 * time.Millisecond)
				for _, l := range leases {
					bid, ok := l.Reserve(20)
					price, fate := 5+random.Int64N(11), random.IntN(20)
					switch {
					case ok && fate == 0:
						time.AfterFunc(900*time.Millisecond, func() {
							if _, err := bid.Win(price); err != nil {
								t.Errorf("a win in time gave %v", err)
							}
							paid.Add(price)
						})
					case ok && fate > 2:
						time.AfterFunc(100*time.Millisecond, bid.Lose)
					}
				}
			}
			var closers sync.WaitGroup
			for _, l := range leases {
				closers.Go(func() { _ = l.Close(t.Context()) })
			}
			closers.Wait()
			requests := len(s.taken())
			t.Logf("a cap: %t; %d was paid, with %d requests", isCap, paid.Load(), requests)
			if paid.Load() != budget-s.budget || paid.Load() < budget*99/100 || requests > 20*60*10 {
				t.Errorf("%d was paid and %d charged, with %d requests", paid.Load(), budget-s.budget, requests)
			}
		})
	}
}

func TestALeaseThatIsFullOfBidsDoesNotKeepAsking(t *testing.T) {
	for _, c := range []struct{ budget, most int64 }{{1000, 50}, {50, 1000}} {
		synctest.Test(t, func(t *testing.T) {
			s := budgetOf(c.budget)
			l := lease(t, s.client(t), "a", client.LeaseConfig{Least: 50, Most: c.most})
			for range 400 {
				l.Reserve(10)
				time.Sleep(10 * time.Millisecond)
			}
			if requests := len(s.taken()); requests > 12 || l.Reserved() != 50 {
				t.Errorf("with %+v it sent %d requests in 4 s, and reserved %d", c, requests, l.Reserved())
			}
		})
	}
}

func TestBiddingAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lease(t, new(lender).client(t), "a", client.LeaseConfig{Least: 100_000})
		// The clock stands still, so the renewer does.
		var bids [250]client.Bid
		allocations := testing.AllocsPerRun(1, func() {
			for range 100 {
				for i := range bids {
					bids[i], _ = l.Reserve(3)
				}
				for i := 0; i < len(bids); i += 2 {
					bids[i].Lose()
					_, _ = bids[i].Win(2)
					_, _ = bids[i+1].Win(2)
				}
			}
		})
		if allocations != 0 || l.Spent() != 2*100*250 {
			t.Errorf("%v allocations, and %d spent", allocations, l.Spent())
		}
	})
}

func TestALockedReportIsSentAgainWithNoDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := budgetOf(1000)
		l := lease(t, s.client(t), "a", client.LeaseConfig{Least: 100})
		wantWin(t, reserve(t, l, 10), 7, nil)
		time.Sleep(100 * time.Millisecond)
		s.taken()
		s.Lock()
		s.lockedBefore = time.Now()
		s.Unlock()
		time.Sleep(1500 * time.Millisecond)
		wantWin(t, reserve(t, l, 10), 7, nil)
		testbed.Must(t, l.Close(t.Context()))

		var dated []bool
		for _, batch := range s.taken() {
			dated = append(dated, !batch[0].OccurredAt.IsZero())
		}
		if !slices.Equal(dated, []bool{true, false, true}) || s.budget != 986 {
			t.Errorf("the reports were dated %v, and left %d", dated, s.budget)
		}
	})
}
