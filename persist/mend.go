package persist

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
)

// The writes here bring times back that a fast clock has put ahead. They are for a ledger that no instance serves.

// Atomically runs work in one transaction with no time limit. The DB that it gets serves
// only ordinary reads and writes, one at a time.
func (db *DB) Atomically(ctx context.Context, work func(tx *DB) error) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		if db.Kind() == "postgres" {
			err := tx.Exec("SELECT set_config('statement_timeout', '0', true), set_config('synchronous_commit', 'on', true)").Error
			if err != nil {
				return err
			}
		}
		return work(&DB{reads: tx, writes: tx, dialect: db.dialect})
	})
}

// AccountsAhead returns the accounts after an id whose last entry is later than now.
func (db *DB) AccountsAhead(ctx context.Context, now int64, after string, limit int) ([]journal.State, error) {
	return Collect(db.From(ctx, "accounts", StateColumns).Where("t.id > ? AND t.updated_at > ?", after, db.At(now)).Order("t.id").Limit(limit), ScanState)
}

// SetCounters replaces an account's counters.
func (db *DB) SetCounters(ctx context.Context, id string, counters *journal.Counters) error {
	var due any
	if counters.Due != 0 {
		due = db.At(counters.Due)
	}
	return db.writes.WithContext(ctx).Exec("UPDATE accounts SET counters = ?, due_at = ? WHERE id = ?", counters.Text(), due, id).Error
}

// RunsAhead returns an account's runs after a place that have a time among their columns.
func (db *DB) RunsAhead(ctx context.Context, account string, after Place, limit int) ([]journal.Run, error) {
	at := db.At(after.At)
	return Collect(db.From(ctx, "runs", RunColumns).Where(`t.account = ? AND t.at >= ? AND (t.at, t.version) > (?, ?) AND t.columns LIKE '%at":[%'`,
		account, at, at, after.Version).Order("t.at, t.version").Limit(limit), ScanRun)
}

// SetColumns replaces a run's columns.
func (db *DB) SetColumns(ctx context.Context, run *journal.Run) error {
	tx := db.writes.WithContext(ctx).Where("account = ? AND version = ?", run.Account, run.Version)
	if db.Kind() == "sqlite" {
		return tx.Table("run_arrays").Update("columns", run.Columns).Error
	}
	return tx.Table("runs").Where("at = ?", db.At(run.At)).Update("columns", run.Columns).Error
}

// BringBack makes now of every later time in a column of its own, and counts the entries that had one.
// That keeps each account's entries in the order of their versions, and each key at its run. Holds and flights keep their lifetimes.
func (db *DB) BringBack(ctx context.Context, now int64) (entries int64, err error) {
	runs, expiry := "runs", "CAST(@now AS timestamptz) + make_interval(secs => extract(epoch FROM expires_at - at))"
	if db.Kind() == "sqlite" {
		runs = "run_figures"
		expiry = "strftime('%Y-%m-%dT%H:%M:%fZ', unixepoch(@now, 'subsec') + unixepoch(expires_at, 'subsec') - unixepoch(at, 'subsec'), 'unixepoch')"
	}
	back := func(column string) string {
		return column + " = CASE WHEN " + column + " > @now THEN @now ELSE " + column + " END"
	}
	err = db.From(ctx, "runs", "CAST(COALESCE(sum(COALESCE(t.count, 1)), 0) AS bigint)").Where("t.at > ?", db.At(now)).Row().Scan(&entries)
	for _, statement := range []string{
		"UPDATE " + runs + " SET at = @now, expires_at = " + expiry + ", " + back("reserved_at") + " WHERE at > @now",
		"UPDATE keys SET at = @now WHERE at > @now",
		"UPDATE operations SET at = @now WHERE at > @now",
		"UPDATE commits SET at = @now, " + back("first_at") + " WHERE at > @now",
		"UPDATE flights SET " + back("sent_at") + ", " + back("ended_at") + " WHERE sent_at > @now OR ended_at > @now",
		"UPDATE past_settings SET at = @now WHERE at > @now",
		"UPDATE accounts SET updated_at = @now, " + back("created_at") + " WHERE updated_at > @now",
		"UPDATE claims SET at = @now, expires_at = CASE WHEN kind IN ('hold', 'flight') THEN " + expiry + " ELSE expires_at END WHERE at > @now",
		"UPDATE outbox SET " + back("at") + ", " + back("due_at") + " WHERE at > @now OR due_at > @now",
		"UPDATE incidents SET at = @now WHERE at > @now",
		"DELETE FROM instances WHERE seen_at > @now",
		"UPDATE partitions SET at = @milliseconds WHERE at > @milliseconds",
	} {
		if err == nil {
			err = db.writes.WithContext(ctx).Exec(statement, map[string]any{"now": db.Time(time.UnixMilli(now)), "milliseconds": now}).Error
		}
	}
	if err == nil {
		// Entries have moved to other quarter hours. The job sums them again.
		err = db.writes.WithContext(ctx).Exec("DELETE FROM subtotals").Error
	}
	return entries, err
}
