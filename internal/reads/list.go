package reads

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// Accounts returns a page of the live accounts that a query selects. The page ends early if its
// accounts are large, or if few of those that it examines need attention.
func (r *Reader) Accounts(ctx context.Context, query ledger.AccountQuery) (ledger.Page[ledger.Account], error) {
	_, after, err := parseBookmark(query.After)
	if err != nil {
		return ledger.Page[ledger.Account]{}, err
	}
	list := accountList{
		reader:   r,
		query:    query,
		budget:   history.NewBudget(query.Limit),
		page:     ledger.Page[ledger.Account]{Data: []ledger.Account{}},
		examined: after,
	}
	err = list.fill(ctx)
	return list.page, err
}

// accountList is a page of accounts while it is filled.
type accountList struct {
	reader *Reader
	query  ledger.AccountQuery
	budget *history.Budget
	page   ledger.Page[ledger.Account]
	// examined is the last id that is on the page, or has been found not to belong there.
	examined string
}

func (l *accountList) fill(ctx context.Context) error {
	// One more than the page takes shows that there is a next one.
	limit := l.query.Limit + 1
	if l.query.Attention {
		limit = ledger.MaxPage + 1
	}
	began := time.Now()
	for {
		rows, err := l.reader.listSizes(ctx, l.query, l.examined, limit)
		if err != nil {
			return err
		}
		isLast := len(rows) < limit
		for len(rows) > 0 {
			batch := nextBatch(rows)
			rows = rows[len(batch):]
			if err := l.examine(ctx, batch); err != nil || l.page.Next != nil {
				return err
			}
			if time.Since(began) > searchTime && (len(rows) > 0 || !isLast) {
				l.end()
				return nil
			}
		}
		if isLast {
			return nil
		}
	}
}

// end gives the page its next.
func (l *accountList) end() { l.page.Next = new(bookmark(0, l.examined)) }

// examine adds those of some accounts that belong on the page. It ends the page if one does not fit.
func (l *accountList) examine(ctx context.Context, batch []sizedAccount) error {
	accounts, err := l.load(ctx, batch)
	if err != nil {
		return err
	}
	for i, account := range accounts {
		if account != nil {
			if len(l.page.Data) == l.query.Limit || !l.budget.Take(batch[i].shownBytes) {
				l.end()
				return nil
			}
			l.page.Data = append(l.page.Data, *account)
		}
		l.examined = batch[i].id
	}
	return nil
}

// load reads accounts as they are now, within the memory that large reads share. It gives nil for one that
// does not belong on the page.
func (l *accountList) load(ctx context.Context, batch []sizedAccount) (accounts []*ledger.Account, err error) {
	ids := make([]string, len(batch))
	bytes := 0
	for i, row := range batch {
		ids[i] = row.id
		bytes += row.storedBytes
	}
	err = l.reader.loader.WithMemory(ctx, bytes, func() error {
		if l.query.Attention {
			accounts, err = l.reader.needingAttention(ctx, ids, l.query.Amount)
		} else {
			accounts, err = l.reader.Live(ctx, ids)
		}
		return err
	})
	return accounts, err
}

// sizedAccount is an account's id, and how large it is.
type sizedAccount struct {
	id string
	// shownBytes counts its settings, and storedBytes also its grants and counters.
	shownBytes, storedBytes int
}

// nextBatch returns as many of the first accounts as one read may load, and at least one.
func nextBatch(rows []sizedAccount) []sizedAccount {
	bytes := 0
	for i, row := range rows {
		bytes += row.storedBytes
		if i > 0 && bytes > history.BatchBytes {
			return rows[:i]
		}
	}
	return rows
}

func (r *Reader) listSizes(
	ctx context.Context, query ledger.AccountQuery, after string, limit int,
) ([]sizedAccount, error) {
	const columns = "t.id, octet_length(CAST(t.settings AS text)), octet_length(t.counters)"
	rows := r.selectAccounts(ctx, columns, query, after).Limit(limit)
	return persist.Collect(rows, func(row persist.Row, a *sizedAccount) error {
		err := row.Scan(&a.id, &a.shownBytes, &a.storedBytes)
		a.storedBytes += a.shownBytes
		return err
	})
}

// IDs lists up to so many of the committed accounts whose ids start with a prefix.
func (r *Reader) IDs(ctx context.Context, prefix string, limit int) ([]string, error) {
	rows := r.selectAccounts(ctx, "t.id", ledger.AccountQuery{Prefix: prefix}, "").Limit(limit)
	return persist.Collect(rows, persist.ScanText)
}

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// selectAccounts starts a query of the accounts after an id that have a query's prefix, parent and text.
func (r *Reader) selectAccounts(ctx context.Context, columns string, query ledger.AccountQuery, after string) *gorm.DB {
	rows := r.selectRange(ctx, columns, history.IDsOf(access.Span{Prefix: query.Prefix}).After(after))
	if query.Parent != "" {
		rows = rows.Where("t.parent = ?", query.Parent)
	}
	if query.Contains != "" {
		pattern := "%" + likeEscaper.Replace(strings.ToLower(query.Contains)) + "%"
		rows = rows.Where("lower(t.id) LIKE ? ESCAPE '!'", pattern)
	}
	return rows
}

// selectRange starts a query of a range of accounts, by id and without shards.
func (r *Reader) selectRange(ctx context.Context, columns string, ids history.IDs) *gorm.DB {
	return r.db.From(ctx, "accounts", columns).
		Where("t.id >= ? AND t.id < ? AND t.id NOT LIKE '%#%'", ids.First, ids.Below).
		Order("t.id")
}
