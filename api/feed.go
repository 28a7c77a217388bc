package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/hotledger/hotledger/internal/access"
	"github.com/hotledger/hotledger/internal/httpserver"
	"github.com/hotledger/hotledger/ledger"
)

// feed serves /v1/entries. While it waits for entries, it holds only its connection.
func (s *Server) feed(c *call) error {
	wait, problem := c.waitParameter()
	if problem != nil {
		return problem
	}
	waiting, stop := context.WithTimeout(c.r.Context(), wait)
	defer stop()
	query := ledger.FeedQuery{Prefix: c.query.Get("prefix"), Paging: ledger.Paging{After: c.query.Get("after")}}
	for {
		page, err := s.feedPage(c, query)
		if err != nil {
			return err
		}
		if len(page.Data) == 0 {
			c.exchange.Leave()
			if !page.More {
				s.awaitFeed(waiting, page.Next)
			}
		}
		if len(page.Data) > 0 || waiting.Err() != nil || s.draining.Load() {
			c.exchange.AllowWriting(s.config.RequestTimeout)
			page.Next = *c.nextOf(&page.Next)
			return c.reply(http.StatusOK, page)
		}
		query.After = page.Next
	}
}

// feedPage reads one page, as an ordinary request with a timeout of its own.
func (s *Server) feedPage(c *call, query ledger.FeedQuery) (page ledger.FeedPage, err error) {
	ctx, cancel := context.WithTimeout(access.With(context.Background(), c.caller), s.config.RequestTimeout)
	defer cancel()
	c.ctx = ctx
	c.exchange.AllowWriting(s.config.RequestTimeout + httpserver.ReplyGrace)
	if problem := c.exchange.Admit(ctx); problem != nil {
		return page, problem
	}
	paging, problem := c.paging()
	if problem != nil {
		return page, problem
	}
	query.Limit = paging.Limit
	return s.ledger.Feed(ctx, query)
}

// awaitFeed returns within a second, so that a wait does not hold up a drain.
func (s *Server) awaitFeed(ctx context.Context, after string) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.ledger.AwaitFeed(ctx, after)
}

// waitParameter takes a duration, or a number of seconds.
func (c *call) waitParameter() (time.Duration, *ledger.Problem) {
	text := cmp.Or(c.query.Get("wait"), "0")
	wait, err := time.ParseDuration(text)
	if err != nil {
		wait, err = time.ParseDuration(text + "s")
	}
	if err != nil || wait < 0 || wait > ledger.MaxFeedWait {
		return 0, ledger.Invalid(`wait must be a duration such as "30s", of at most %vs, not %.40q`,
			ledger.MaxFeedWait.Seconds(), text)
	}
	return wait, nil
}
