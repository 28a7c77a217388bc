package bench

import (
	"context"
	"time"
)

// catchUp is how long past its end a fixed-rate run may work off its schedule.
const catchUp = time.Second

// pace hands each request's scheduled time to a free worker, and returns how many operations it
// could not hand out in time. The schedule never slips: while all workers are busy it falls
// behind, and the wait counts as latency.
func (g *Generator) pace(
	ctx context.Context, schedule chan<- time.Time, start time.Time, duration time.Duration,
) (unsent int64, err error) {
	alarm, err := newAlarm()
	if err != nil {
		return 0, err
	}
	defer alarm.close()

	interval := float64(time.Second) * float64(g.options.Batch) / float64(g.options.Rate)
	requests := int64(float64(duration-1)/interval) + 1
	giveUp := start.Add(duration + catchUp)
	for i := range requests {
		due := start.Add(time.Duration(float64(i) * interval))
		if err := alarm.sleepUntil(ctx, due); err != nil || ctx.Err() != nil {
			return 0, err
		}
		if time.Now().After(giveUp) {
			return (requests - i) * int64(g.options.Batch), nil
		}
		select {
		case schedule <- due:
		case <-ctx.Done():
		}
	}
	return 0, alarm.sleepUntil(ctx, start.Add(duration))
}

// sleepUntil sleeps in short steps, so that it notices the end of ctx.
func (a *alarm) sleepUntil(ctx context.Context, due time.Time) error {
	for wait := time.Until(due); wait > 0 && ctx.Err() == nil; wait = time.Until(due) {
		if err := a.sleep(min(wait, time.Second/10)); err != nil {
			return err
		}
	}
	return nil
}
