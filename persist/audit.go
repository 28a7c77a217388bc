package persist

import (
	"context"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
)

// The reads here are short pages: a long snapshot would bloat the hot rows.

// Audited is an account, and what other tables say of it in the same snapshot.
type Audited struct {
	journal.State
	CreatedAt int64
	// Reserved is what is left of its open holds and those of its budgets.
	Reserved int64
	// LastVersion is that of its last entry.
	LastVersion int64
	// Stray is the next id that has entries, if it has no account.
	Stray string
}

// strayAfter is the SQL for Audited.Stray.
func strayAfter(id string) string {
	return `COALESCE((SELECT n.account FROM (SELECT e.account FROM entries e WHERE e.account > ` + id + ` ORDER BY e.account LIMIT 1) n
		WHERE NOT EXISTS (SELECT 1 FROM accounts a WHERE a.id = n.account)), '')`
}

// FirstStray returns the first id that has entries, if it has no account.
func (db *DB) FirstStray(ctx context.Context) (id string, err error) {
	err = db.reads.WithContext(ctx).Raw("SELECT " + strayAfter("''")).Row().Scan(&id)
	return id, err
}

// AuditAccounts returns the accounts after an id, shards included.
func (db *DB) AuditAccounts(ctx context.Context, after string, limit int) ([]Audited, error) {
	const held = "SELECT CAST(COALESCE(sum(c.remaining), 0) AS bigint) FROM claims c WHERE c.state = 'open' AND c.kind = 'hold' AND c.account "
	return collect(ctx, db.reads, func(r row, a *Audited) error {
		return r.Scan(append(stateFields(&a.State), (*moment)(&a.CreatedAt), &a.Reserved, &a.LastVersion, &a.Stray)...)
	}, "SELECT "+stateColumns+`, t.created_at,
		(`+held+`= t.id) + COALESCE((SELECT CAST(sum((`+held+`= b.id)) AS bigint) FROM accounts b WHERE b.parent = t.id), 0),
		COALESCE((SELECT e.version FROM entries e WHERE e.account = t.id ORDER BY e.at DESC, e.version DESC LIMIT 1), 0),
		`+strayAfter("t.id")+" FROM (SELECT * FROM accounts WHERE id > ? ORDER BY id LIMIT ?) t ORDER BY t.id", after, limit)
}

// CountEntries says about how many entries there are, without reading them.
func (db *DB) CountEntries(ctx context.Context) (count int64, err error) {
	err = db.reads.WithContext(ctx).Raw("SELECT CAST(COALESCE(sum(version), 0) AS bigint) FROM accounts").Row().Scan(&count)
	return count, err
}

// RetiredBefore returns the time from before which an operator may have dropped the entries.
func (db *DB) RetiredBefore(ctx context.Context) (int64, error) {
	if db.Kind() != "postgres" {
		return 0, nil
	}
	name, err := first(collect(ctx, db.reads, scanID, `SELECT relname FROM pg_class JOIN pg_inherits ON inhrelid = oid
		WHERE inhparent = 'entries'::regclass ORDER BY relname LIMIT 1`))
	if name == nil {
		return 0, err
	}
	month, err := time.Parse("entries_2006_01", *name)
	return month.UnixMilli(), err
}

// ShortHistories returns the entries of some accounts that have few, up to each
// one's LastVersion, in order.
func (db *DB) ShortHistories(ctx context.Context, accounts []Audited) ([]journal.Line, error) {
	return db.lines(ctx, db.dialect.each("entries", "t.account = w.value->>0 AND t.version <= CAST(w.value->>1 AS bigint)")+
		" ORDER BY t.account, t.at, t.version", tuples(accounts, func(a Audited) []any { return []any{a.ID, a.LastVersion} }))
}

// LinesAt returns the entries that exist among those with these accounts, times and versions.
func (db *DB) LinesAt(ctx context.Context, places []*journal.Line) ([]journal.Line, error) {
	return db.lines(ctx, db.dialect.each("entries", db.dialect.lineAt()), linePlaces(places))
}

func (db *DB) lines(ctx context.Context, from string, args []any) (lines []journal.Line, err error) {
	err = db.dialect.lookUp(ctx, []query{{"SELECT " + lineColumns + from, args, func(r row) error {
		lines = append(lines, journal.Line{})
		return scanLine(r, &lines[len(lines)-1])
	}}})
	return lines, err
}

// KeysFrom returns every stored use of a key, in index order, starting with those of the given one.
func (db *DB) KeysFrom(ctx context.Context, from journal.KeyID, limit int) ([]journal.KeyID, error) {
	return collect(ctx, db.reads, func(r row, id *journal.KeyID) error { return r.Scan(&id.Key, &id.Account) },
		"SELECT key, account FROM operations WHERE (key, account) >= (?, ?) ORDER BY key, account LIMIT ?", from.Key, from.Account, limit)
}

// KeyUses returns the versions at which a key was used, in order.
func (db *DB) KeyUses(ctx context.Context, id journal.KeyID, limit int) ([]int64, error) {
	return collect(ctx, db.reads, func(r row, version *int64) error { return r.Scan(version) },
		"SELECT version FROM operations WHERE key = ? AND account = ? ORDER BY version LIMIT ?", id.Key, id.Account, limit)
}

// RepairAccount gives an account the figures of its last entry, unless it has
// changed since it was read.
func (db *DB) RepairAccount(ctx context.Context, was *journal.State, last *journal.Line) error {
	return db.writes.WithContext(ctx).Exec(
		"UPDATE accounts SET balance = ?, held = ?, version = ?, updated_at = ? WHERE id = ? AND version = ? AND balance = ?",
		last.Balance, last.Held, last.Version, db.at(last.At), was.ID, was.Version, was.Balance).Error
}
