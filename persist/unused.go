package persist

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// clockLead is how far ahead a caller's clock may be and still count as showing the present.
const clockLead = time.Minute

// UnusedTimes returns, for each partition, the times just ahead that no committed key carries. They start
// after the latest key of about the present, and end before the first that was made further ahead of its use.
// They say nothing of keys of format 1; see UnusedTimesOfOldKeys.
func (db *DB) UnusedTimes(ctx context.Context, now time.Time) ([]journal.UnusedTimes, error) {
	var all []journal.UnusedTimes
	// The cursors are read first, so the keys are no older than they are.
	queries := []Query{{
		SQL: "SELECT " + db.cursorColumns() + " FROM partition_cursors ORDER BY partition",
		Scan: func(r Row) error {
			all = append(all, journal.UnusedTimes{To: math.MaxInt64})
			return scanCursor(r, &all[len(all)-1].AsOf)
		},
	}}
	for _, buckets := range journal.TimedBuckets {
		queries = append(queries, Query{
			SQL: `SELECT (SELECT stem FROM keys WHERE stem >= $1 AND stem < $2 ORDER BY stem DESC LIMIT 1),
				(SELECT stem FROM keys WHERE stem >= $2 AND stem <= $3 ORDER BY stem LIMIT 1)`,
			Args: []any{buckets.First, buckets.After(now.Add(clockLead).UnixMilli()), buckets.Last},
			Scan: func(r Row) error {
				var latest, next sql.NullInt64
				err := r.Scan(&latest, &next)
				for i := range all {
					if _, end := buckets.Times(latest.Int64); latest.Valid {
						all[i].From = max(all[i].From, end)
					}
					if start, _ := buckets.Times(next.Int64); next.Valid {
						all[i].To = min(all[i].To, start)
					}
				}
				return err
			},
		})
	}
	err := db.Probe(ctx, queries...)
	return all, err
}

// UnusedTimesOfOldKeys is UnusedTimes for the keys of format 1. Their index is not in the order of
// their times, so it reads them all. No more are ever added, so the answer holds for good.
func (db *DB) UnusedTimesOfOldKeys(ctx context.Context, now time.Time) (from, to int64, err error) {
	present := now.Add(clockLead).UnixMilli()
	to = math.MaxInt64
	err = db.Scan(ctx, Query{SQL: "SELECT key FROM operations", Scan: func(r Row) error {
		var key string
		err := r.Scan(&key)
		if carried := journal.KeyTime(key); carried <= present {
			from = max(from, carried+1)
		} else {
			to = min(to, carried)
		}
		return err
	}})
	return from, to, err
}
