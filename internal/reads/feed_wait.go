package reads

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// lookEvery is how often the cursors are read while any caller waits for the feed.
const lookEvery = 50 * time.Millisecond

// lookout reads the cursors once for all who wait.
type lookout struct {
	mutex   sync.Mutex
	read    time.Time
	cursors []journal.Cursor
}

// AwaitFeed returns when the feed may have more after a cursor, or the context ends.
func (r *Reader) AwaitFeed(ctx context.Context, after string) {
	p, err := parsePosition(after)
	reached := func(sequence int64, c journal.Cursor) bool { return c.Epoch == p.epoch && c.Sequence <= sequence }
	for err == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		if !slices.EqualFunc(p.sequences, r.recentCursors(ctx), reached) {
			return
		}
	}
}

// recentCursors has none after an error, so that every caller goes on to meet it.
func (r *Reader) recentCursors(ctx context.Context) []journal.Cursor {
	r.lookout.mutex.Lock()
	defer r.lookout.mutex.Unlock()
	if time.Since(r.lookout.read) >= lookEvery {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		r.lookout.cursors, _ = r.Engine.DB.Cursors(ctx)
		r.lookout.read = time.Now()
	}
	return r.lookout.cursors
}
