package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/lua"
)

var (
	inspectScript = newScript(lua.Inspect)
	trimScript    = newScript(lua.Trim)
	resetScript   = newScript(lua.Reset)
	sealScript    = newScript(lua.Seal)
)

// Head is a partition's state in Redis, as it relates to a cursor.
type Head struct {
	Standing                         Standing
	Generation, Sequence, Operations int64
	// Trimmed is the last record that Redis dropped, knowing it to be committed.
	Trimmed, TrimmedOperations int64
	SealedUntil                time.Time
}

// Backlog counts the operations that wait for SQL.
func (h *Head) Backlog(cursor *journal.Cursor) int64 {
	if h.Standing != OK {
		return 0
	}
	return h.Operations - max(cursor.Operations, h.TrimmedOperations)
}

// Inspect compares Redis with the cursor, in one call.
func (p *Partition) Inspect(ctx context.Context, cursor *journal.Cursor) (Head, error) {
	return p.inspect(ctx, cursor, "")
}

// Probe is Inspect, but fails where Redis would refuse a write.
func (p *Partition) Probe(ctx context.Context, cursor *journal.Cursor) (Head, error) {
	return p.inspect(ctx, cursor, "probe")
}

func (p *Partition) inspect(ctx context.Context, cursor *journal.Cursor, mode string) (Head, error) {
	standing, reply, err := p.run(ctx, inspectScript, cursor, mode)
	if err != nil {
		return Head{}, err
	}
	return Head{
		Standing: standing, Generation: number(reply[0]), Sequence: number(reply[1]), Operations: number(reply[2]),
		Trimmed: number(reply[3]), TrimmedOperations: number(reply[4]), SealedUntil: time.UnixMilli(number(reply[5])),
	}, nil
}

// Retention is how long Redis keeps idle rows at least. It keeps them twice as long at most.
type Retention struct{ Keys, Accounts time.Duration }

// maxYoungAccounts rotates the accounts early, so that an import of millions
// does not stay in Redis for a day. The embedded Redis is in our own memory.
const (
	maxYoungAccounts         = 1_000_000
	maxEmbeddedYoungAccounts = 20_000
)

// Trim drops the records up to the cursor, and the rows that have been idle for long.
func (p *Partition) Trim(ctx context.Context, cursor *journal.Cursor, retention Retention, now time.Time) error {
	accounts := maxYoungAccounts
	if p.Embedded() {
		accounts = maxEmbeddedYoungAccounts
	}
	call := fmt.Sprintf(`{"now":%d,"committed":%d,"accounts":{"age":%d,"size":%d},"recent":{"age":%d,"size":0}}`,
		now.UnixMilli(), cursor.Operations, retention.Accounts.Milliseconds(), accounts, retention.Keys.Milliseconds())
	_, _, err := p.run(ctx, trimScript, cursor, call)
	return err
}

// Reset empties the partition and starts it at the cursor, if Redis is still
// empty or older. With discard it overwrites anything that is not on the chain.
func (p *Partition) Reset(ctx context.Context, cursor *journal.Cursor, now time.Time, discard bool) error {
	call := fmt.Sprintf(`{"now":%d,"at":%d,"committed":%d,"discard":%t}`, now.UnixMilli(), cursor.At, cursor.Operations, discard)
	_, _, err := p.run(ctx, resetScript, cursor, call)
	return err
}

// Seal refuses writes until a time, or until the next reset.
func (p *Partition) Seal(ctx context.Context, cursor *journal.Cursor, until time.Time) error {
	_, _, err := p.run(ctx, sealScript, cursor, until.UnixMilli())
	return err
}

// Drop deletes the keys of a partition that a new count has replaced.
func (p *Partition) Drop(ctx context.Context) error {
	return p.cache.client.Unlink(ctx, p.keys...).Err()
}
