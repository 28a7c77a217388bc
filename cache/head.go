package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

var (
	inspectScript = newScript("inspect")
	trimScript    = newScript("trim")
	resetScript   = newScript("reset")
	sealScript    = newScript("seal")
)

// Head is a partition's state in Redis, as it relates to a cursor.
type Head struct {
	Relation   Relation
	Generation int64
	// Sequence is the number of the last record, and At is its time.
	Sequence int64
	At       time.Time
	// Operations and Bytes are totals over all the records so far.
	Operations int64
	Bytes      int64
	// Trimmed is the last record that Redis has dropped, knowing it to be committed.
	// TrimmedOperations is what Operations was at that record.
	Trimmed           int64
	TrimmedOperations int64
	// Clock is Redis's present time.
	Clock time.Time
	// Sealed is how much longer writes are paused.
	Sealed time.Duration
}

// Backlog counts the operations that wait for SQL.
func (h *Head) Backlog(cursor *journal.Cursor) int64 {
	if !h.Relation.ContinuesCursor() {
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
	relation, reply, err := p.run(ctx, inspectScript, cursor, mode)
	if err != nil {
		return Head{}, err
	}
	head := Head{
		Relation:          relation,
		Generation:        number(reply[0]),
		Sequence:          number(reply[1]),
		Operations:        number(reply[2]),
		Trimmed:           number(reply[3]),
		TrimmedOperations: number(reply[4]),
		Bytes:             number(reply[6]),
		At:                time.UnixMilli(number(reply[7])),
		Clock:             time.UnixMilli(number(reply[8])),
	}
	if p.Clock != nil {
		head.Clock = p.Clock()
	}
	sealedUntil := time.UnixMilli(number(reply[5]))
	head.Sealed = max(0, sealedUntil.Sub(head.Clock))
	return head, nil
}

// Retention is the least time for which Redis keeps idle rows. The most is twice that.
type Retention struct{ Keys, Claims, Accounts time.Duration }

// maxYoungAccounts rotates the accounts early, so that an import of millions
// does not stay in Redis for a day. The embedded Redis is in our own memory.
const (
	maxYoungAccounts         = 1_000_000
	maxEmbeddedYoungAccounts = 20_000
)

// Trim drops the records up to the cursor, and the rows that have been idle for long.
func (p *Partition) Trim(ctx context.Context, cursor *journal.Cursor, retention Retention) error {
	accounts := maxYoungAccounts
	if p.Embedded() {
		accounts = maxEmbeddedYoungAccounts
	}
	const fieldsPerAccount = 2
	limit := func(age time.Duration, size int) string {
		return fmt.Sprintf(`{"age":%d,"size":%d}`, age.Milliseconds(), size)
	}
	call := fmt.Sprintf(`{%s"committed":%d,"bytes":%d,"accounts":%s,"claims":%s,"keys":%s}`,
		p.clockMember(),
		cursor.Operations,
		cursor.Bytes,
		limit(retention.Accounts, accounts*fieldsPerAccount),
		limit(retention.Claims, 0),
		limit(retention.Keys, 0),
	)
	_, _, err := p.run(ctx, trimScript, cursor, call)
	return err
}

// Reset empties the partition and starts it at the cursor, if Redis is still
// empty or older. With discard it overwrites anything that is not on the chain.
func (p *Partition) Reset(ctx context.Context, cursor *journal.Cursor, discard bool) error {
	call := fmt.Sprintf(
		`{%s"at":%d,"committed":%d,"bytes":%d,"discard":%t}`,
		p.clockMember(),
		cursor.At,
		cursor.Operations,
		cursor.Bytes,
		discard,
	)
	_, _, err := p.run(ctx, resetScript, cursor, call)
	return err
}

// Seal refuses writes for a time, or until the next reset.
func (p *Partition) Seal(ctx context.Context, cursor *journal.Cursor, duration time.Duration) error {
	_, _, err := p.run(
		ctx,
		sealScript,
		cursor,
		fmt.Sprintf(`{%s"duration":%d}`, p.clockMember(), duration.Milliseconds()),
	)
	return err
}

// clockMember starts a call's JSON with the clock that stands in for Redis's, if one does.
func (p *Partition) clockMember() string {
	if p.Clock == nil {
		return ""
	}
	return fmt.Sprintf(`"clock":%d,`, p.Clock().UnixMilli())
}

// Drop deletes the keys of a partition that a new count has replaced.
func (p *Partition) Drop(ctx context.Context) error {
	if p.Embedded() {
		p.cache.embedded.Delete(p.keys)
		return nil
	}
	return p.cache.client.Unlink(ctx, p.keys...).Err()
}
