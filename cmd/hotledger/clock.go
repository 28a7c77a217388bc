package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

type clockCommand struct {
	Advance ledger.Duration `xor:"move" env:"-" placeholder:"DURATION" help:"How far to move it, such as 720h."`
	To      string          `xor:"move" env:"-" placeholder:"TIME" help:"Where to move it: an RFC 3339 time, or a date in UTC."`
	serviceFlags
}

func (*clockCommand) Help() string {
	return `It prints the ledger's time, once all that fell due is written. Examples:

    hotledger clock
    hotledger clock --advance 720h
    hotledger clock --to 2027-02-01`
}

func (c *clockCommand) Run(ctx context.Context) error {
	to, err := readRangeEnd("--to", c.To, time.UTC)
	if err != nil {
		return err
	}
	service, err := c.client()
	if err != nil {
		return err
	}
	var now time.Time
	if c.Advance == 0 && c.To == "" {
		now, err = service.Clock(ctx)
	} else {
		now, err = service.MoveClock(ctx, ledger.ClockMove{Advance: c.Advance, To: to})
	}
	if err != nil {
		return err
	}
	fmt.Println(now.Format(time.RFC3339Nano))
	return nil
}

// testClockFlags are the flags of serve that put a ledger on a test clock.
type testClockFlags struct {
	TestClock  bool   `help:"Go by a clock that stands still until hotledger clock moves it. Only for new embedded stores, and then for good."`
	ClockStart string `placeholder:"TIME" help:"Where a new test clock starts: an RFC 3339 time, or a date in UTC (default: now)."`
}

// start is zero unless the flag is given.
func (f *testClockFlags) start() (time.Time, error) {
	start, err := readRangeEnd("--clock-start", f.ClockStart, time.UTC)
	if err != nil || f.ClockStart == "" {
		return time.Time{}, err
	}
	if problem := ledger.CheckClockTime(start); problem != nil {
		return time.Time{}, fmt.Errorf("--clock-start: %s", problem.Detail)
	}
	return start.Truncate(time.Millisecond), nil
}

func (f *testClockFlags) check(isEmbedded bool) error {
	switch {
	case f.TestClock && !isEmbedded:
		return errors.New("--test-clock is for the embedded stores, and cannot go with --redis and --postgres")
	case f.ClockStart != "" && !f.TestClock:
		return errors.New("--clock-start needs --test-clock")
	default:
		_, err := f.start()
		return err
	}
}

// clockOf returns the test clock of the stores in a directory, which is nil for a real ledger. A ledger
// keeps the kind of clock that it began with, since its time can never go back.
func (f *testClockFlags) clockOf(ctx context.Context, s stores, dir string) (*persist.TestClock, error) {
	start, err := f.start()
	switch {
	case err != nil:
		return nil, err
	case s.clock != nil && !f.TestClock:
		return nil, fmt.Errorf("the ledger in %s began on a test clock; give --test-clock, or another --data-dir", dir)
	case s.clock != nil && !start.IsZero() && !start.Equal(s.clock.Began()):
		return nil, fmt.Errorf("the test clock in %s began at %s; leave --clock-start out, or give another --data-dir",
			dir, s.clock.Began().Format(time.RFC3339Nano))
	case s.clock != nil || !f.TestClock:
		return s.clock, nil
	}
	cursors, err := s.db.Cursors(ctx)
	if err != nil {
		return nil, err
	}
	if len(cursors) > 0 {
		return nil, fmt.Errorf("the ledger in %s goes by the real time; --test-clock needs a new --data-dir", dir)
	}
	return s.db.BeginTestClock(ctx, cmp.Or(start, time.Now().Truncate(time.Second)))
}
