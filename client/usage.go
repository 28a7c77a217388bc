package client

import (
	"context"
	"net/url"

	"github.com/hotledger/hotledger/ledger"
)

// Usage totals committed operations by period and group. A large report may need a longer Timeout.
func (c *Client) Usage(ctx context.Context, query ledger.UsageQuery) ([]ledger.Usage, error) {
	values := url.Values{}
	setTime(values, "from", query.From)
	setTime(values, "to", query.To)
	setText(values, "account", query.Account)
	setText(values, "prefix", query.Prefix)
	setText(values, "period", string(query.Period))
	setText(values, "timezone", query.Timezone)
	setText(values, "group_by", query.GroupBy)
	page, err := read[ledger.Page[ledger.Usage]](ctx, c, get("/v1/usage", values))
	if err != nil {
		return nil, err
	}
	return page.Data, nil
}
