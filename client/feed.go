package client

import (
	"bytes"
	"context"
	"fmt"
	"iter"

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
		fetched := make(chan fetchedPage)
		readerGone := make(chan struct{})
		defer close(readerGone)
		go c.fetchFeed(ctx, query, fetched, readerGone)
		for next := range fetched {
			page, err := next.decode()
			if !yield(page, err) || err != nil {
				return
			}
		}
	}
}

// fetchedPage is a page of the feed whose entries are not decoded yet, or the error that ends the feed.
type fetchedPage struct {
	body []byte
	err  error
}

func (p fetchedPage) decode() (ledger.FeedPage, error) {
	if p.err != nil {
		return ledger.FeedPage{}, p.err
	}
	// Each entry has one version. Growing the list bit by bit would take as long as filling it.
	entries := bytes.Count(p.body, []byte(`"version":`))
	page := ledger.FeedPage{Data: make([]ledger.Entry, 0, entries)}
	if err := jsonv2.Unmarshal(p.body, &page, decoding); err != nil {
		return ledger.FeedPage{}, fmt.Errorf("reading a page of the feed: %w", err)
	}
	return page, nil
}

// withoutEntries cuts the entries out of a page, so that its cursor can be read at little cost. The
// text that it looks for has unescaped quotes, and so cannot be inside a string.
func (p fetchedPage) withoutEntries() fetchedPage {
	end := bytes.LastIndex(p.body, []byte(`],"next":`))
	if end >= 0 {
		p.body = append([]byte("{"), p.body[end+len("],"):]...)
	}
	return p
}

// fetchFeed stays one page ahead of its reader, so that the service works on the next page while
// this one is decoded and used.
func (c *Client) fetchFeed(
	ctx context.Context, query ledger.FeedQuery, fetched chan<- fetchedPage, readerGone <-chan struct{},
) {
	defer close(fetched)
	values := pagingValues(ledger.Paging{After: query.After, Limit: query.Limit})
	values.Set("prefix", query.Prefix)
	following := query.Wait > 0
	if following {
		// The reply must come within an attempt's timeout.
		values.Set("wait", min(query.Wait, c.config.Timeout/2, ledger.MaxFeedWait).String())
	}
	for {
		var page fetchedPage
		body, err := read[[]byte](ctx, c, get("/v1/entries", values))
		if err != nil {
			page.err = err
		} else {
			page.body = *body
		}
		cursor, err := page.withoutEntries().decode()
		page.err = err

		select {
		case fetched <- page:
		case <-readerGone:
			return
		}
		if err != nil || !cursor.More && !following {
			return
		}
		values.Set("after", cursor.Next)
	}
}
