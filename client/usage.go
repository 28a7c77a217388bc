package client

import (
	"context"
	"maps"
	"net/url"

	"github.com/hotledger/hotledger/ledger"
)

// Usage totals committed operations by period and group. A large report may need a longer Timeout.
func (c *Client) Usage(ctx context.Context, query ledger.UsageQuery) ([]ledger.Usage, error) {
	values := historyValues(ledger.HistoryQuery{From: query.From, To: query.To})
	maps.Copy(values, given(map[string]string{"account": query.Account, "prefix": query.Prefix,
		"period": string(query.Period), "timezone": query.Timezone, "group_by": query.GroupBy}))
	page, err := read[ledger.Page[ledger.Usage]](ctx, c, get("/v1/usage", values))
	if err != nil {
		return nil, err
	}
	return page.Data, nil
}

// given leaves out the parameters that are empty.
func given(parameters map[string]string) url.Values {
	values := url.Values{}
	for name, value := range parameters {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}
