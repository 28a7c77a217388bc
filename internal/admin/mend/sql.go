package mend

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/persist"
)

// accountsAhead returns a page of the accounts after an id whose last entry is later than now.
func accountsAhead(ctx context.Context, tx *persist.DB, now time.Time, after string) ([]journal.State, error) {
	query := tx.From(ctx, "accounts", persist.StateColumns).
		Where("t.id > ? AND t.updated_at > ?", after, tx.Time(now)).
		Order("t.id").
		Limit(page)
	return persist.Collect(query, persist.ScanState)
}

func setCounters(ctx context.Context, tx *persist.DB, id string, counters *journal.Counters) error {
	var due any
	if counters.Due != 0 {
		due = tx.At(counters.Due)
	}
	_, err := tx.Exec(ctx, "UPDATE accounts SET counters = ?, due_at = ? WHERE id = ?", counters.Text(), due, id)
	return err
}

// runsWithTimes returns a page of an account's runs after a place that have a time among their columns.
func runsWithTimes(ctx context.Context, tx *persist.DB, account string, after persist.Place) ([]journal.Run, error) {
	at := tx.At(after.At)
	query := tx.From(ctx, "runs", persist.RunColumns).
		Where("t.account = ? AND t.at >= ? AND (t.at, t.version) > (?, ?)", account, at, at, after.Version).
		Where(`t.columns LIKE '%at":[%'`).
		Order("t.at, t.version").
		Limit(page)
	return persist.Collect(query, persist.ScanRun)
}

func setColumns(ctx context.Context, tx *persist.DB, run *journal.Run) (err error) {
	if tx.Kind() == "sqlite" {
		_, err = tx.Exec(ctx, "UPDATE run_arrays SET columns = ? WHERE account = ? AND version = ?",
			run.Columns, run.Account, run.Version)
		return err
	}
	_, err = tx.Exec(ctx, "UPDATE runs SET columns = ? WHERE account = ? AND at = ? AND version = ?",
		run.Columns, run.Account, tx.At(run.At), run.Version)
	return err
}

func countEntriesAhead(ctx context.Context, tx *persist.DB, now time.Time) (entries int64, err error) {
	const sum = "CAST(COALESCE(sum(COALESCE(t.count, 1)), 0) AS bigint)"
	err = tx.From(ctx, "runs", sum).Where("t.at > ?", tx.Time(now)).Row().Scan(&entries)
	return entries, err
}

// noLater is the SQL that sets a column to now if it is later.
func noLater(column string) string {
	return column + " = CASE WHEN " + column + " > @now THEN @now ELSE " + column + " END"
}

// bringBack replaces by now every later time that has a column of its own. That keeps each
// account's entries in the order of their versions, and each key at its run.
func bringBack(ctx context.Context, tx *persist.DB, now time.Time) error {
	// A hold and a transfer in transit start their lifetimes again.
	runs := "runs"
	newExpiry := "CAST(@now AS timestamptz) + make_interval(secs => extract(epoch FROM expires_at - at))"
	if tx.Kind() == "sqlite" {
		runs = "run_figures"
		newExpiry = `strftime('%Y-%m-%dT%H:%M:%fZ',
			unixepoch(@now, 'subsec') + unixepoch(expires_at, 'subsec') - unixepoch(at, 'subsec'), 'unixepoch')`
	}
	statements := []string{
		// A grant whose end its account has passed stays ended, so that no refund brings it back.
		// This comes before the accounts lose their times.
		`UPDATE claims SET expires_at = @now WHERE kind = 'credit' AND expires_at > @now
			AND expires_at <= (SELECT a.updated_at FROM accounts a WHERE a.id = claims.account)`,
		"UPDATE claims SET expires_at = " + newExpiry + " WHERE at > @now AND kind IN ('hold', 'flight')",
		"UPDATE claims SET at = @now WHERE at > @now",
		"UPDATE " + runs + " SET at = @now, expires_at = " + newExpiry + ", " + noLater("reserved_at") +
			" WHERE at > @now",
		"UPDATE keys SET at = @now WHERE at > @now",
		"UPDATE operations SET at = @now WHERE at > @now",
		"UPDATE commits SET at = @now, " + noLater("first_at") + " WHERE at > @now",
		"UPDATE flights SET " + noLater("sent_at") + ", " + noLater("ended_at") +
			" WHERE sent_at > @now OR ended_at > @now",
		"UPDATE past_settings SET at = @now WHERE at > @now",
		"UPDATE accounts SET updated_at = @now, " + noLater("created_at") + " WHERE updated_at > @now",
		"UPDATE outbox SET " + noLater("at") + ", " + noLater("due_at") + ", " + noLater("since") +
			" WHERE at > @now OR due_at > @now OR since > @now",
		"UPDATE incidents SET at = @now WHERE at > @now",
		"DELETE FROM instances WHERE seen_at > @now",
		"UPDATE partition_cursors SET at = @milliseconds WHERE at > @milliseconds",
		// A lock cannot be in the future. One that is becomes a lock of the present.
		`INSERT INTO locks (locked_before, enforced_at)
			SELECT CAST(@milliseconds AS bigint), CAST(@milliseconds AS bigint)
			WHERE EXISTS (SELECT 1 FROM locks WHERE locked_before > @milliseconds) ON CONFLICT DO NOTHING`,
		"DELETE FROM locks WHERE locked_before > @milliseconds",
		"UPDATE locks SET enforced_at = @milliseconds WHERE enforced_at > @milliseconds",
		"UPDATE upgrades SET at = @milliseconds WHERE at > @milliseconds",
	}
	args := map[string]any{"now": tx.Time(now), "milliseconds": now.UnixMilli()}
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement, args); err != nil {
			return err
		}
	}
	// Entries have moved to other quarter hours, so their job must make the rollups again.
	_, err := tx.Exec(ctx, "DELETE FROM rollups")
	return err
}
