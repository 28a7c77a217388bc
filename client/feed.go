package client

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"strconv"

	"github.com/hotledger/hotledger/ledger"
)

// Feed reads every committed entry of the ledger once, a page at a time. Store a
// page's Next together with what its entries did, and pass it as After to resume.
//
// With no Wait it ends at the end of the feed. With one it follows the feed until
// the context ends, and yields a page, perhaps empty, at least that often.
func (c *Client) Feed(ctx context.Context, query ledger.FeedQuery) iter.Seq2[ledger.FeedPage, error] {
	return func(yield func(ledger.FeedPage, error) bool) {
		values := url.Values{"after": {query.After}, "prefix": {query.Prefix}, "limit": {strconv.Itoa(cmp.Or(query.Limit, ledger.MaxPage))}}
		if query.Wait > 0 {
			// The reply must come within an attempt's timeout.
			values.Set("wait", min(query.Wait, c.config.Timeout/2, ledger.MaxFeedWait).String())
		}
		for {
			page, err := read[ledger.FeedPage](ctx, c, get("/v1/entries", values))
			if err != nil {
				yield(ledger.FeedPage{}, err)
				return
			}
			if !yield(*page, nil) || !page.More && query.Wait <= 0 {
				return
			}
			values.Set("after", page.Next)
		}
	}
}
