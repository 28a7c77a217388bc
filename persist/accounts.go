package persist

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// AccountIDs returns the ids that a query selects, but for its Attention and Paging, in order, after the given one.
// The shards of split accounts are left out.
func (db *DB) AccountIDs(ctx context.Context, q ledger.AccountQuery, after string, limit int) ([]string, error) {
	return Collect(db.selected(ctx, "id", q, after).Limit(limit), ScanText)
}

// AccountsAfter is AccountIDs with the committed states.
func (db *DB) AccountsAfter(ctx context.Context, q ledger.AccountQuery, after string, limit int) ([]journal.State, error) {
	return Collect(db.selected(ctx, StateColumns, q, after).Limit(limit), ScanState)
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

func (db *DB) selected(ctx context.Context, columns string, q ledger.AccountQuery, after string) *gorm.DB {
	// No character of an id is as high as DEL, or as low as "!".
	rows := db.From(ctx, "accounts", columns).Where("id >= ? AND id < ? AND id NOT LIKE '%#%'", max(q.Prefix, after+"!"), q.Prefix+"\x7f")
	if q.Parent != "" {
		rows = rows.Where("parent = ?", q.Parent)
	}
	if q.Contains != "" {
		rows = rows.Where("lower(id) LIKE ? ESCAPE '!'", "%"+likeEscaper.Replace(strings.ToLower(q.Contains))+"%")
	}
	return rows.Order("id")
}

// Accounts returns the committed states of those of some accounts that exist, in no order.
func (db *DB) Accounts(ctx context.Context, ids []string) (states []journal.State, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var found journal.Found
	err = db.Probe(ctx, db.accountsQuery(ids, &found))
	for _, state := range found.Accounts {
		states = append(states, *state)
	}
	return states, err
}

// Account returns an account's committed state, or nil.
func (db *DB) Account(ctx context.Context, id string) (*journal.State, error) {
	var found journal.Found
	err := db.Probe(ctx, db.accountsQuery([]string{id}, &found))
	return found.Accounts[id], err
}

// CreatedAt returns the time of an account's opening entry, or nil if there is no such account.
func (db *DB) CreatedAt(ctx context.Context, account string) (*int64, error) {
	return First(Collect(db.From(ctx, "accounts", "created_at").Where("id = ?", account), ScanMoment))
}

// Unposted returns accounts that have money to post, after the given one in
// the order of target and id.
func (db *DB) Unposted(ctx context.Context, afterTarget, afterID string, limit int) ([]journal.State, error) {
	return Collect(db.From(ctx, "accounts", StateColumns).
		Where("t.posting_to IS NOT NULL AND (t.posting_to, t.id) > (?, ?) AND t.unposted", afterTarget, afterID).
		Order("t.posting_to, t.id").Limit(limit), ScanState)
}

// Due is an account that the upkeep job has entries to write for, from a time on.
type Due struct {
	At      int64
	Account string
}

// DueAccounts returns those whose time has come, earliest first, after the given one.
func (db *DB) DueAccounts(ctx context.Context, after Due, now int64, limit int) ([]Due, error) {
	return Collect(db.From(ctx, "accounts", "due_at, id").
		Where("due_at IS NOT NULL AND (due_at, id) > (?, ?) AND due_at <= ?", db.At(after.At), after.Account, db.At(now)).
		Order("due_at, id").Limit(limit), func(r Row, d *Due) error { return r.Scan((*Moment)(&d.At), &d.Account) })
}
