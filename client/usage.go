package client

import (
	"context"
	"iter"
	"net/url"
	"strconv"

	"github.com/hotledger/hotledger/ledger"
)

// Usage totals committed operations by period and group. It returns the rows of all the report's pages.
func (c *Client) Usage(ctx context.Context, query ledger.UsageQuery) ([]ledger.Usage, error) {
	rows := []ledger.Usage{}
	for row, err := range c.UsageRows(ctx, query) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// UsageRows is Usage for a report that is too long to hold. The query's Limit is the size of a page, not
// of the report. A page of a large report may need a longer Timeout.
func (c *Client) UsageRows(ctx context.Context, query ledger.UsageQuery) iter.Seq2[ledger.Usage, error] {
	values := url.Values{}
	setTime(values, "from", query.From)
	setTime(values, "to", query.To)
	setText(values, "account", query.Account)
	setText(values, "prefix", query.Prefix)
	setText(values, "period", string(query.Period))
	setText(values, "timezone", query.Timezone)
	setText(values, "group_by", query.GroupBy)
	setText(values, "after", query.After)
	if query.Limit != 0 {
		values.Set("limit", strconv.Itoa(query.Limit))
	}
	return list[ledger.Usage](ctx, c, "/v1/usage", values)
}
