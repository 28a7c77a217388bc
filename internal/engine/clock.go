package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/cache"
)

// skew says how the clocks disagree, if that is by too much to write.
func skew(redis, own time.Time) string {
	if redis.Sub(own).Abs() <= cache.MaxSkew {
		return ""
	}
	return fmt.Sprintf("this instance's clock says %s and Redis's says %s; they must be within %s of each other",
		own.UTC().Format(time.RFC3339), redis.UTC().Format(time.RFC3339), cache.MaxSkew)
}

// clockReading is Redis's clock, and when it was read.
type clockReading struct{ redis, taken time.Time }

// Clock reads the clock that stamps the partition's entries.
func (p *Partition) Clock(ctx context.Context) (time.Time, error) {
	head, err := p.redis.Inspect(ctx, new(p.syncer.Cursor()))
	return head.Clock, err
}

// ReadClock notes Redis's time for CheckClock. While Redis is away the last reading runs on.
func (e *Engine) ReadClock(ctx context.Context) {
	if clock, err := e.partitions[0].Clock(ctx); err == nil {
		e.clock.Store(&clockReading{clock, time.Now()})
	}
}

// CheckClock fails while this instance's clock and Redis's disagree. It is for work
// that acts on the time without a script, which would make the same check.
func (e *Engine) CheckClock() error {
	last := e.clock.Load()
	if last == nil {
		return nil
	}
	// Since goes by the monotonic clock, so a jump of the wall clock shows at once.
	if problem := skew(last.redis.Add(time.Since(last.taken)), e.Now()); problem != "" {
		return errors.New(problem)
	}
	return nil
}
