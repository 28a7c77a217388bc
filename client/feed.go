package client

import (
	"bytes"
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
		pages, left := make(chan fetchedPage), make(chan struct{})
		defer close(left)
		go c.fetchFeed(ctx, query, pages, left)
		for fetched := range pages {
			// Growing the list would take as long as filling it.
			page := ledger.FeedPage{Data: make([]ledger.Entry, 0, bytes.Count(fetched.body, []byte(`"version":`)))}
			if fetched.decode(fetched.body, &page); fetched.err != nil {
				yield(ledger.FeedPage{}, fetched.err)
				return
			}
			if !yield(page, nil) {
				return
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

func (p *fetchedPage) decode(text []byte, into any) {
	if p.err != nil {
		return
	}
	if err := jsonv2.Unmarshal(text, into, decoding); err != nil {
		p.err = fmt.Errorf("reading a page of the feed: %w", err)
	}
}

// afterEntries is a page without its entries, if those come first. No string can hold the mark, which has bare quotes.
func afterEntries(page []byte) []byte {
	if end := bytes.LastIndex(page, []byte(`],"next":`)); end >= 0 {
		return append([]byte("{"), page[end+len("],"):]...)
	}
	return page
}

// fetchFeed stays one page ahead of its reader, so the service works on the next as one is decoded and used.
func (c *Client) fetchFeed(ctx context.Context, query ledger.FeedQuery, pages chan<- fetchedPage, left <-chan struct{}) {
	defer close(pages)
	values := url.Values{"after": {query.After}, "prefix": {query.Prefix}, "limit": {strconv.Itoa(cmp.Or(query.Limit, ledger.MaxPage))}}
	if query.Wait > 0 {
		// The reply must come within an attempt's timeout.
		values.Set("wait", min(query.Wait, c.config.Timeout/2, ledger.MaxFeedWait).String())
	}
	for {
		body, err := read[[]byte](ctx, c, get("/v1/entries", values))
		page := fetchedPage{err: err}
		if err == nil {
			page.body = *body
			page.decode(afterEntries(page.body), &page)
		}
		select {
		case pages <- page:
		case <-left:
			return
		}
		if page.err != nil || !page.More && query.Wait <= 0 {
			return
		}
		values.Set("after", page.Next)
	}
}
