package reads

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Retiring a month must not change a read of a later time. Such a read can start from an account's
// last retired entry, so the table retired_figures keeps a checkpoint of that for each month.

// checkpoint is what an entry left its account, as far as the next entry does not tell it.
// The zero value stands for none.
type checkpoint struct {
	account           string
	version, at, held int64
	// grants are not known if they depend on a month that left no checkpoint.
	grants grantReplay
}

const checkpointColumns = "t.account, t.version, t.at, t.held, t.grants"

func scanCheckpoint(row persist.Row, c *checkpoint) error {
	var grants []byte
	if err := row.Scan(&c.account, &c.version, (*persist.Moment)(&c.at), &c.held, &grants); err != nil {
		return err
	}
	c.grants.known = grants != nil
	if !c.grants.known {
		return nil
	}
	return json.Unmarshal(grants, &c.grants.list)
}

// storedGrants returns the checkpoint's grants for a tuple, or nil if they are not known.
func (c checkpoint) storedGrants() any {
	if !c.grants.known {
		return nil
	}
	return append([]journal.Grant{}, c.grants.list...)
}

// readCheckpoint returns the checkpoint of one of an account's entries, if there is one.
func readCheckpoint(ctx context.Context, db *persist.DB, account string, version int64) (checkpoint, error) {
	// Only Postgres retires entries, and has the table.
	if db.Kind() != "postgres" {
		return checkpoint{}, nil
	}
	query := db.From(ctx, "retired_figures", checkpointColumns).
		Where("t.account = ? AND t.version = ?", account, version)
	found, err := persist.Collect(query, scanCheckpoint)
	if len(found) == 0 {
		return checkpoint{}, err
	}
	return found[0], nil
}

// after returns the checkpoint that follows from some consecutive entries.
func (c checkpoint) after(entries []journal.Entry) (checkpoint, error) {
	var grants grantReplay
	if entries[0].Version == c.version+1 {
		grants = c.grants
	}
	for i := range entries {
		if err := grants.add(&entries[i]); err != nil {
			return c, err
		}
	}
	last := &entries[len(entries)-1]
	return checkpoint{account: last.Account, version: last.Version, at: last.At, held: last.Held, grants: grants}, nil
}

// KeepCheckpoints moves the checkpoints of a month that is being retired past its next entries.
// Each item of stretches has consecutive entries of one account. The month's entries must all come
// in order, and may come again.
func KeepCheckpoints(ctx context.Context, db *persist.DB, month time.Time, stretches [][]journal.Entry) error {
	latest, err := latestCheckpoints(ctx, db, stretches)
	if err != nil {
		return err
	}
	moved := map[string]checkpoint{}
	for _, entries := range stretches {
		account := entries[0].Account
		done := min(max(0, latest[account].version-entries[0].Version+1), int64(len(entries)))
		if entries := entries[done:]; len(entries) > 0 {
			latest[account], err = latest[account].after(entries)
			if err != nil {
				return err
			}
			moved[account] = latest[account]
		}
	}

	args := persist.Tuples(slices.Collect(maps.Values(moved)), func(c checkpoint) []any {
		return []any{c.account, c.version, persist.TimeText(time.UnixMilli(c.at)), c.held, c.storedGrants()}
	})
	return db.Durably(ctx, persist.Query{
		SQL: `INSERT INTO retired_figures (account, version, at, held, grants, month)
			SELECT w.value->>0, (w.value->>1)::bigint, ` + db.TimeIn("w.value->>2") + `,
				(w.value->>3)::bigint, w.value->>4, $2
			FROM jsonb_array_elements($1::text::jsonb) w
			ON CONFLICT (account, month) DO UPDATE
			SET version = excluded.version, at = excluded.at, held = excluded.held, grants = excluded.grants`,
		Args: append(args, db.Time(month)),
	})
}

// latestCheckpoints returns the latest checkpoint of each account that has some stretches.
func latestCheckpoints(
	ctx context.Context, db *persist.DB, stretches [][]journal.Entry,
) (map[string]checkpoint, error) {
	latest := map[string]checkpoint{}
	err := db.Scan(ctx, persist.Query{
		SQL: "SELECT " + checkpointColumns + ` FROM jsonb_array_elements($1::text::jsonb) w, LATERAL (
			SELECT * FROM retired_figures t WHERE t.account = w.value->>0 ORDER BY t.month DESC LIMIT 1) t`,
		Args: persist.Tuples(stretches, func(entries []journal.Entry) []any { return []any{entries[0].Account} }),
		Scan: func(row persist.Row) error {
			var c checkpoint
			err := scanCheckpoint(row, &c)
			latest[c.account] = c
			return err
		},
	})
	return latest, err
}
