package client

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/ledger"
)

// Feed reads every committed entry of the ledger once, a page at a time. Store a
// page's Next together with what its entries did, and pass it as After to resume.
//
// With no Wait it ends at the end of the feed. With one it follows the feed until
// the context ends, and yields a page, perhaps empty, at least that often.
func (c *Client) Feed(ctx context.Context, query ledger.FeedQuery) iter.Seq2[ledger.FeedPage, error] {
	return func(yield func(ledger.FeedPage, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		for coming := c.fetchFeed(ctx, query); ; {
			fetched := <-coming
			query.After = fetched.Next
			// While there is more, the service works on the next page as this one is decoded and used.
			if fetched.err == nil && fetched.More {
				coming = c.fetchFeed(ctx, query)
			}
			var page ledger.FeedPage
			if fetched.decode(&page); fetched.err != nil {
				yield(ledger.FeedPage{}, fetched.err)
				return
			}
			if !yield(page, nil) || !page.More && query.Wait <= 0 {
				return
			}
			if !page.More {
				coming = c.fetchFeed(ctx, query)
			}
		}
	}
}

// fetchedPage is a page of the feed whose entries are not decoded yet.
type fetchedPage struct {
	Next string `json:"next"`
	More bool   `json:"more"`
	body []byte
	err  error
}

func (p *fetchedPage) decode(into any) {
	if p.err != nil {
		return
	}
	if err := jsonv2.Unmarshal(p.body, into, decoding); err != nil {
		p.err = fmt.Errorf("reading a page of the feed: %w", err)
	}
}

func (c *Client) fetchFeed(ctx context.Context, query ledger.FeedQuery) <-chan *fetchedPage {
	values := url.Values{"after": {query.After}, "prefix": {query.Prefix}, "limit": {strconv.Itoa(cmp.Or(query.Limit, ledger.MaxPage))}}
	if query.Wait > 0 {
		// The reply must come within an attempt's timeout.
		values.Set("wait", min(query.Wait, c.config.Timeout/2, ledger.MaxFeedWait).String())
	}
	coming := make(chan *fetchedPage, 1)
	go func() {
		body, err := read[[]byte](ctx, c, get("/v1/entries", values))
		page := &fetchedPage{err: err}
		if err == nil {
			page.body = *body
			page.decode(page)
		}
		coming <- page
	}()
	return coming
}
