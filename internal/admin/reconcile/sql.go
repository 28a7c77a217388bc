package reconcile

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// Every query here reads a short page, because a long snapshot would keep Postgres from clearing
// old versions of the hot rows.

// An accountRow is an account, and what other tables say of it in the same snapshot.
type accountRow struct {
	journal.State
	createdAt int64
	parent    string
	// reserved is what is left of its open holds, and of those of all budgets under it.
	reserved int64
	// lastVersion is that of its last entry.
	lastVersion int64
	// nextOwnerless is the next id that has entries, if that id has no account.
	nextOwnerless string
}

// ownerlessAfter is the SQL that gives the first id after another that has entries, if it has no account.
func ownerlessAfter(id string) string {
	return `COALESCE((
		SELECT n.account
		FROM (SELECT e.account FROM runs e WHERE e.account > ` + id + ` ORDER BY e.account LIMIT 1) n
		WHERE NOT EXISTS (SELECT 1 FROM accounts a WHERE a.id = n.account)
	), '')`
}

// readFirstOwnerless returns the first id that has entries, if it has no account.
func readFirstOwnerless(ctx context.Context, db *persist.DB) (id string, err error) {
	err = db.Raw(ctx, "SELECT "+ownerlessAfter("''")).Row().Scan(&id)
	return id, err
}

// readAccounts returns a page of the accounts after an id, shards included. What a budget holds
// stands for all that is under it, and is checked in the budget's own turn.
func readAccounts(ctx context.Context, db *persist.DB, after string) ([]accountRow, error) {
	query := db.Raw(ctx, `
		SELECT `+persist.StateColumns+`, t.created_at, COALESCE(t.parent, ''),
			(SELECT CAST(COALESCE(sum(c.remaining), 0) AS bigint) FROM claims c
				WHERE c.state = 'open' AND c.kind = 'hold' AND c.account = t.id)
			+ (SELECT CAST(COALESCE(sum(b.held), 0) AS bigint) FROM accounts b WHERE b.parent = t.id),
			COALESCE((SELECT e.version FROM runs e WHERE e.account = t.id ORDER BY e.at DESC,
				e.version DESC LIMIT 1), 0),
			`+ownerlessAfter("t.id")+`
		FROM (SELECT * FROM accounts WHERE id > ? ORDER BY id LIMIT ?) t
		ORDER BY t.id`, after, accountsPerPage)
	return persist.Collect(query, func(row persist.Row, a *accountRow) error {
		others := []any{(*persist.Moment)(&a.createdAt), &a.parent, &a.reserved, &a.lastVersion, &a.nextOwnerless}
		return row.Scan(append(persist.StateFields(&a.State), others...)...)
	})
}

// estimateEntries says about how many entries there are, without reading them.
func estimateEntries(ctx context.Context, db *persist.DB) (count int64, err error) {
	err = db.From(ctx, "accounts", "CAST(COALESCE(sum(version), 0) AS bigint)").Row().Scan(&count)
	return count, err
}

// readUpgradedAt returns the ledger's time when it was migrated from an earlier format, or 0 if it never was.
func readUpgradedAt(ctx context.Context, db *persist.DB) (at int64, err error) {
	err = db.From(ctx, "upgrades", "COALESCE(max(at), 0)").Row().Scan(&at)
	return at, err
}

// readShortHistories returns the runs of some accounts that have few, in order, up to each one's lastVersion.
func readShortHistories(ctx context.Context, db *persist.DB, accounts []accountRow) ([]journal.Run, error) {
	from := db.Each("runs", "t.account = w.value->>0 AND t.version <= CAST(w.value->>1 AS bigint)")
	args := persist.Tuples(accounts, func(a accountRow) []any { return []any{a.ID, a.lastVersion} })
	return readRuns(ctx, db, from+" ORDER BY t.account, t.at, t.version", args)
}

// A versionRange is an account's entries from one version to another, which all have the same time.
type versionRange struct {
	account  string
	at       int64
	from, to int64
}

// readRunsIn returns the runs that have entries in any of some ranges.
func readRunsIn(ctx context.Context, db *persist.DB, ranges []versionRange) ([]journal.Run, error) {
	from := db.Each("runs", `t.account = w.value->>0 AND t.at = `+db.TimeIn("w.value->>1")+`
		AND t.version >= CAST(w.value->>2 AS bigint)
		AND t.version - COALESCE(t.count, 1) < CAST(w.value->>3 AS bigint)`)
	args := persist.Tuples(ranges, func(r versionRange) []any {
		return []any{r.account, persist.TimeText(time.UnixMilli(r.at)), r.from, r.to}
	})
	return readRuns(ctx, db, from, args)
}

func readRuns(ctx context.Context, db *persist.DB, from string, args []any) ([]journal.Run, error) {
	var runs []journal.Run
	scan := func(row persist.Row) error {
		runs = append(runs, journal.Run{})
		return persist.ScanRun(row, &runs[len(runs)-1])
	}
	err := db.Probe(ctx, persist.Query{SQL: "SELECT " + persist.RunColumns + from, Args: args, Scan: scan})
	return runs, err
}

// readFormat1Keys returns a page of the uses of keys of format 1, in the order of their index,
// starting with those of a given key.
func readFormat1Keys(ctx context.Context, db *persist.DB, from journal.KeyID) ([]journal.KeyID, error) {
	query := db.From(ctx, "operations", "key, account").
		Where("(key, account) >= (?, ?)", from.Key, from.Account).
		Order("key, account").
		Limit(entriesPerPage)
	return persist.Collect(query, func(row persist.Row, id *journal.KeyID) error {
		return row.Scan(&id.Key, &id.Account)
	})
}

// repairAccount gives an account the figures of its last entry, unless it has changed since it was read.
func repairAccount(ctx context.Context, db *persist.DB, was *journal.State, last *journal.Entry) error {
	_, err := db.Exec(ctx, `
		UPDATE accounts SET balance = ?, held = ?, version = ?, updated_at = ?
		WHERE id = ? AND version = ? AND balance = ?`,
		last.Balance, last.Held, last.Version, db.At(last.At),
		was.ID, was.Version, was.Balance)
	return err
}

// readMendedTimes returns the times that mend-time has given to entries from the future.
func readMendedTimes(ctx context.Context, db *persist.DB) ([]int64, error) {
	query := db.Raw(ctx, "SELECT DISTINCT at FROM incidents WHERE kind = 'time_mended'")
	return persist.Collect(query, persist.ScanMoment)
}
