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
	Parent    string
	// Reserved is what is left of its open holds and those of all budgets under it.
	Reserved int64
	// LastVersion is that of its last entry.
	LastVersion int64
	// Ownerless is the next id that has entries, if it has no account.
	Ownerless string
}

// ownerlessAfter is the SQL for Audited.Ownerless.
func ownerlessAfter(id string) string {
	return `COALESCE((SELECT n.account FROM (SELECT e.account FROM runs e WHERE e.account > ` + id + ` ORDER BY e.account LIMIT 1) n
		WHERE NOT EXISTS (SELECT 1 FROM accounts a WHERE a.id = n.account)), '')`
}

// FirstOwnerless returns the first id that has entries, if it has no account.
func (db *DB) FirstOwnerless(ctx context.Context) (id string, err error) {
	err = db.Raw(ctx, "SELECT "+ownerlessAfter("''")).Row().Scan(&id)
	return id, err
}

// AuditAccounts returns the accounts after an id, shards included. What a budget
// holds stands for all that is under it, and is checked in its own turn.
func (db *DB) AuditAccounts(ctx context.Context, after string, limit int) ([]Audited, error) {
	return Collect(db.Raw(ctx, "SELECT "+StateColumns+`, t.created_at, COALESCE(t.parent, ''),
		(SELECT CAST(COALESCE(sum(c.remaining), 0) AS bigint) FROM claims c WHERE c.state = 'open' AND c.kind = 'hold' AND c.account = t.id)
			+ (SELECT CAST(COALESCE(sum(b.held), 0) AS bigint) FROM accounts b WHERE b.parent = t.id),
		COALESCE((SELECT e.version FROM runs e WHERE e.account = t.id ORDER BY e.at DESC, e.version DESC LIMIT 1), 0),
		`+ownerlessAfter("t.id")+" FROM (SELECT * FROM accounts WHERE id > ? ORDER BY id LIMIT ?) t ORDER BY t.id", after, limit),
		func(r Row, a *Audited) error {
			return r.Scan(append(StateFields(&a.State), (*Moment)(&a.CreatedAt), &a.Parent, &a.Reserved, &a.LastVersion, &a.Ownerless)...)
		})
}

// CountEntries says about how many entries there are, without reading them.
func (db *DB) CountEntries(ctx context.Context) (count int64, err error) {
	err = db.From(ctx, "accounts", "CAST(COALESCE(sum(version), 0) AS bigint)").Row().Scan(&count)
	return count, err
}

// ShortHistories returns the runs of some accounts that have few, up to each
// one's LastVersion, in order.
func (db *DB) ShortHistories(ctx context.Context, accounts []Audited) ([]journal.Run, error) {
	return db.runs(ctx, db.Each("runs", "t.account = w.value->>0 AND t.version <= CAST(w.value->>1 AS bigint)")+
		" ORDER BY t.account, t.at, t.version", Tuples(accounts, func(a Audited) []any { return []any{a.ID, a.LastVersion} }))
}

// Span is an account's entries from one version to another, which all have one time.
type Span struct {
	Account      string
	At, From, To int64
}

// RunsOver returns the runs that have entries of some spans.
func (db *DB) RunsOver(ctx context.Context, spans []Span) ([]journal.Run, error) {
	return db.runs(ctx, db.Each("runs", "t.account = w.value->>0 AND t.at = "+db.TimeIn("w.value->>1")+
		" AND t.version >= CAST(w.value->>2 AS bigint) AND t.version - COALESCE(t.count, 1) < CAST(w.value->>3 AS bigint)"),
		Tuples(spans, func(s Span) []any { return []any{s.Account, TimeText(time.UnixMilli(s.At)), s.From, s.To} }))
}

func (db *DB) runs(ctx context.Context, from string, args []any) (runs []journal.Run, err error) {
	err = db.Probe(ctx, Query{"SELECT " + RunColumns + from, args, func(r Row) error {
		runs = append(runs, journal.Run{})
		return ScanRun(r, &runs[len(runs)-1])
	}})
	return runs, err
}

// OldKeysFrom returns every use of a key of format 1, in index order, starting with those of the given one.
func (db *DB) OldKeysFrom(ctx context.Context, from journal.KeyID, limit int) ([]journal.KeyID, error) {
	return Collect(db.From(ctx, "operations", "key, account").Where("(key, account) >= (?, ?)", from.Key, from.Account).Order("key, account").Limit(limit),
		func(r Row, id *journal.KeyID) error { return r.Scan(&id.Key, &id.Account) })
}

// RepairAccount gives an account the figures of its last entry, unless it has
// changed since it was read.
func (db *DB) RepairAccount(ctx context.Context, was *journal.State, last *journal.Entry) error {
	_, err := db.Exec(ctx, "UPDATE accounts SET balance = ?, held = ?, version = ?, updated_at = ? WHERE id = ? AND version = ? AND balance = ?",
		last.Balance, last.Held, last.Version, db.At(last.At), was.ID, was.Version, was.Balance)
	return err
}
