package engine

import (
	"context"
	"errors"
	"time"

	"github.com/hotledger/hotledger/cache"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// stalledAfter is how long a caller may wait for a commit before the partition counts as not writable.
const stalledAfter = 3 * time.Second

// Status says whether the partition would take a write now, and if not, why. The cursors are those that
// SQL has just given, or none if it did not answer. The error is Redis's, if it failed.
func (p *Partition) Status(ctx context.Context, cursors []journal.Cursor) (ledger.PartitionStatus, error) {
	cursor := p.syncer.Cursor()
	if len(cursors) == p.engine.Partitions {
		cursor = cursors[p.Index]
	}
	status := ledger.PartitionStatus{Partition: p.Index, Generation: cursor.Generation}
	head, err := p.redis.Probe(ctx, &cursor)
	if err == nil && p.denial.Load() != nil {
		err = p.redis.CheckRights(ctx)
	}
	status.Backlog = head.Backlog(&cursor)
	if status.Backlog > 0 {
		oldest, _ := p.redis.Records(ctx, cursor.Sequence, 1)
		if len(oldest) > 0 && oldest[0].Fault == nil {
			status.LagMS = max(0, head.Clock.UnixMilli()-oldest[0].At)
		}
	}

	halt := p.syncer.Halted()
	trouble := p.syncer.Trouble()
	skewed := skew(head.Clock, p.engine.Now())
	hasTooManyBytes := status.Backlog > 0 && head.Bytes-cursor.Bytes >= p.engine.maxBacklogBytes()
	switch {
	case halt != nil:
		status.Problem = halt.Error()
	case errors.Is(err, cache.ErrDenied):
		status.Problem = err.Error()
	case err != nil:
		status.Problem = noRedis.Detail + ": " + err.Error()
	case len(cursors) == 0 || p.engine.outage.Load():
		status.Problem = noDatabase.Detail
	case head.Relation != cache.OK:
		status.Problem = "Redis is " + string(head.Relation) + ", and is not yet rebuilt"
		if trouble != nil {
			status.Problem += ": " + trouble.Error()
		}
	case skewed != "":
		status.Problem = skewed
	case head.Sealed > 0:
		status.Problem = sealed.Detail
	case trouble != nil && (status.Backlog > 0 || cursor.Replicated):
		status.Problem = "commits fail: " + trouble.Error()
	case p.syncer.Busy() > stalledAfter:
		status.Problem = "a commit has been waiting for the database for " + p.syncer.Busy().Round(time.Second).String()
	case status.Backlog >= p.engine.MaxBacklog || hasTooManyBytes:
		status.Problem = "the backlog has reached --max-backlog"
	default:
		status.Writable = true
	}
	return status, err
}
