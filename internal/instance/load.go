package instance

import (
	"context"
	"math"
	"time"

	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// overdueAfter is how late a job may be before it counts as behind.
const overdueAfter = 5 * time.Second

// Load counts the work that waits for the background jobs, and tells how near writes are to failing.
func (in *Instance) Load(ctx context.Context) (ledger.Load, error) {
	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	now := in.Engine.Now()
	load, err := in.Engine.DB.Load(ctx, now.Add(-overdueAfter))
	if err != nil {
		return load, err
	}
	end, err := in.Engine.DB.MonthsEnd(ctx, now)
	if err != nil {
		return load, err
	}
	if load.MonthsLeft = max(0, end.Sub(now)); end.IsZero() {
		load.MonthsLeft = math.MaxInt64
	}
	latest, err := in.Engine.DB.LatestTime(ctx, persist.Schema)
	load.TimeAhead = max(0, time.UnixMilli(latest).Sub(in.Engine.Now()))
	// A Redis that does not answer shows in the status.
	nodes, _ := in.redis.Survey(ctx)
	for _, node := range nodes {
		load.ClockSkew, load.RedisFullness = max(load.ClockSkew, node.Ahead.Abs()), max(load.RedisFullness, node.Fullness())
	}
	return load, err
}
