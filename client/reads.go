package client

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

// Account reads an account's live state.
func (c *Client) Account(ctx context.Context, id string) (*ledger.Account, error) {
	return c.readAccount(ctx, id, nil)
}

// AccountFor is Account with what a debit that has some metadata could spend, which restricted grants may pay.
func (c *Client) AccountFor(ctx context.Context, id string, metadata ledger.Metadata) (*ledger.Account, error) {
	query := url.Values{}
	for name, value := range metadata {
		query.Set("metadata."+name, value)
	}
	return c.readAccount(ctx, id, query)
}

// AccountAt reads an account's figures as they were at a past time.
func (c *Client) AccountAt(ctx context.Context, id string, at time.Time) (*ledger.Account, error) {
	return c.readAccount(ctx, id, url.Values{"at": {timeText(at)}})
}

func (c *Client) readAccount(ctx context.Context, id string, query url.Values) (*ledger.Account, error) {
	// An empty id would name another route.
	if problem := ledger.CheckID("account", id); problem != nil {
		return nil, problem
	}
	return readMatching(ctx, c, get(accountPath(id), query), subject{account: id}.matchesAccount)
}

// Operation looks an operation up by its key. ledger.OperationNotFound does not
// end a doubt, since the operation may still be on its way; [Client.Resolve] does.
func (c *Client) Operation(ctx context.Context, account, key string) (*ledger.Result, error) {
	if problem := ledger.CheckID("account", account); problem != nil {
		return nil, problem
	}
	r := get(accountPath(account)+"/operations", url.Values{"key": {key}})
	return readMatching(ctx, c, r, subject{account: account, key: key}.matchesResult)
}

// Accounts lists the live accounts whose ids start with prefix. Like every
// list, it fetches a page at a time and ends after the first error.
func (c *Client) Accounts(ctx context.Context, prefix string) iter.Seq2[ledger.Account, error] {
	return c.FindAccounts(ctx, ledger.AccountQuery{Prefix: prefix})
}

// FindAccounts lists the live accounts that a query selects. Its Limit is the size of a page, not of the list.
func (c *Client) FindAccounts(ctx context.Context, query ledger.AccountQuery) iter.Seq2[ledger.Account, error] {
	values := pagingValues(query.Paging)
	setText(values, "prefix", query.Prefix)
	setText(values, "parent", query.Parent)
	setText(values, "contains", query.Contains)
	if query.Attention {
		values.Set("attention", "true")
	}
	setAmount(values, query.Amount)
	return list[ledger.Account](ctx, c, "/v1/accounts", values)
}

// Entries lists an account's committed history. The query's Limit is the size
// of a page, not of the list.
func (c *Client) Entries(ctx context.Context, query ledger.HistoryQuery) iter.Seq2[ledger.Entry, error] {
	values := historyValues(query)
	if query.Descending {
		values.Set("order", "desc")
	}
	return list[ledger.Entry](ctx, c, accountPath(query.Account)+"/entries", values)
}

// Summaries lists an account's totals for each of the query's periods.
func (c *Client) Summaries(ctx context.Context, query ledger.HistoryQuery) iter.Seq2[ledger.Summary, error] {
	values := historyValues(query)
	setText(values, "period", string(query.Period))
	return list[ledger.Summary](ctx, c, accountPath(query.Account)+"/summary", values)
}

// Grants reads an account's live grants, in spending order.
func (c *Client) Grants(ctx context.Context, account string) ([]ledger.Grant, error) {
	return c.grants(ctx, account, nil)
}

// GrantsAt reads them as they were at a past time.
func (c *Client) GrantsAt(ctx context.Context, account string, at time.Time) ([]ledger.Grant, error) {
	return c.grants(ctx, account, url.Values{"at": {timeText(at)}})
}

func (c *Client) grants(ctx context.Context, account string, query url.Values) ([]ledger.Grant, error) {
	if problem := ledger.CheckID("account", account); problem != nil {
		return nil, problem
	}
	page, err := read[ledger.Page[ledger.Grant]](ctx, c, get(accountPath(account)+"/grants", query))
	if err != nil {
		return nil, err
	}
	return page.Data, nil
}

// Holds lists an account's open holds.
func (c *Client) Holds(ctx context.Context, account string) iter.Seq2[ledger.OpenHold, error] {
	return c.FindHolds(ctx, ledger.HoldQuery{Account: account})
}

// FindHolds lists the holds that a query selects. Its Limit is the size of a page, not of the list.
func (c *Client) FindHolds(ctx context.Context, query ledger.HoldQuery) iter.Seq2[ledger.OpenHold, error] {
	values := pagingValues(query.Paging)
	if query.Budgets {
		values.Set("budgets", "true")
	}
	if query.Charged {
		values.Set("charged", "true")
	}
	return list[ledger.OpenHold](ctx, c, accountPath(query.Account)+"/holds", values)
}

// Items lists the open items of a suspense register.
func (c *Client) Items(ctx context.Context, account string) iter.Seq2[ledger.OpenItem, error] {
	return list[ledger.OpenItem](ctx, c, accountPath(account)+"/items", pagingValues(ledger.Paging{}))
}

// Status reads the health of the service and its stores.
func (c *Client) Status(ctx context.Context) (*ledger.Status, error) {
	return read[ledger.Status](ctx, c, get("/v1/status", nil))
}

// Alive asks /healthz, once.
func (c *Client) Alive(ctx context.Context) error { return c.probe(ctx, "/healthz") }

// Ready asks /readyz, once. It fails while the instance starts or drains.
func (c *Client) Ready(ctx context.Context) error { return c.probe(ctx, "/readyz") }

func (c *Client) probe(ctx context.Context, path string) error {
	if _, failed := c.attempt(ctx, get(path, nil), new([]byte)); failed != nil {
		return failed.err
	}
	return nil
}

func timeText(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// setText sets a query parameter, unless its value is empty.
func setText(values url.Values, name, text string) {
	if text != "" {
		values.Set(name, text)
	}
}

// setTime sets a query parameter, unless its value is the zero time.
func setTime(values url.Values, name string, t time.Time) {
	if !t.IsZero() {
		values.Set(name, timeText(t))
	}
}

// pagingValues asks for the largest pages, unless the caller has chosen a size.
func pagingValues(paging ledger.Paging) url.Values {
	values := url.Values{"limit": {strconv.Itoa(cmp.Or(paging.Limit, ledger.MaxPage))}}
	setText(values, "after", paging.After)
	return values
}

func historyValues(query ledger.HistoryQuery) url.Values {
	values := pagingValues(query.Paging)
	setTime(values, "from", query.From)
	setTime(values, "to", query.To)
	setText(values, "ref", query.Ref)
	if query.Shard != nil {
		values.Set("shard", strconv.Itoa(*query.Shard))
	}
	return values
}

// list gives the rows of a paged route, starting with the page that the query first names.
func list[T any](ctx context.Context, c *Client, path string, first url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query := maps.Clone(first)
		for {
			page, err := read[ledger.Page[T]](ctx, c, get(path, query))
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range page.Data {
				if !yield(row, nil) {
					return
				}
			}
			if page.Next == nil {
				return
			}
			query.Set("after", *page.Next)
		}
	}
}

func setAmount(values url.Values, amount int64) {
	if amount != 0 {
		values.Set("amount", strconv.FormatInt(amount, 10))
	}
}
