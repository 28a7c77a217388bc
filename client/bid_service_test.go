package client_test

import (
	"errors"
	"testing"
	"time"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/ledger"
)

func TestOpenBidsArePaidOnTheirOwnDayWhateverHappens(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := connect(t, testbed.Serve(t, "--test-clock", "--clock-start", "2027-03-01T23:58:00Z").URL, client.Config{})
	evening := time.Date(2027, 3, 1, 23, 58, 0, 0, time.UTC)
	midnight := evening.Add(2 * time.Minute)
	create(t, c, ledger.NewAccount{ID: "a", OpeningBalance: 5000, Settings: ledger.Settings{
		Caps:     []ledger.Cap{{Period: ledger.Day, Amount: 1000}},
		Schedule: &ledger.Schedule{EndsAt: midnight.Add(time.Minute)},
	}})
	config := client.LeaseConfig{Least: 1000, Every: 50 * time.Millisecond, Lifetime: time.Hour, BidTimeout: time.Hour}
	l := lease(t, c, "a", config)
	setStatus := func(status ledger.AccountStatus) {
		_, err := c.Change(ctx, "a", ledger.Settings{Status: status}, "status")
		testbed.Must(t, err)
	}
	moveClock := func(to time.Time) {
		_, err := c.MoveClock(ctx, ledger.ClockMove{To: to})
		testbed.Must(t, err)
	}
	await := func(code ledger.Code) {
		testbed.Eventually(t, string(code), func() bool { return errors.Is(l.Err(), code) && l.Left() == 0 })
	}

	// The evening's bid outlasts a freeze and midnight, and its win uses up the evening's cap.
	first := reserve(t, l, 1000)
	setStatus(ledger.Frozen)
	await(ledger.AccountFrozen)
	moveClock(midnight)
	setStatus(ledger.Active)
	var second client.Bid
	testbed.Eventually(t, "a bid on the new day", func() (ok bool) {
		second, ok = l.Reserve(900)
		return ok
	})
	wantWin(t, first, 1000, nil)

	// The next one outlasts the schedule.
	moveClock(midnight.Add(2 * time.Minute))
	await(ledger.OutsideSchedule)
	wantWin(t, second, 800, nil)
	testbed.Must(t, l.Close(ctx))

	for start, want := range map[time.Time]int64{evening: 1000, midnight: 800} {
		if got := spentOn(t, c, start); got != want {
			t.Errorf("the usage of %s is %d, want %d", start, got, want)
		}
	}
	if a := readA(t, c); a.Balance != 3200 || a.Held != 0 || *a.Caps[0].Spent != 800 {
		t.Errorf("the account is %+v", a)
	}
}

func TestAWinOfALockedDayCountsAfterTheLock(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := connect(t, testbed.Serve(t, "--test-clock", "--clock-start", "2027-03-01T23:58:00Z").URL, client.Config{})
	midnight := time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)
	create(t, c, ledger.NewAccount{ID: "a", OpeningBalance: 100})
	// It does not renew by itself while the test runs.
	config := client.LeaseConfig{Least: 100, Every: time.Hour, Lifetime: 3 * time.Hour, BidTimeout: time.Hour}
	l := lease(t, c, "a", config)
	bid := reserve(t, l, 10)
	testbed.MustGet(c.MoveClock(ctx, ledger.ClockMove{To: midnight.Add(time.Minute)}))
	testbed.MustGet(c.SetLock(ctx, midnight))

	wantWin(t, bid, 7, nil)
	testbed.Must(t, l.Close(ctx))
	if locked, next := spentOn(t, c, midnight.Add(-time.Hour)), spentOn(t, c, midnight); locked != 0 || next != 7 {
		t.Errorf("the locked day has %d, and the next one %d", locked, next)
	}
}

// spentOn gives the usage of the day that holds a time.
func spentOn(t *testing.T, c *client.Client, day time.Time) (spent int64) {
	t.Helper()
	from, to := ledger.Day.Window(day, time.UTC)
	rows, err := c.Usage(t.Context(), ledger.UsageQuery{Account: "a", From: from, To: to})
	testbed.Must(t, err)
	for _, row := range rows {
		spent += row.Spent - row.Refunded
	}
	return spent
}
