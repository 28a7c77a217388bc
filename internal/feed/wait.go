package feed

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// pollEvery is how often the cursors are read while any caller waits for the feed.
const pollEvery = 50 * time.Millisecond

// Await returns when the feed may have more after a cursor, or when the context ends.
func (f *Feed) Await(ctx context.Context, after string) {
	p, err := parsePosition(after)
	if err != nil {
		return
	}
	caughtUp := func(sequence int64, cursor journal.Cursor) bool {
		return cursor.Epoch == p.epoch && cursor.Sequence <= sequence
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		if !slices.EqualFunc(p.sequences, f.recent.get(ctx, f.db), caughtUp) {
			return
		}
	}
}

// recentCursors reads the cursors once for all who wait.
type recentCursors struct {
	mutex   sync.Mutex
	readAt  time.Time
	cursors []journal.Cursor
}

// get returns no cursors after an error. Every caller then stops waiting, and meets the error
// when it reads its page.
func (r *recentCursors) get(ctx context.Context, db *persist.DB) []journal.Cursor {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Since(r.readAt) >= pollEvery {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		r.cursors, _ = db.Cursors(ctx)
		r.readAt = time.Now()
	}
	return r.cursors
}
