package engine

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

const (
	// unusedEvery is how often the database is asked which times are unused.
	unusedEvery = 200 * time.Millisecond
	// UsefulKeyRetention is how long Redis must keep committed keys for each answer to be of use until the next.
	UsefulKeyRetention = unusedEvery * 5 / 2
)

// unusedTimes has the database's last answer, with which fresh keys are proved new. That spares
// them their look-up, and lets them apply while the database is away.
type unusedTimes struct {
	last atomic.Pointer[unusedAnswer]
	// isWanted says that some request has had the journal ack.
	isWanted atomic.Bool
}

type unusedAnswer struct {
	partitions []journal.UnusedTimes
	at         time.Time
}

// of returns the unused times of a partition, or nil if none are known for the generation of its cursor.
func (u *unusedTimes) of(partition int, cursor *journal.Cursor) *journal.UnusedTimes {
	last := u.last.Load()
	if last == nil || partition >= len(last.partitions) {
		return nil
	}
	unused := &last.partitions[partition]
	if !unused.HoldsFor(cursor) {
		return nil
	}
	return unused
}

// age is how long ago the database last answered.
func (u *unusedTimes) age() time.Duration {
	if last := u.last.Load(); last != nil {
		return time.Since(last.at)
	}
	return math.MaxInt64
}

// watchUnusedTimes keeps the answer fresh until the engine stops.
func (e *Engine) watchUnusedTimes() {
	ticker := time.NewTicker(unusedEvery)
	defer ticker.Stop()
	// These are the times that the keys of format 1 leave unused.
	var oldFrom, oldTo int64
	if !e.DB.Upgraded() {
		oldTo = math.MaxInt64
	}
	for {
		// To read all the old keys takes long, and is of use only under the journal ack.
		if e.unused.isWanted.Load() && oldTo <= e.Now().UnixMilli() {
			if from, to, err := e.DB.UnusedTimesOfOldKeys(e.running, e.Now()); err == nil {
				oldFrom, oldTo = from, to
			}
		}
		e.readUnusedTimes(oldFrom, oldTo)
		select {
		case <-e.running.Done():
			return
		case <-ticker.C:
		}
	}
}

// readUnusedTimes asks the database, and narrows its answer to some times. A failure leaves the last answer.
func (e *Engine) readUnusedTimes(from, to int64) {
	ctx, cancel := context.WithTimeout(e.running, patience)
	defer cancel()
	partitions, err := e.DB.UnusedTimes(ctx, e.Now())
	if err != nil {
		return
	}
	for i := range partitions {
		partitions[i].From = max(partitions[i].From, from)
		partitions[i].To = min(partitions[i].To, to)
	}
	e.unused.last.Store(&unusedAnswer{partitions: partitions, at: time.Now()})
}
