package reads

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/engine"
	"github.com/hotledger/hotledger/internal/history"
	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/persist"
)

// period is from one time, in Unix milliseconds, until before another.
type period struct{ from, to int64 }

// Balances returns a page of the caller's accounts, by id, with their figures over a period.
func (r *Reader) Balances(ctx context.Context, query ledger.BalancesQuery) (page ledger.BalancesPage, err error) {
	to, after, err := parseBookmark(query.After)
	if err != nil {
		return page, err
	}
	isFirstPage := query.After == ""
	if isFirstPage {
		to, err = r.cutOff(ctx, query)
		if err != nil {
			return page, err
		}
	}
	p := period{from: min(to, max(0, history.Millis(query.From))), to: to}
	scope := access.From(ctx).Scope.Under(query.Prefix)

	// One more than the page takes shows that there is a next one.
	var rows []balanceRow
	for _, span := range scope {
		some, err := r.readBalanceRows(ctx, history.IDsOf(span).After(after), p, query.Limit+1-len(rows))
		if err != nil {
			return page, err
		}
		rows = append(rows, some...)
		if len(rows) > query.Limit {
			break
		}
	}

	page.To = time.UnixMilli(to).UTC()
	page.Data, err = r.showBalances(ctx, rows[:min(len(rows), query.Limit)], p, scope)
	if err != nil {
		return page, err
	}
	if shown := len(page.Data); shown < len(rows) {
		page.Next = new(bookmark(to, page.Data[shown-1].Account))
	}
	if isFirstPage {
		page.InFlight, err = r.inTransit(ctx, scope, p)
	}
	return page, err
}

// cutOff returns the end of a period, once every entry before it is committed. Later pages then see
// the same books.
func (r *Reader) cutOff(ctx context.Context, query ledger.BalancesQuery) (int64, error) {
	now := r.engine.Now()
	switch latest := now.Add(clockSlack); {
	case query.To.After(latest):
		return 0, errFuture("to", query.To, now)
	case query.From.After(latest):
		return 0, ledger.Invalid("from is %s, which is in the future", query.From.UTC().Format(time.RFC3339))
	}
	to := now.UnixMilli() + 1
	if !query.To.IsZero() {
		to = history.Millis(query.To)
	}

	cursors, err := r.db.Cursors(ctx)
	if err != nil {
		return 0, err
	}
	failures := make([]error, r.engine.Partitions)
	r.engine.Each(func(p *engine.Partition) {
		if p.Index >= len(cursors) || cursors[p.Index].At < to {
			failures[p.Index] = commitUpTo(ctx, p, time.UnixMilli(to))
		}
	})
	if errors.Join(failures...) != nil {
		return 0, engine.Unavailable("not every partition is known to have committed its entries " +
			"up to the end of the period")
	}
	return to, nil
}

