package client

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Clock returns the time of a service that runs with --test-clock.
func (c *Client) Clock(ctx context.Context) (time.Time, error) {
	clock, err := read[ledger.Clock](ctx, c, get("/v1/clock", nil))
	if err != nil {
		return time.Time{}, err
	}
	return clock.Now, nil
}

// MoveClock moves a test clock forward, and returns its time once all that fell due is written.
// An Advance is sent as the time that it leads to, so a retry does not move the clock twice.
func (c *Client) MoveClock(ctx context.Context, move ledger.ClockMove) (time.Time, error) {
	if problem := move.Check(); problem != nil {
		return time.Time{}, problem
	}
	if move.Advance != 0 {
		now, err := c.Clock(ctx)
		if err != nil {
			return time.Time{}, err
		}
		move = ledger.ClockMove{To: now.Add(time.Duration(move.Advance))}
	}
	clock, err := read[ledger.Clock](ctx, c, post("/v1/clock", encode(move)))
	if err != nil {
		return time.Time{}, err
	}
	return clock.Now, nil
}
