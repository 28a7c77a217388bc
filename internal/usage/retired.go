package usage

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Retiring a month must not change the reports on later ones. So two things are kept, until the months
// that need them are retired too. The table retired_runs has the runs with an entry that is dated after
// their month, and retired_metadata has the metadata of each retired operation that has an heir.

// KeepForLaterMonths stores what the reports on later months take from a month. It must run just
// before the month is dropped, and may be repeated. The month runs from one time to another.
func KeepForLaterMonths(ctx context.Context, db *persist.DB, from, to time.Time) error {
	if err := keepPostdatedRuns(ctx, db, to); err != nil {
		return err
	}
	return keepInheritedMetadata(ctx, db, from, to)
}

// keepPostdatedRuns copies the runs from before a time that have an entry which is dated after it.
// A caller whose clock is a little ahead makes such entries just before midnight.
func keepPostdatedRuns(ctx context.Context, db *persist.DB, end time.Time) error {
	return db.Durably(ctx, persist.Query{
		SQL: "INSERT INTO retired_runs (" + history.SweptColumns + ") SELECT " + history.SweptColumns + `
			FROM runs WHERE at >= $1 AND at < $2
			AND jsonb_path_exists(columns::jsonb, '$.occurred_at[*] ? (@ >= $end)', jsonb_build_object('end', $3::bigint))
			ON CONFLICT DO NOTHING`,
		Args: []any{end.Add(-maxPostdating), end, end.UnixMilli()},
	})
}

func keepInheritedMetadata(ctx context.Context, db *persist.DB, from, to time.Time) error {
	cursors, err := db.Cursors(ctx)
	if err != nil {
		return err
	}
	keeper := metadataKeeper{db: db, from: from.UnixMilli(), to: to.UnixMilli()}
	if err := keeper.searchFrom(ctx, keeper.to-maxPostdating.Milliseconds()); err != nil {
		return err
	}

	// That search may have taken long, and the month's debits could be refunded all the while.
	// A second, short one covers what has been committed since it began.
	began := persist.End.At
	for _, cursor := range cursors {
		began = min(began, cursor.At)
	}
	return keeper.searchFrom(ctx, max(began, keeper.to))
}

// DropBefore deletes the rollups, runs and metadata that serve only entries before a time.
// Those must have been retired.
func DropBefore(ctx context.Context, db *persist.DB, before time.Time) error {
	if _, err := db.Exec(ctx, "DELETE FROM rollups WHERE at < ?", db.Time(before)); err != nil {
		return err
	}
	_, err := db.Exec(ctx, "DELETE FROM retired_runs WHERE at < ?", db.Time(before.Add(-maxPostdating)))
	if err != nil {
		return err
	}
	_, err = db.Exec(ctx, "DELETE FROM retired_metadata WHERE needed_at < ?", db.Time(before))
	return err
}

// metadataKeeper looks for the heirs of the operations from one time to another.
type metadataKeeper struct {
	db       *persist.DB
	from, to int64
}

// searchFrom goes through the entries of all accounts from a time on.
func (k metadataKeeper) searchFrom(ctx context.Context, from int64) error {
	var columns runColumns
	// lastHeirAt has the time of each original's last heir among the latest runs.
	lastHeirAt := map[journal.KeyID]int64{}

	noteHeirs := func(run *journal.Run, _ history.Money) error {
		if err := columns.read(run); err != nil || len(columns.refs) == 0 {
			return err
		}
		for i := range int(run.Count) {
			kind := columns.typeOf(run, i)
			isCopy := history.IsCopy(kind, columns.peerVersions.Number(i, 0))
			at := max(run.At, columns.occurredAt.Number(i, 0))
			if !isCopy && at >= k.to && inheritsMetadata(kind) {
				original := cloneID(columns.originalOf(i, kind, run.Account))
				lastHeirAt[original] = max(lastHeirAt[original], at)
			}
		}
		return nil
	}
	keepOriginals := func() error {
		defer clear(lastHeirAt)
		for ids := range slices.Chunk(slices.Collect(maps.Keys(lastHeirAt)), ledger.MaxPage) {
			if err := k.keep(ctx, ids, lastHeirAt); err != nil {
				return err
			}
		}
		return nil
	}

	sweep := history.Sweep{IDs: history.IDsOf(access.Span{}), From: from, To: persist.End.At}
	return sweep.Run(ctx, k.db, noteHeirs, keepOriginals)
}

// keep stores the metadata of those among some originals that are in the keeper's month.
func (k metadataKeeper) keep(ctx context.Context, ids []journal.KeyID, lastHeirAt map[journal.KeyID]int64) error {
	// The index of keys has their times, which spares reading the many originals of later months.
	candidates, err := k.db.Candidates(ctx, ids)
	if err != nil {
		return err
	}
	var inMonth []journal.KeyID
	for _, candidate := range candidates {
		if candidate.At >= k.from && candidate.At < k.to {
			inMonth = append(inMonth, candidate.KeyID)
		}
	}
	if len(inMonth) == 0 {
		return nil
	}

	originals, err := findOriginals(ctx, k.db, inMonth)
	if err != nil {
		return err
	}
	maps.DeleteFunc(originals, func(_ journal.KeyID, o original) bool { return o.metadata == "" })
	return k.db.Durably(ctx, persist.Query{
		SQL: `INSERT INTO retired_metadata (account, key, metadata, needed_at)
			SELECT w.value->>0, w.value->>1, w.value->>2, ` + k.db.TimeIn("w.value->>3") + `
			FROM jsonb_array_elements($1::text::jsonb) w
			ON CONFLICT (account, key) DO UPDATE
			SET needed_at = greatest(retired_metadata.needed_at, excluded.needed_at)`,
		Args: persist.Tuples(slices.Collect(maps.Keys(originals)), func(id journal.KeyID) []any {
			neededAt := persist.TimeText(time.UnixMilli(lastHeirAt[id]))
			return []any{id.Account, id.Key, originals[id].metadata, neededAt}
		}),
	})
}

// readRetiredMetadata adds to originals what is kept of some retired operations.
func readRetiredMetadata(
	ctx context.Context, db *persist.DB, ids []journal.KeyID, originals map[journal.KeyID]original,
) error {
	// Only Postgres retires entries, and has the table.
	if len(ids) == 0 || db.Kind() != "postgres" {
		return nil
	}
	return db.Scan(ctx, persist.Query{
		SQL: "SELECT t.account, t.key, t.metadata" +
			db.Each("retired_metadata", "t.account = w.value->>0 AND t.key = w.value->>1"),
		Args: persist.Tuples(ids, func(id journal.KeyID) []any { return []any{id.Account, id.Key} }),
		Scan: func(row persist.Row) error {
			var id journal.KeyID
			var metadata string
			err := row.Scan(&id.Account, &id.Key, &metadata)
			originals[id] = original{metadata: metadata, retired: true}
			return err
		},
	})
}
