package history

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// A run must be loaded whole to read any of its entries, and it can have many megabytes. So a
// query of runs gives the small ones whole, and only the sizes of the others. Those are then
// loaded a few at a time, within a pool of memory that all reads of an instance share.

const (
	// smallRun is the most bytes with which a run comes whole.
	smallRun = 4 << 10
	// BatchBytes is about how much one query loads of large rows.
	BatchBytes = 1 << 20
	// poolBytes bounds the large rows that are loaded at once. A larger one is loaded alone.
	poolBytes = 16 << 20
)

var (
	errNoMemory = ledger.Refuse(ledger.Unavailable,
		"this instance is at its limit of memory for large reads; send fewer at once")
	errRunGone = ledger.Refuse(ledger.Unavailable, "entries were retired during the read; send it again")
)

// Loader loads runs for all the reads of one instance.
type Loader struct {
	db   *persist.DB
	pool *semaphore.Weighted
}

// NewLoader returns a loader with a pool of its own.
func NewLoader(db *persist.DB) *Loader {
	return &Loader{db: db, pool: semaphore.NewWeighted(poolBytes)}
}

// WithMemory waits until the pool has so many bytes, and holds them while work runs.
func (l *Loader) WithMemory(ctx context.Context, bytes int, work func() error) error {
	held := int64(min(bytes, poolBytes))
	if l.pool.Acquire(ctx, held) != nil {
		return errNoMemory
	}
	defer l.pool.Release(held)
	return work()
}

// Listed is a run as a query lists it. A large one lacks its keys and columns.
type Listed struct {
	journal.Run
	bytes int
}

func (l *Listed) isLarge() bool { return l.bytes > len(l.Keys)+len(l.Columns) }

const runBytes = "COALESCE(octet_length(t.keys), 0) + COALESCE(octet_length(t.columns), 0)"

// ListedColumns are the columns of the table runs, called t, that ScanListed reads.
var ListedColumns = listedColumns(strconv.Itoa(smallRun))

// listedColumns gives a run whole if its size is within a bound, which is an expression of SQL.
func listedColumns(bound string) string {
	ifSmall := func(column string) string {
		return fmt.Sprintf("CASE WHEN %s <= %s THEN %s END", runBytes, bound, column)
	}
	whole := strings.NewReplacer("t.keys", ifSmall("t.keys"), "t.columns", ifSmall("t.columns"))
	return runBytes + ", " + whole.Replace(persist.RunColumns)
}

// ScanListed reads a row of ListedColumns.
func ScanListed(row persist.Row, listed *Listed) error {
	return persist.ScanRun(sizedRow{row: row, bytes: &listed.bytes}, &listed.Run)
}

// sizedRow is a row that has a size before its usual columns.
type sizedRow struct {
	row   persist.Row
	bytes *int
}

func (s sizedRow) Scan(into ...any) error {
	return s.row.Scan(slices.Insert(into, 0, any(s.bytes))...)
}

// RunVisitor is given a whole run, which it must not keep. It returns whether to go on.
type RunVisitor func(run *journal.Run) (more bool, err error)

// EachRun visits listed runs in their order, and loads the large ones as it comes to them.
func (l *Loader) EachRun(ctx context.Context, runs []Listed, visit RunVisitor) error {
	for more := true; more && len(runs) > 0; {
		batch, bytes := nextBatch(runs)
		runs = runs[len(batch):]

		var err error
		if bytes == 0 {
			more, err = visitAll(batch, visit)
		} else {
			more, err = l.loadAndVisit(ctx, batch, bytes, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nextBatch returns the first runs whose large ones fit one query, and the size of those.
func nextBatch(runs []Listed) (batch []Listed, bytes int) {
	for i := range runs {
		if !runs[i].isLarge() {
			continue
		}
		if bytes > 0 && bytes+runs[i].bytes > BatchBytes {
			return runs[:i], bytes
		}
		bytes += runs[i].bytes
	}
	return runs, bytes
}

func visitAll(runs []Listed, visit RunVisitor) (more bool, err error) {
	for i := range runs {
		more, err := visit(&runs[i].Run)
		if err != nil || !more {
			return false, err
		}
	}
	return true, nil
}

func (l *Loader) loadAndVisit(ctx context.Context, batch []Listed, bytes int, visit RunVisitor) (more bool, err error) {
	err = l.WithMemory(ctx, bytes, func() error {
		// The text goes into a copy, so that nothing holds it once the memory is given back.
		loaded := slices.Clone(batch)
		if err := l.loadLarge(ctx, loaded); err != nil {
			return err
		}
		more, err = visitAll(loaded, visit)
		return err
	})
	return more, err
}

// loadLarge fills in the keys and columns of the large ones among some runs.
func (l *Loader) loadLarge(ctx context.Context, runs []Listed) error {
	type runID struct {
		account string
		version int64
	}
	var large []*Listed
	unread := map[runID]*Listed{}
	for i := range runs {
		if run := &runs[i]; run.isLarge() {
			large = append(large, run)
			unread[runID{run.Account, run.Version}] = run
		}
	}

	condition := "t.account = w.value->>0 AND t.at = " + l.db.TimeIn("w.value->>1") +
		" AND t.version = CAST(w.value->>2 AS bigint)"
	err := l.db.Scan(ctx, persist.Query{
		SQL: "SELECT t.account, t.version, COALESCE(t.keys, ''), COALESCE(t.columns, '')" +
			l.db.Each("runs", condition),
		Args: persist.Tuples(large, func(run *Listed) []any {
			return []any{run.Account, persist.TimeText(time.UnixMilli(run.At)), run.Version}
		}),
		Scan: func(row persist.Row) error {
			var id runID
			var keys, columns string
			err := row.Scan(&id.account, &id.version, &keys, &columns)
			if run, ok := unread[id]; ok {
				run.Keys, run.Columns = keys, columns
				delete(unread, id)
			}
			return err
		},
	})
	if err == nil && len(unread) > 0 {
		return errRunGone
	}
	return err
}