// commitUpTo returns once all of a partition's entries before a time are committed. It first waits
// for the partition's own clock to pass that time, so that no more can be added.
func commitUpTo(ctx context.Context, p *engine.Partition, end time.Time) error {
	clock, err := p.Clock(ctx)
	if err != nil {
		return err
	}
	select {
	case <-time.After(end.Sub(clock)):
		return p.Sync(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// showBalances shows the first of some rows. It stops early if they take long, as those of split
// accounts and of retired months can.
func (r *Reader) showBalances(
	ctx context.Context, rows []balanceRow, p period, scope access.Scope,
) ([]ledger.Balance, error) {
	balances := make([]ledger.Balance, 0, len(rows))
	parents := map[string]string{}
	began := time.Now()
	for i := range rows {
		balance, err := r.showBalance(ctx, &rows[i], p)
		if err != nil {
			return nil, err
		}
		balance.Nested, err = r.hasLevelIn(ctx, balance.Parent, scope, parents)
		if err != nil {
			return nil, err
		}
		balances = append(balances, balance)
		if time.Since(began) > searchTime {
			break
		}
	}
	return balances, nil
}

func (r *Reader) showBalance(ctx context.Context, row *balanceRow, p period) (ledger.Balance, error) {
	total, err := r.totalOfRow(ctx, row, p)
	balance := row.balance
	balance.Opening = total.Opening
	balance.In = total.In
	balance.Out = total.Out
	balance.Closing = total.Closing
	if total.overflow {
		balance.In = math.MaxInt64
		balance.Out = math.MaxInt64
		balance.Overflow = true
	}
	return balance, err
}

func (r *Reader) totalOfRow(ctx context.Context, row *balanceRow, p period) (periodTotal, error) {
	if row.opening != nil && row.closing != nil {
		return totalBetween(row.opening, row.closing), nil
	}
	account, err := r.readStored(ctx, row.balance.Account)
	if err != nil {
		return periodTotal{}, err
	}
	parts, err := r.readParts(ctx, account)
	if err != nil {
		return periodTotal{}, err
	}
	totals, err := r.totalParts(ctx, parts, []int64{p.from, p.to})
	if err != nil {
		return periodTotal{}, err
	}
	return totals[0], nil
}

// hasLevelIn reports whether an account or any of its ancestors is in a scope. Ids need not nest as
// their accounts do, so a scope can skip a level. parents remembers the parents that were read.
func (r *Reader) hasLevelIn(
	ctx context.Context, id string, scope access.Scope, parents map[string]string,
) (bool, error) {
	for id != "" && !scope.Has(id) {
		if _, ok := parents[id]; !ok {
			account, err := r.readStored(ctx, id)
			if err != nil {
				return false, err
			}
			parents[id] = account.terms.Parent
		}
		id = parents[id]
	}
	return id != "", nil
}

// balanceRow is what a page keeps of an account. It has none of its grants and settings, which can be large.
type balanceRow struct {
	// balance has no figures yet.
	balance ledger.Balance
	// opening and closing are the figures at the period's bounds. Either is nil if it takes
	// queries of its own, as it does for a split account or after an entry that is retired.
	opening, closing *journal.Entry
}

// readBalanceRows returns the first accounts of a range that were opened before a period's end.
func (r *Reader) readBalanceRows(ctx context.Context, ids history.IDs, p period, limit int) ([]balanceRow, error) {
	const probe = `CASE WHEN t.updated_at >= ? AND t.created_at < ? THEN (
		SELECT r.balance || ' ' || r.inflow || ' ' || r.laps FROM runs r
		WHERE r.account = t.id AND r.at < ? ORDER BY r.at DESC, r.version DESC LIMIT 1) END`
	const sql = "SELECT " + persist.StateColumns + ", t.created_at, " + probe + ", " + probe + " FROM (?) t ORDER BY t.id"
	from, to := r.db.At(p.from), r.db.At(p.to)
	accounts := r.selectRange(ctx, "*", ids).Where("t.created_at < ?", to).Limit(limit)
	query := r.db.Raw(ctx, sql, from, from, from, to, to, to, accounts)
	return persist.Collect(query, p.scanBalanceRow)
}

func (p period) scanBalanceRow(row persist.Row, b *balanceRow) error {
	var state journal.State
	var createdAt int64
	var opening, closing *string
	fields := append(persist.StateFields(&state), (*persist.Moment)(&createdAt), &opening, &closing)
	if err := row.Scan(fields...); err != nil {
		return err
	}
	account, err := decode(&state)
	if err != nil {
		return err
	}
	b.balance = ledger.Balance{
		Account:  account.ID,
		Currency: account.terms.Currency,
		Scale:    account.terms.Scale,
		Kind:     account.terms.Kind,
		Parent:   account.terms.Parent,
	}
	if account.isSplit() {
		return nil
	}

	figuresBefore := func(bound int64, probed *string) (*journal.Entry, error) {
		switch {
		case createdAt >= bound:
			return &journal.Entry{}, nil
		case state.At < bound:
			return latestFigures(&state), nil
		case probed == nil:
			return nil, nil
		}
		var figures journal.Entry
		_, err := fmt.Sscan(*probed, &figures.Balance, &figures.TotalInLow, &figures.TotalInHigh)
		return &figures, err
	}
	b.opening, err = figuresBefore(p.from, opening)
	if err != nil {
		return err
	}
	b.closing, err = figuresBefore(p.to, closing)
	return err
}
