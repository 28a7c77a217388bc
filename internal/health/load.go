package health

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
func (m *Monitor) Load(ctx context.Context) (ledger.Load, error) {
	ctx, cancel := engine.Briefly(ctx)
	defer cancel()
	db, now := m.engine.DB, m.engine.Now()
	load, err := db.Load(ctx, now.Add(-overdueAfter))
	if err != nil {
		return load, err
	}

	monthsEnd, err := db.MonthsEnd(ctx, now)
	if err != nil {
		return load, err
	}
	load.MonthsLeft = max(0, monthsEnd.Sub(now))
	if monthsEnd.IsZero() {
		load.MonthsLeft = math.MaxInt64
	}

	latest, err := db.LatestTime(ctx, persist.Schema)
	if err != nil {
		return load, err
	}
	load.TimeAhead = max(0, time.UnixMilli(latest).Sub(m.engine.Now()))

	// A Redis that does not answer shows in the status.
	nodes, _ := m.redis.Survey(ctx)
	for _, node := range nodes {
		load.ClockSkew = max(load.ClockSkew, node.Ahead.Abs())
		load.RedisFullness = max(load.RedisFullness, node.Fullness())
	}
	return load, nil
}
